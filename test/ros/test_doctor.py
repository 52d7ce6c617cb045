import json
import subprocess

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from running import COMMAND, as_ros, cli, client_of, records
from wire import COLOR, DEPTH, recording, write_bag


def examined(client, publish, *arguments):
    """The findings by part, and the exit status."""
    client.node.create_timer(0.1, publish)
    doctor = subprocess.Popen([COMMAND, "doctor", "--json", *arguments], stdout=subprocess.PIPE)
    client.spin_until(lambda: doctor.poll() is not None, "the doctor")
    return {line["part"]: line for line in map(json.loads, doctor.communicate()[0].splitlines())}, doctor.returncode


def test_a_sound_bag_and_a_faulty_one(tmp_path):
    sound = records("doctor", write_bag(tmp_path / "sound", recording()))
    assert [(line["part"], line["ok"]) for line in sound] == [("bag", True), ("camera cam", True), ("models", True)]
    done = cli("doctor", write_bag(tmp_path / "faulty", recording()[1:]), tmp_path / "none")
    assert (done.returncode, done.stderr) == (1, "scene-reasoning: Found 2 problems.\n")
    assert "no transform from 'map' to 'eye'" in done.stdout
    assert "There is no bag at" in done.stdout


def test_a_live_camera_with_the_wrong_qos_and_no_nodes():
    with client_of(None, "/") as client:
        messages = [(topic, as_ros(message)) for topic, message in recording([0])]
        qos = {COLOR: qos_profile_sensor_data}
        publishers = {topic: client.node.create_publisher(type(one), f"/ill{topic}", qos.get(topic, 5)) for topic, one in messages}

        def publish():
            for topic, message in messages:
                if topic not in (COLOR, "/tf_static"):
                    publishers[topic].publish(message)

        findings, status = examined(client, publish, "--namespace", "ill")
    assert (status, findings["nodes"]["ok"]) == (1, True)
    camera = findings["camera ill/cam"]
    for said in (f"Nothing has arrived on /ill{COLOR}", "its QoS is best effort", "/ill/tf_static is volatile", "clock offset"):
        assert said in camera["message"]
    assert camera["values"][f"/ill{DEPTH}"].endswith("reliable")


def test_it_passes_on_what_its_own_robot_reports_and_names_a_node_that_does_not():
    names = {"busy/scene_reasoning: fusion": DiagnosticStatus.OK, "busy/scene_reasoning: captioning": DiagnosticStatus.WARN}
    with client_of(None, "/") as client:
        publisher = client.node.create_publisher(DiagnosticArray, "/diagnostics", 10)

        def publish():
            for name, level in (names | {"scene_reasoning: questions": DiagnosticStatus.OK}).items():
                publisher.publish(DiagnosticArray(status=[DiagnosticStatus(name=name, level=level, message="as told")]))

        findings, status = examined(client, publish, "--namespace", "busy", "--seconds", "4")
    assert {part: line["ok"] for part, line in findings.items()} == {
        "fusion": True,
        "captioning": False,
        "questions": False,
        "models": True,
    }
    assert (status, findings["captioning"]["message"]) == (1, "as told")
