import pytest
import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from running import client_of
from std_srvs.srv import Trigger

from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.ros import client as module


def test_a_first_request_whose_reply_never_comes_is_sent_again(monkeypatch):
    monkeypatch.setattr(module, "_REPEAT", 0.3)
    requests, never = [], Future()

    async def serve(request, response):
        requests.append(request)
        if len(requests) == 1:
            await never
        return Trigger.Response(success=True, message="7")

    with client_of(None, "/deaf") as client:
        client.node.create_service(Trigger, "scene_reasoning/snapshot", serve, callback_group=ReentrantCallbackGroup())
        assert client.snapshot() == 7
        never.set_result(None)
        rclpy.spin_once(client.node, timeout_sec=0)


def test_absent_nodes_are_an_error_that_says_where_to_look():
    with client_of(None, "/nobody") as client, pytest.raises(SceneReasoningError, match="namespace and ROS domain"):
        module.SceneClient(client.node, timeout=0.2).ask("Is there a mug?")
