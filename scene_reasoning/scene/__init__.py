"""The records that every layer shares, and pure functions over them."""
