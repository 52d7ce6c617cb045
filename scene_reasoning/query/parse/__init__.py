"""Semantic parsing: English in, a program out."""
