"""One module for each kind of scenario."""
