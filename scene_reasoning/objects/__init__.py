"""The object map: structure and support, association and re-identification."""
