"""Sends Nav2 to an object, and looks again on arrival: python examples/go_to.py "the red mug" """

import sys

import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import PoseStamped

from scene_reasoning.ros.client import SpinningClient

rclpy.init()
wanted, node, reports = sys.argv[1], rclpy.create_node("go_to"), []
node.create_subscription(GoalStatusArray, "navigate_to_pose/_action/status", reports.append, 10)
scene, goals = SpinningClient(node, timeout=600), node.create_publisher(PoseStamped, "goal_pose", 1)
found = scene.find(wanted)
if not found or not found[0].approach.header.frame_id:
    sys.exit(f"I know no way to {wanted}.")

scene.spin_until(goals.get_subscription_count, "Nav2")
reports.clear()
goals.publish(found[0].approach)
scene.spin_until(lambda: reports and all(goal.status >= GoalStatus.STATUS_SUCCEEDED for goal in reports[-1].status_list), "the arrival")
newest = max(reports[-1].status_list, key=lambda goal: (goal.goal_info.stamp.sec, goal.goal_info.stamp.nanosec))
if newest.status != GoalStatus.STATUS_SUCCEEDED:
    sys.exit("Nav2 gave up.")
print(scene.ask(f"Where is {wanted}?", snapshot=scene.snapshot()).sentence)
rclpy.shutdown()
