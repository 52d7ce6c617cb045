"""`replay --output`, written without ROS and read back with it."""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from running import refusal

from scene_reasoning.ros.messages import message_class

WITHOUT_ROS = """
import sys
sys.modules.update(dict.fromkeys(["rclpy", "builtin_interfaces", "std_msgs", "geometry_msgs", "sensor_msgs", "scene_reasoning_interfaces"]))
from scene_reasoning.cli import main
sys.exit(main())
"""


@pytest.fixture(scope="module")
def bag(replayed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("output")
    store = shutil.copytree(replayed.store, folder / "store")
    options = ["--period", "0", "--store", store, "--output", folder / "out", "--ask", "Is there a bottle?"]
    subprocess.run([sys.executable, "-c", WITHOUT_ROS, "replay", *replayed.bags[1:], *options], check=True)
    assert sorted(path.name for path in folder.iterdir()) == ["out", "store"]
    return folder / "out"


def test_ros_reads_the_changes_answers_cloud_and_markers_of_the_given_bags(bag, replayed):
    heard = defaultdict(list)
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            heard[connection.topic.rpartition("/")[2]].append(deserialize_message(bytes(data), message_class(connection.msgtype)))
        assert reader.start_time / 1e9 == pytest.approx(replayed.steps[1]["stamp"], abs=1e-3)
    changes = [change for step in replayed.steps for change in step["changes"]]
    assert [(one.id, one.type, one.caption) for one in heard["changes"]] == [(one["id"], one["type"], one["caption"]) for one in changes]
    assert [one.data for one in heard["captions"]] == [one["caption"] for one in changes]
    assert [(one.as_of, one.answer) for one in heard["answers"]] == [(2, "yes"), (3, "no")]
    assert len(heard["cloud"][-1].data) == 16 * heard["cloud"][-1].width > 10**5
    drawn = {marker.ns for array in heard["markers"] for marker in array.markers if marker.action == marker.ADD}
    assert drawn >= {"objects", "changes", "arrows", "captions", "answer"}
    assert len(heard["change_image"]) == 2
    assert heard["tf"][0].transforms[0].header.frame_id == "map"


def test_it_offers_what_rviz_asks_for(bag):
    config = yaml.safe_load((Path(__file__).parents[2] / "config" / "scene_reasoning.rviz").read_text())
    wanted = {f"/{display['Topic']['Value']}" for display in config["Visualization Manager"]["Displays"] if "Topic" in display}
    with AnyReader([bag]) as reader:
        offers = {connection.topic: connection.ext.offered_qos_profiles[0].durability for connection in reader.connections}
    assert {topic for topic, durability in offers.items() if durability == QosDurability.TRANSIENT_LOCAL} == wanted


@pytest.mark.parametrize("name", ["Change", "Answer"])
def test_its_types_have_the_hashes_that_ros_gives_them(bag, name):
    description = Path(sys.prefix, "share", "scene_reasoning_interfaces", "msg", f"{name}.json")
    if not description.exists():
        pytest.skip("this ROS distribution has no type hashes")
    hashes = {one["type_name"]: one["hash_string"] for one in json.loads(description.read_text())["type_hashes"]}
    with AnyReader([bag]) as reader:
        (connection,) = (one for one in reader.connections if one.msgtype.endswith(name))
    assert connection.digest == hashes[connection.msgtype]


def test_nothing_is_overwritten_or_left_half_written(bag, tmp_path):
    assert "exists already" in refusal("replay", bag, "--store", tmp_path / "store", "--output", bag)
    assert "no colour image" in refusal("replay", bag, "--store", tmp_path / "store", "--output", tmp_path / "new" / "out.mcap")
    assert not list((tmp_path / "new").iterdir())
