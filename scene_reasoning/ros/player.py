"""Publishes messages as a camera driver and a robot would, for the demo and the tests."""

from collections.abc import Sequence
from typing import Any

from rclpy.duration import Duration
from rclpy.publisher import Publisher

from scene_reasoning.ros.client import SpinningClient
from scene_reasoning.ros.node import LATCHED


class Player:
    def __init__(self, client: SpinningClient) -> None:
        self._client = client
        self._publishers: dict[str, Publisher] = {}

    def publish(self, messages: Sequence[tuple[str, Any]]) -> None:
        """Returns once they are delivered, which DDS may take seconds to confirm. It first waits for listeners."""
        for topic, message in messages:
            if topic not in self._publishers:
                qos = LATCHED if topic.endswith("tf_static") else 100
                self._publishers[topic] = self._client.node.create_publisher(type(message), topic, qos)
        self._client.spin_until(lambda: all(out.get_subscription_count() for out in self._publishers.values()), "the fusion node to listen")
        for topic, message in messages:
            self._publishers[topic].publish(message)
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=10))
