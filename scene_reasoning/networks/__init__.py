"""The two papers' networks. They need only torch and transformers."""
