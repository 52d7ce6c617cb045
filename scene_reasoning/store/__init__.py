"""The SQLite file that holds the history and links the three nodes."""
