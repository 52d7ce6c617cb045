"""One node's process."""

import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from scene_reasoning.errors import SettingsError
from scene_reasoning.ros.node import SceneNode
from scene_reasoning.ros.processes import STOPS
from scene_reasoning.ros.transport import profile_variables


def start_ros(ros_arguments: Sequence[str]) -> None:
    os.environ.update(profile_variables(os.environ))
    try:
        rclpy.init(args=["scene-reasoning", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise SettingsError(f"Wrong ROS arguments: {error}") from None


def run_node(role: str, ros_arguments: Sequence[str]) -> None:
    """Spins until a signal or a failure. rclpy's own handlers would shut ROS down before the open step is stored and announced."""
    signalled = threading.Event()
    for number in STOPS:
        signal.signal(number, lambda *_: signalled.set())
    start_ros(ros_arguments)
    node: SceneNode = getattr(import_module(f"scene_reasoning.ros.{role}"), f"{role.title()}Node")()
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    node.start()
    try:
        while not signalled.is_set() and not node.stopping.is_set():
            executor.spin_once(timeout_sec=0.25)
    finally:
        stopped = node.stop()
    if not stopped:
        # Inference cannot be interrupted. Its snapshot is committed whole or not at all, so the next start does it again.
        rclpy.shutdown()
        sys.stderr.flush()
        os._exit(0)
    node.destroy_node()
    rclpy.shutdown()
    if node.failure:
        raise node.failure
