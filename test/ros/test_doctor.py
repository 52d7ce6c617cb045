import json
import subprocess
import time
from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from robots import messages_of, pose_message, tour
from running import COMMAND, as_ros, cli, client_of, records
from sensor_msgs.msg import CompressedImage
from tf2_msgs.msg import TFMessage
from wire import COLOR, DEPTH, DEPTH_INFO, INFO, recording, write_bag

from scene_reasoning.ros.node import LATCHED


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


def test_a_stock_driver_with_odometry_alone_is_sound_and_gets_its_record_command():
    """Every image has idle siblings for its transports, as image_transport offers them."""
    true = tour()[0]
    with client_of(None, "/") as client:
        publishers = {"/tf_static": client.node.create_publisher(TFMessage, "/stock/tf_static", LATCHED)}
        for topic in (f"{image}/{suffix}" for image in (COLOR, DEPTH) for suffix in ("compressed", "compressedDepth", "zstd")):
            client.node.create_publisher(CompressedImage, f"/stock{topic}", 5)

        def publish():
            frame = replace(true, stamp=time.time_ns())
            for topic, message in messages_of([frame], lambda frame: [("/odom", pose_message("Odometry", "odom", frame))]):
                message = as_ros(message)
                publishers[topic] = publishers.get(topic) or client.node.create_publisher(type(message), f"/stock{topic}", 5)
                publishers[topic].publish(message)

        findings, status = examined(client, publish, "--namespace", "stock", "--map-frame", "odom", "--seconds", "9")
    assert status == 0, findings
    assert "/stock/odom gives the robot's pose" in findings["camera stock/cam"]["message"]
    topics = [COLOR, DEPTH, INFO, DEPTH_INFO, "/tf_static", "/odom"]
    assert findings["to record"]["message"] == " ".join(["ros2 bag record", *(f"/stock{topic}" for topic in topics)])
