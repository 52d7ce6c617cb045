"""Camera and transform messages become posed frames, by the same code from live topics and from bags."""

from scene_reasoning.sensors.assembler import Assembler
from scene_reasoning.sensors.bags import check_bag, examine_bag, read_frames
from scene_reasoning.sensors.recording import bags_in
from scene_reasoning.sensors.topics import Camera, find_cameras

__all__ = ["Assembler", "Camera", "bags_in", "check_bag", "examine_bag", "find_cameras", "read_frames"]
