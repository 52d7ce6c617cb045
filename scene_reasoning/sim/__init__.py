"""Simulated rooms and RGB-D cameras, with the truth about them. Only bags need rosbags, and only GLB files need trimesh."""

from scene_reasoning.sim.assets import read_catalog
from scene_reasoning.sim.bags import write_bag, write_recording
from scene_reasoning.sim.messages import frame_messages
from scene_reasoning.sim.scenario import Scenario
from scene_reasoning.sim.scenarios.bench import bench
from scene_reasoning.sim.scenarios.ceiling import ceiling
from scene_reasoning.sim.scenarios.clutter import clutter
from scene_reasoning.sim.scenarios.patrol import patrol
from scene_reasoning.sim.scenarios.tours import demo, random_room, tiny

__all__ = [
    "Scenario",
    "bench",
    "ceiling",
    "clutter",
    "demo",
    "frame_messages",
    "patrol",
    "random_room",
    "read_catalog",
    "tiny",
    "write_bag",
    "write_recording",
]
