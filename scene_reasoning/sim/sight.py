"""How well a camera sees a thing, or the empty place of one."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from scene_reasoning.scene.frame import Pose
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.render import Hits, Instance, Lens, cast, in_image, outline

_COARSE = 2
"""Visibility is measured in an image this many times smaller."""
_CLEAR_RANGE = 4.5
_GLIMPSE_PIXELS, _CLEAR_PIXELS, _LARGE_PIXELS = 12, 200, 6000
_CLEAR_SHARE = 0.6


class Seen(IntEnum):
    """How well a view shows a thing or its place."""

    NOT = 0
    GLIMPSED = 1
    CLEARLY = 2


class Sight:
    """One view of some things, with the `scenery` (walls, people) that may hide them."""

    def __init__(self, things: Sequence[Thing], scenery: Sequence[Instance], world_from_camera: Pose, lens: Lens) -> None:
        self._bases = np.reshape([thing.base for thing in things], (-1, 3))
        self._lens = Lens(lens.width // _COARSE, lens.height // _COARSE, lens.focal / _COARSE)
        self._camera_from_world = np.linalg.inv(world_from_camera)
        hits, _ = cast([*(thing.instance for thing in things), *scenery], world_from_camera, self._lens)
        self._rays, self._depth, self._owner = hits.rays, hits.reach, hits.owner

    def of(self, thing: Thing) -> Seen:
        """How well a thing is seen. For one that is absent, how well it would be seen among the things that are there."""
        camera_from_model = self._camera_from_world @ thing.world_from_model
        (x, y, z), radius = camera_from_model[:3, 3], np.linalg.norm(thing.model.size)
        width, height, focal = self._lens
        if abs(x) - radius > (z + radius) * width / 2 / focal or abs(y) - radius > (z + radius) * height / 2 / focal:
            return Seen.NOT
        whole = outline(thing.model.mesh, camera_from_model, self._lens)
        top, bottom, left, right = in_image(whole, self._lens)
        if top >= bottom or left >= right:
            return Seen.NOT
        window = np.s_[top:bottom, left:right]
        ghost = Hits(np.ascontiguousarray(self._rays[window]))
        ghost.add(thing.model.mesh, camera_from_model, np.array([0, bottom - top, 0, right - left]), 0)
        # What has taken a thing's place does not hide that place.
        successors = np.flatnonzero((self._bases == thing.base).all(axis=1))
        shown = (ghost.owner == 0) & ((ghost.reach < self._depth[window] + 0.005) | np.isin(self._owner[window], successors))
        pixels = shown.sum() * _COARSE**2
        if pixels < _GLIMPSE_PIXELS:
            return Seen.NOT
        share = shown.sum() / (ghost.owner == 0).sum() * shown.size / ((whole[1] - whole[0]) * (whole[3] - whole[2]))
        enough = pixels >= _CLEAR_PIXELS and (share >= _CLEAR_SHARE or (pixels >= _LARGE_PIXELS and share >= _CLEAR_SHARE / 2))
        return Seen.CLEARLY if enough and np.median(ghost.reach[shown]) <= _CLEAR_RANGE else Seen.GLIMPSED
