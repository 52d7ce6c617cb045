# The package at the root hides the one inside it from colcon's search.
build:
  base-paths: [., interfaces]
