"""The benchmark: its inputs, and the rows that need no ROS."""
