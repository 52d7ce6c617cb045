"""The questions node alone."""

import threading

from chat import pictured, server
from running import client_of, started
from scene_reasoning_interfaces import srv
from wire import recording, write_bag

from scene_reasoning.config import Settings
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sensors import read_frames


def test_requests_that_wait_for_a_snapshot_are_bounded_and_the_rest_refused_in_words(tmp_path):
    with SceneMemory(tmp_path / "store") as memory:
        memory.observe(next(read_frames(write_bag(tmp_path / "bag", recording()), Settings())))
    with started("node", "questions", "--ros-args", "-p", f"store:={tmp_path / 'store'}") as process, client_of(process, "/") as client:
        assert client.objects() == []
        service, replies = client.node.create_client(srv.GetObjects, "scene_reasoning/get_objects"), []
        client.node.create_timer(0.02, lambda: service.call_async(srv.GetObjects.Request(snapshot=1)).add_done_callback(replies.append))
        client.spin_until(lambda: replies, "a refusal")
        assert replies[0].result().message == "100 requests are waiting already. Ask again later."


def test_other_questions_are_answered_while_the_visual_model_is_slow(tmp_path):
    with server("Yes", gate=(gate := threading.Event())) as (url, requests):
        settings = ("-p", f"store:={pictured(tmp_path)}", "-p", f"vlm_url:={url}")
        with started("node", "questions", "--ros-args", *settings) as process, client_of(process, "/") as client:
            assert client.ask("Is there a mug?").answer == "yes"
            slow = client.node.create_client(srv.Ask, "scene_reasoning/ask").call_async(srv.Ask.Request(question="Is the mug clean?"))
            client.spin_until(lambda: requests, "a request to the model")
            assert (client.ask("What colour is the mug?").answer, slow.done()) == ("red", False)
            gate.set()
            client.spin_until(slow.done, "the model's answer")
            assert (slow.result().answer.engine, slow.result().answer.answer) == ("vlm", "yes")
