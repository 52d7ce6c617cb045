"""What is made from a store for people and other programs."""
