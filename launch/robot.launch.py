"""Starts the three nodes, and RViz on request. An argument left empty takes its value from the parameter file."""

import tempfile
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CONFIG = Path(get_package_share_directory("scene_reasoning")) / "config"
SETTINGS = {
    "camera": "auto, azure_kinect, kinect_v1, kinect_v2, openni2, realsense, orbbec, zed or oak",
    "fixed": "true for cameras that never move and have no transform to the map",
    "map_frame": "The frame that is fixed in the room",
    "depth_scale": "Metres in one unit of depth, such as 0.00025; 0 goes by the encoding",
    "bag": "Play this bag, or folder of bags, instead of topics, into a fresh store unless one is named",
    "rate": "The bag's speed: 1 is real time, and 0, the default, as fast as it is fused",
    "store": "The folder of the memory; by default, one for each namespace under ~/.ros/scene_reasoning",
    "captioner": "The engine that finds and words changes: grounded or network",
    "captioner_weights": "A weights file for the network captioner; by default, the shipped one",
    "engine": "The engine that answers questions: auto, program, transvqa3d or vlm",
    "vqa_weights": "A weights file for transvqa3d; by default, the shipped one",
    "device": "auto, cpu, cuda or cuda:N",
}


def nodes(context):
    given = context.launch_configurations
    values = {name: given[name] for name in (*SETTINGS, "params_file") if given[name]}
    if "bag" in values and "store" not in values:
        values["store"] = tempfile.mkdtemp(prefix="scene_reasoning_")
    parameters = [{name: ParameterValue(value, value_type=str) for name, value in values.items()}]
    return [
        Node(
            package="scene_reasoning",
            executable="scene-reasoning",
            arguments=["node", role],
            namespace=given["namespace"] or None,
            parameters=parameters,
            exec_name=role,
            output="screen",
            on_exit=Shutdown(),
            sigterm_timeout="30",  # Fusion stores the open step before it ends.
        )
        for role in ("fusion", "captioning", "questions")
    ]


def rviz(context):
    given = context.launch_configurations
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"] or None,
            arguments=["-d", str(CONFIG / "scene_reasoning.rviz"), *(["-f", given["map_frame"]] if given["map_frame"] else [])],
            remappings=[("/tf", given["rviz_tf"]), ("/tf_static", f"{given['rviz_tf']}_static")],
        )
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(name, default_value="", description=description) for name, description in SETTINGS.items()),
            DeclareLaunchArgument("params_file", default_value=str(CONFIG / "params.yaml"), description="All the settings"),
            DeclareLaunchArgument("namespace", default_value="", description="The robot's namespace"),
            DeclareLaunchArgument("rviz", default_value="false", description="true to start RViz"),
            DeclareLaunchArgument("rviz_tf", default_value="tf", description="RViz's TF topic: tf is the namespace's, /tf the shared one"),
            OpaqueFunction(function=nodes),
            OpaqueFunction(function=rviz, condition=IfCondition(LaunchConfiguration("rviz"))),
        ]
    )
