"""Listens to a running system for a few seconds: to the nodes' own reports, and to the cameras if no fusion node does."""

import time
from collections.abc import Sequence

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor

from scene_reasoning.config import ROLES, Settings
from scene_reasoning.ros.inputs import Inputs
from scene_reasoning.ros.main import start_ros
from scene_reasoning.ros.node import STEADY, status_prefix
from scene_reasoning.ros.processes import absolute_namespace
from scene_reasoning.sensors.health import Finding


def examine_live(settings: Settings, namespace: str, seconds: float, ros_arguments: Sequence[str]) -> list[Finding]:
    namespace = absolute_namespace(namespace)
    start_ros(ros_arguments)
    node = rclpy.create_node("scene_reasoning_doctor", namespace=namespace)
    prefix, inputs = status_prefix(node), Inputs(node, settings, lambda _: None)
    reports: dict[str, list[Finding]] = {}

    def hear(array: DiagnosticArray) -> None:
        findings = [
            Finding(one.name.removeprefix(prefix), one.level == DiagnosticStatus.OK, one.message, {v.key: v.value for v in one.values})
            for one in array.status
            if one.name.startswith(prefix)
        ]
        # Each node's report begins with itself.
        reports.update({finding.part: findings for finding in findings[:1]})

    def discover() -> None:
        """A running fusion node knows its own settings, and a second listener would only add to the traffic that it measures."""
        if "fusion" not in reports:
            inputs.discover()

    node.create_subscription(DiagnosticArray, "/diagnostics", hear, 100)
    node.create_timer(0.5, discover, clock=STEADY)
    node.create_timer(1.0, inputs.health, clock=STEADY)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            executor.spin_once(timeout_sec=0.1)
        findings = [] if "fusion" in reports else inputs.health()
    finally:
        node.destroy_node()
        rclpy.shutdown()
    silent = "this node does not report; see its log, and start the nodes again"
    if reports:
        findings += [finding for role in ROLES for finding in reports.get(role, [Finding(role, False, silent)])]
    else:
        findings.append(Finding("nodes", True, f"none is running in the namespace {namespace} of this ROS domain"))
    return [*findings, *_record_command(findings)]


def _record_command(findings: list[Finding]) -> list[Finding]:
    """It lists every topic by name, since Humble's recorder intersects a list with a pattern."""
    cameras = [finding.values for finding in findings if finding.part.startswith("camera ")]
    topics = [topic for values in cameras for topic in (*values, *str(values.get("pose topics", "")).split()) if topic.startswith("/")]
    return [Finding("to record", True, " ".join(["ros2 bag record", *dict.fromkeys(topics)]))] if topics else []
