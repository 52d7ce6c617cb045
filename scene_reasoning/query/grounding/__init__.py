"""Grounding: which objects of a scene a description means, and how well each fits."""
