"""Keeps ignored zones over the places that they were drawn around, wherever the map frame goes."""

from dataclasses import replace
from typing import Any

import numpy as np

from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.transforms import inverse


class Privacy:
    def __init__(self, places: Places, state: dict[str, Any]) -> None:
        self._places = places
        self._alone = {zone.model_dump_json(): Places(ignore={name: zone}) for name, zone in places.ignore.items()}
        self._pins = {shape: np.array(pose) for shape, pose in state.items()}
        """The `world_from_map` under which each zone was first used. A zone that is redrawn is a new one, and one left out may return."""

    def state(self) -> dict[str, Any]:
        return self._pins

    def pin(self, world_from_map: Pose) -> None:
        """Ties the zones that are new to the world."""
        self._pins = dict.fromkeys(self._alone, world_from_map) | self._pins

    def blanked(self, frame: Frame, world_from_camera: Pose, world_from_map: Pose) -> Frame:
        """Without the zones, both where they were pinned and where the map has them now, since either may be the one meant."""
        pinned = ((zone, self._pins[shape]) for shape, zone in self._alone.items() if shape in self._pins)
        left = [(zone, pin) for zone, pin in pinned if not np.allclose(pin, world_from_map, 0, 1e-4)]
        blank = frame
        for places, link in [(self._places, world_from_map), *left]:
            blank = places.blanked(replace(blank, map_from_camera=inverse(link) @ world_from_camera))
        return replace(blank, map_from_camera=frame.map_from_camera)
