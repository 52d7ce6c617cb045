"""The fusion node alone, which needs no model."""

import signal

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from running import as_ros, cli, client_of, listen, started
from wire import COLOR, DEPTH, INFO, recording, write_bag

from scene_reasoning import sim
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.ros.player import Player, make_message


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
        for topic, message in messages[3:5]:
            images[topic].publish(message)
        wait_for("2.0 s older than the history")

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


@pytest.mark.parametrize(
    ("parameter", "said"), [("perod:=5", "perod: unknown key"), ("voxel:=9", "voxel"), ("topics.a.colour:=x", "colour")]
)
def test_a_wrong_parameter_is_named(tmp_path, parameter, said):
    done = cli(*fusion(tmp_path, parameter))
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert said in line
