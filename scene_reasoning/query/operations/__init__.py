"""The operations of a program. Each takes a Selector and a Program, and returns a Result or raises Declined."""
