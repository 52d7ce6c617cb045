"""The fusion node alone, which needs no model."""

import resource
import signal

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from running import as_ros, cli, client_of, listen, started
from std_msgs.msg import Int64
from wire import COLOR, DEPTH, INFO, at, recording, write_bag

from scene_reasoning import sim
from scene_reasoning.config import default_store
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.ros.messages import make_message
from scene_reasoning.ros.player import Player


def fusion(store, *parameters):
    return ("node", "fusion", "--ros-args", *(word for item in (f"store:={store}", *parameters) for word in ("-p", item)))


def latest(store):
    with SceneMemory(store, create=False) as memory:
        return memory.latest()


def test_it_names_each_missing_input_in_turn_and_ctrl_c_stores_the_open_step(tmp_path):
    messages = [(topic, as_ros(message)) for topic, message in recording()]
    with started(*fusion(tmp_path, "use_sim_time:=true", "period:=60")) as process, client_of(process, "/") as client:
        arrays, player = listen(client, DiagnosticArray, "/diagnostics"), Player(client)

        def wait_for(text):
            arrays.clear()
            client.spin_until(lambda: any(text in str(array.status) for array in arrays), text)

        wait_for("Found no colour image and no depth image")
        with pytest.raises(SceneReasoningError, match="No frame has arrived"):
            client.snapshot()
        images = {
            topic: client.node.create_publisher(type(dict(messages)[topic]), topic, qos_profile_sensor_data) for topic in (COLOR, DEPTH)
        }
        wait_for(f"no camera_info topic beside {COLOR}")
        player.publish([item for item in messages if item[0] in (INFO, "/tf")])
        wait_for(f"nothing has arrived on {COLOR} or {DEPTH}")
        for topic, message in messages:
            if topic in images:
                images[topic].publish(message)
        wait_for("no transform from 'map' to 'eye'")
        player.publish(messages[:1])
        wait_for("key='frames', value='3'")

        second = cli(*fusion(tmp_path))
        assert second.returncode == 1
        assert "fusion" in second.stderr
        assert len(second.stderr.splitlines()) == 1

        assert latest(tmp_path) is None
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0
    assert latest(tmp_path) == 1


def test_a_tour_of_the_demo_reaches_the_store(tmp_path):
    frames = list(sim.demo().frames(0))
    with started(*fusion(tmp_path)) as process, client_of(process, "/") as client:
        arrays = listen(client, DiagnosticArray, "/diagnostics")
        Player(client).publish([item for frame in frames for item in sim.frame_messages(frame, make_message)])
        assert client.snapshot() == 1
        client.spin_until(lambda: any(f"key='frames', value='{len(frames)}'" in str(array.status) for array in arrays), "every frame")


def test_it_reads_a_bag_in_place_of_topics(tmp_path):
    bag = write_bag(tmp_path / "bag", recording())
    with started(*fusion(tmp_path / "store", f"bag:={bag}")) as process, client_of(process, "/") as client:
        assert client.snapshot() == 1


def test_it_plays_a_folder_of_bags_at_a_rate_and_takes_requests_meanwhile(tmp_path):
    write_bag(tmp_path / "bags" / "b", recording([0, 1]))
    write_bag(tmp_path / "bags" / "a", recording([10, 11, 100_000]))
    with started(*fusion(tmp_path / "store", f"bag:={tmp_path / 'bags'}", "rate:=10")) as process, client_of(process, "/") as client:
        client.spin_until(lambda: (tmp_path / "store").exists() and client.node.count_publishers("/diagnostics"), "the node")
        arrays = listen(client, DiagnosticArray, "/diagnostics")
        client.spin_until(lambda: any(status.message.endswith("bags/a") for array in arrays for status in array.status), "the later bag")
        client.spin_until(lambda: client.snapshot() >= 2, "a snapshot")
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0
    with SceneMemory(tmp_path / "store") as memory:
        assert memory._snapshots.get(memory.latest()).stamp <= at(11)


def test_it_outlasts_a_disk_that_takes_no_more_and_then_stores_the_step(tmp_path):
    with started(*fusion(tmp_path)) as process, client_of(process, "/") as client:
        arrays = listen(client, DiagnosticArray, "/diagnostics")
        Player(client).publish([(topic, as_ros(message)) for topic, message in recording()])
        limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        with pytest.raises(SceneReasoningError, match="Cannot write"):
            client.snapshot()
        client.spin_until(lambda: any("Cannot write" in array.status[0].message for array in arrays), "the warning")
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)
        assert client.snapshot() == 1


def test_two_robots_do_not_collide_and_a_silent_camera_still_closes_its_step(tmp_path):
    dumped = "use_sim_time: true, start_type_description_service: true, params_file: old.yaml, bag: ''"
    (tmp_path / "p.yaml").write_text(f"/a/**: {{ros__parameters: {{period: 0.5}}}}\n/b/**: {{ros__parameters: {{period: 0, {dumped}}}}}\n")
    robots = [("node", "fusion", "--ros-args", "-r", f"__ns:=/{name}", "-p", f"params_file:={tmp_path / 'p.yaml'}") for name in "ab"]
    with started(*robots[0]) as first, started(*robots[1]), client_of(first, "/b") as client:
        closed, player = listen(client, Int64, "/a/scene_reasoning/closed"), Player(client)
        messages = [(f"/{name}{topic}", as_ros(one)) for name, time in (("a", 1), ("b", 2)) for topic, one in recording([time])]
        player.publish(messages)
        client.spin_until(lambda: closed, "the silent camera's step")
        assert latest(default_store("b")) is None
        assert client.snapshot() == 1
    for name, time in (("a", 1), ("b", 2)):
        with SceneMemory(default_store(name)) as memory:
            assert (memory.latest(), memory._snapshots.get(1).start, memory._snapshots.get(1).stamp) == (1, at(time), at(time))


@pytest.mark.parametrize(
    ("parameter", "said"), [("perod:=5", "perod: unknown key"), ("voxel:=9", "voxel"), ("topics.a.colour:=x", "colour")]
)
def test_a_wrong_parameter_is_named(tmp_path, parameter, said):
    done = cli(*fusion(tmp_path, parameter))
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert said in line


def test_a_bag_is_kept_out_of_the_robots_own_store():
    done = cli("node", "fusion", "--ros-args", "-p", "bag:=monday")
    assert done.returncode == 1 and "robot's own store" in done.stderr
