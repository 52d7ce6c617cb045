"""Looks now, then asks the running nodes a question: python examples/ask.py "Where is the red mug?" """

import rclpy
from rclpy.utilities import remove_ros_args

from scene_reasoning.ros.client import SceneClient

rclpy.init()
scene = SceneClient(rclpy.create_node("ask_example"))
answer = scene.ask(" ".join(remove_ros_args()[1:]) or "What changed?", snapshot=scene.snapshot())
print(answer.sentence)
for object_id, position in zip(answer.objects, answer.positions, strict=True):
    print(f"  object {object_id} is at ({position.x:.2f}, {position.y:.2f}, {position.z:.2f}) in {answer.header.frame_id}")
rclpy.shutdown()
