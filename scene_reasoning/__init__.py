"""Onboard scene reasoning: what is where, what changed, and answers about both."""
