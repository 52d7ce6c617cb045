"""The three nodes, their messages and a client. Nothing outside this package imports rclpy."""
