"""Scores against known truth, and the long runs that check the product against its targets."""
