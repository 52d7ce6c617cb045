import queue
import threading
import time
from types import SimpleNamespace

import pytest
import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future
from running import client_of
from std_srvs.srv import Trigger

from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.ros import client as module
from scene_reasoning.ros.sandbox import participant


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


@pytest.fixture
def robot():
    """A user's node in an executor of its own, beside a snapshot service that replies after `delay` ticks of the user's timer."""
    with participant("robot") as node:
        server, ticks = rclpy.create_node("server"), []
        robot = SimpleNamespace(node=node, ticks=ticks, scene=module.SceneClient(node, timeout=60), delay=0)

        def serve(request, response):
            until = len(ticks) + robot.delay
            while len(ticks) < until:
                time.sleep(0.01)
            return Trigger.Response(success=True, message="7")

        server.create_service(Trigger, "scene_reasoning/snapshot", serve)
        node.create_timer(0.01, lambda: ticks.append(threading.current_thread()))
        executors = [SingleThreadedExecutor(), SingleThreadedExecutor()]
        threads = [threading.Thread(target=executor.spin) for executor in executors]
        for executor, thread, one in zip(executors, threads, (node, server), strict=True):
            executor.add_node(one)
            thread.start()
        yield robot
        for executor, thread in zip(executors, threads, strict=True):
            executor.shutdown()
            thread.join()
        robot.scene.close()


def test_the_callers_timers_go_on_during_and_after_a_call(robot):
    robot.delay, executor = 5, robot.node.executor
    assert [robot.scene.snapshot(), robot.scene.snapshot()] == [7, 7]
    assert executor.get_nodes() == [robot.node]
    assert len(set(robot.ticks)) == 1


def test_a_callback_may_block_on_a_call(robot):
    results = queue.SimpleQueue()
    robot.node.executor.create_task(lambda: results.put(robot.scene.snapshot()))
    assert results.get(timeout=60) == 7


def test_asynchronous_calls_complete_in_the_callers_executor(robot):
    robot.delay, results = 5, queue.SimpleQueue()

    async def work():
        futures = [robot.scene.snapshot_async() for _ in range(3)]
        futures[-1].add_done_callback(lambda _: results.put(threading.current_thread()))
        results.put([await future for future in futures])

    robot.node.executor.create_task(work)
    both = [results.get(timeout=60), results.get(timeout=60)]
    assert [7, 7, 7] in both
    assert robot.ticks[0] in both


def test_a_failed_asynchronous_call_names_its_own_service():
    with participant("robot") as node:
        future = module.SceneClient(node, timeout=0.2).find_async("the mug")
        rclpy.spin_until_future_complete(node, future, timeout_sec=60)
        with pytest.raises(SceneReasoningError, match="the service find"):
            future.result()
