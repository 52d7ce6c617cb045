"""Acting on the memory: where to go for an object, watches and their alerts, and teaching."""
