"""Evidence, identity and sentences: what changed since a place was last seen."""
