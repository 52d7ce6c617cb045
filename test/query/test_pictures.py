"""Answers that rest on the stored pictures: whether a place was looked at, and the visual model."""

import base64
import socket
import threading
from concurrent.futures import wait

import numpy as np
import pytest
from chat import pictured, server
from stage import SMALL, opened

from scene_reasoning.store.images import unpack_color


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return pictured(tmp_path_factory.mktemp("pictures"))


def test_no_needs_a_look_at_the_place(store, tmp_path):
    with opened(store) as memory:
        x, y, _ = next(thing.position for thing in memory.objects() if thing.label == "mug")
        assert memory.ask("Where is the loading bay?", engine="program").status != "answered"
    places = tmp_path / "places.yaml"
    places.write_text("zones: {loading bay: {x: [20, 22], y: [20, 22]}}")
    with opened(store, places=str(places)) as memory:
        assert memory.ask("Where is the loading bay?").status == "answered"
        for question in ("Is the loading bay clear?", "Is there a mug in the loading bay?", "How many mugs are in the loading bay?"):
            assert memory.ask(question).status in ("not_seen", "unsupported"), question
        places.write_text(f"zones: {{loading bay: {{x: [{x - 1}, {x + 1}], y: [{y - 1}, {y + 1}]}}}}")
        assert memory.ask("Is there a mug in the loading bay?").answer == "yes"
        assert memory.ask("Is there a laptop in the loading bay?").answer == "no"
        places.write_text("zones: [")
        assert memory.ask("Is there a mug in the loading bay?").answer == "yes"


def test_the_model_is_shown_the_object_that_the_map_cannot_tell_about(store):
    with server("Yes, it is.") as (url, requests), opened(store, vlm_url=url, vlm_model="small") as memory:
        assert memory.ask("Where is the mug?", conversation="a").engine == "program"
        for question in ("Who moved the mug?", "Was the mug clean yesterday?", "Tell me a joke", "Is the laptop open?"):
            assert memory.ask(question).status != "answered", question
        assert not requests
        reply = memory.ask("Is it clean?", conversation="a")
    assert (reply.engine, reply.answer, [thing.label for thing in reply.objects]) == ("vlm", "yes", ["mug"])
    ((path, body),) = requests
    picture, text = body["messages"][0]["content"]
    assert (path, body["model"]) == ("/v1/chat/completions", "small")
    assert text["text"].endswith("Is it clean?")
    crop = unpack_color(base64.b64decode(picture["image_url"]["url"].partition(",")[2])).astype(int)
    assert max(crop.shape) < SMALL.height
    assert np.mean(crop[..., 0] > 2 * crop[..., 1]) > 0.05


@pytest.mark.parametrize(
    ("reply", "status", "said"),
    [("Unknown.", 200, "do not show"), (b"<html>", 200, "did not reply as"), (b"", 500, "status 500"), (b"", 302, "status 302")],
)
def test_a_bad_reply_is_explained(store, reply, status, said):
    with server(reply, status) as (url, requests), opened(store, vlm_url=url) as memory:
        answer = memory.ask("Is the mug clean?")
    assert (answer.status, answer.engine, len(requests)) == ("unsupported", "vlm", 1)
    assert said in answer.sentence


def test_a_dead_server_is_explained(store):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with opened(store, vlm_url=f"http://127.0.0.1:{held.getsockname()[1]}") as memory:
            assert all("cannot reach" in memory.ask("Is the mug clean?").sentence for _ in range(3))


def test_a_slow_server_blocks_no_other_question(store):
    with server("Yes", gate=(gate := threading.Event())) as (url, _), opened(store, vlm_url=url) as memory:
        waiting = [memory.submit("Is the mug clean?") for _ in range(2)]
        assert "busy" in memory.ask("Is the mug clean?").sentence
        assert memory.ask("What colour is the mug?").answer == "red"
        assert not any(reply.done() for reply in waiting)
        gate.set()
        assert [reply.result().answer for reply in wait(waiting, 20).done] == ["yes", "yes"]


def test_a_slow_server_is_given_up_on(store):
    with server("Yes", gate=threading.Event()) as (url, _), opened(store, vlm_url=url, vlm_timeout=0.1) as memory:
        assert memory.ask("Is the mug clean?").sentence == "The visual model did not answer within 0.1 seconds."


def test_it_is_off_by_default(store):
    with opened(store) as memory:
        assert memory.ask("Is the mug clean?").engine == "program"
        assert "Set vlm_url" in memory.ask("Is the mug clean?", engine="vlm").sentence
