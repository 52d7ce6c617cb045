"""The three nodes hear the same bags that `replay` read."""

import math
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader
from running import client_of, listen, records, started
from scene_reasoning_interfaces import msg, srv
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.ros.messages import message_class
from scene_reasoning.ros.player import Player

ROOT = Path(__file__).parents[2]
LATCHED = QoSProfile(depth=5, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@pytest.fixture(scope="module")
def live(replayed, tmp_path_factory):
    store = tmp_path_factory.mktemp("live")
    arguments = ("--params-file", ROOT / "config" / "params.yaml", "--period", 0, "--store", store, "--namespace", "robot")
    with started("run", *arguments) as process, client_of(process, "/robot") as client:
        early = client.ask("Is there a mug?")
        changes, captions = listen(client, msg.Change, "scene_reasoning/changes"), listen(client, String, "scene_reasoning/captions")
        player, snapshots = Player(client), []
        for bag in replayed.bags:
            with AnyReader([bag]) as reader:
                messages = [(c.topic, deserialize_message(bytes(data), message_class(c.msgtype))) for c, _, data in reader.messages()]
            player.publish([(f"/robot{topic}", message) for topic, message in messages])
            snapshots.append(client.snapshot())
        waited = client.ask("Is there a bottle?", snapshot=snapshots[-1])
        yield SimpleNamespace(
            client=client, early=early, waited=waited, snapshots=snapshots, changes=changes, captions=captions, store=store, pid=process.pid
        )
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0


def as_json(message):
    """A message's fields as the command line prints them."""

    def plain(value):
        if hasattr(value, "nanosec"):
            return pytest.approx(value.sec + value.nanosec / 1e9, abs=1e-3)
        if hasattr(value, "x"):
            return None if math.isnan(value.x) else pytest.approx([value.x, value.y, value.z], abs=2e-3)
        return pytest.approx(value, abs=0.01) if isinstance(value, float) else value or None

    names = message.get_fields_and_field_types().keys() - {"header"}
    return {name.removesuffix("_position"): plain(getattr(message, name)) for name in names}


def test_live_topics_give_the_changes_and_objects_of_replay(live, replayed):
    expected = [change for step in replayed.steps for change in step["changes"]]
    assert expected
    assert live.snapshots == [1, 2, 3]
    live.client.spin_until(lambda: len(live.changes) >= len(expected), "the changes")
    assert [as_json(change) for change in live.changes] == expected
    assert [as_json(change) for change in live.client.changes()] == expected
    for command in ("changes", "objects"):
        assert records(command, "--store", live.store) == records(command, "--store", replayed.store)


def test_captions_objects_and_history(live, replayed):
    captions = [change.caption for change in live.client.changes()]
    live.client.spin_until(lambda: len(live.captions) >= len(captions), "the captions")
    assert [caption.data for caption in live.captions] == captions
    assert [as_json(thing) for thing in live.client.objects(2)] == records("objects", "--store", replayed.store, "--at", 2)
    assert [as_json(change) for change in live.client.changes(since=1_750_000_090 * 10**9)] == replayed.steps[2]["changes"]
    assert live.client.snapshot() == 3


def test_ask_waits_for_its_snapshot_and_can_look_back(live):
    assert (live.early.answer, live.early.as_of) == ("", 0)
    assert live.early.sentence
    assert (live.waited.status, live.waited.answer, live.waited.as_of) == ("answered", "no", 3)
    before = live.client.ask("Is there a bottle?", snapshot=1)
    assert (before.answer, before.as_of, len(before.objects), len(before.positions)) == ("yes", 1, 1, 1)


def test_wrong_requests_are_refused_in_words(live):
    assert "no snapshot 99" in live.client.ask("Is there a mug?", snapshot=99).sentence
    assert live.client.ask("Is there a mug?", engine="oracle").status == msg.Answer.UNSUPPORTED
    with pytest.raises(SceneReasoningError, match="no snapshot -1"):
        live.client.objects(-1)


def test_answers_carry_the_fields_of_the_json(replayed):
    (line,) = records("ask", "Is there a mug?", "--store", replayed.store)
    assert set(line) == set(srv.Ask.Response().answer.get_fields_and_field_types()) - {"header"}


def test_the_questions_topic_answers_and_highlights(live):
    client = live.client
    answers, arrays = listen(client, msg.Answer, "scene_reasoning/answers"), listen(client, MarkerArray, "scene_reasoning/markers", LATCHED)
    publisher = client.node.create_publisher(String, "scene_reasoning/questions", 1)
    client.spin_until(publisher.get_subscription_count, "the questions node")
    publisher.publish(String(data="What colour is the mug?"))
    client.spin_until(lambda: answers, "an answer")
    assert answers[0].answer == "red"
    client.spin_until(lambda: any(array.markers[-1].text.replace("\n", " ") == answers[0].sentence for array in arrays), "the highlight")


def test_a_late_rviz_gets_every_display_in_its_configuration(live):
    displays = yaml.safe_load((ROOT / "config" / "scene_reasoning.rviz").read_text())["Visualization Manager"]["Displays"]
    kinds = {kind.__name__: kind for kind in (PointCloud2, MarkerArray, Image)}
    topics = {display["Class"].split("/")[1]: display["Topic"]["Value"] for display in displays if "Topic" in display}
    heard = {name: listen(live.client, kinds[name], topic, LATCHED) for name, topic in topics.items()}
    labels = sorted(thing.label for thing in live.client.objects())

    def labelled():
        scenes = [array.markers for array in heard["MarkerArray"] if array.markers[0].action == Marker.DELETEALL]
        return scenes and sorted(marker.text for marker in scenes[-1] if marker.ns == "labels" and marker.text) == labels

    live.client.spin_until(lambda: all(heard.values()) and labelled(), "the displays")
    cloud, image = heard["PointCloud2"][-1], heard["Image"][-1]
    points = np.frombuffer(cloud.data, np.float32).reshape(cloud.width, 4)[:, :3]
    for thing in live.client.objects():
        distance = np.linalg.norm(points - (thing.position.x, thing.position.y, thing.position.z), axis=1).min()
        assert distance < max(thing.size.x, thing.size.y, thing.size.z)
    assert len(image.data) == image.height * image.step > 0


def test_each_node_reports_its_health(live):
    arrays = listen(live.client, DiagnosticArray, "/diagnostics")
    parts = {f"robot/scene_reasoning: {part}" for part in ("fusion", "captioning", "questions", "camera robot/camera")}
    live.client.spin_until(lambda: {status.name for array in arrays for status in array.status} >= parts, "diagnostics")
    latest = {status.name: status for array in arrays for status in array.status}
    assert {item.key: item.value for item in latest["robot/scene_reasoning: captioning"].values}["backlog"] == "0"


def test_networks_run_below_the_priority_of_the_cameras_and_of_ros(live):
    own = os.getpriority(os.PRIO_PROCESS, 0)
    for node in psutil.Process(live.pid).children():
        lowest = max(os.getpriority(os.PRIO_PROCESS, thread.id) for thread in node.threads())
        assert (node.nice(), lowest) == (own, own if "fusion" in node.cmdline() else min(own + 5, 19))


def test_the_example(live):
    command = [sys.executable, ROOT / "examples" / "ask.py", "Where is the mug?", "--ros-args", "-r", "__ns:=/robot"]
    sentence, place = subprocess.check_output(command, text=True, timeout=120).splitlines()
    assert "mug" in sentence
    assert place.endswith("in map")
