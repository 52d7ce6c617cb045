"""The installed command, and its nodes as separate processes on real rclpy."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("scene-reasoning"))


def cli(*arguments, stdin=""):
    return subprocess.run([COMMAND, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=900, check=False)


def records(*arguments, stdin=""):
    done = cli(*arguments, "--json", stdin=stdin)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(*arguments):
    """The one line that a failing command prints."""
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    (line,) = done.stderr.splitlines()
    return line


@contextmanager
def started(*arguments):
    process = subprocess.Popen([COMMAND, *map(str, arguments)])
    try:
        yield process
    finally:
        process.terminate()
        process.wait(120)


@contextmanager
def client_of(process, namespace):
    """A client that gives up as soon as the process fails."""
    import rclpy

    from scene_reasoning.ros.client import SpinningClient

    def alive():
        assert not (process and process.poll())

    rclpy.init(args=[], signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
    node = rclpy.create_node("tester", namespace=namespace)
    node.create_timer(0.2, alive)
    try:
        yield SpinningClient(node, timeout=400)
    finally:
        node.destroy_node()
        rclpy.shutdown()


def listen(client, kind, topic, qos=100):
    """A list that fills as the client spins."""
    heard = []
    subscription = client.node.create_subscription(kind, topic, heard.append, qos)
    client.spin_until(lambda: client.node.count_publishers(subscription.topic_name), f"a publisher on {topic}")
    return heard


def as_ros(message):
    """A message of rosbags as one of rclpy."""
    from rclpy.serialization import deserialize_message
    from wire import TYPES

    from scene_reasoning.ros.messages import message_class

    return deserialize_message(bytes(TYPES.serialize_cdr(message, message.__msgtype__)), message_class(message.__msgtype__))
