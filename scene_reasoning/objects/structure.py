"""The floor, whose height the map frame does not give, and the boxes of furniture that stands on it."""

from collections.abc import Callable, Iterable

import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.objects.instances import Instance
from scene_reasoning.perception.detections import lift
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.vocabulary import Noun

LEVEL = 0.9
"""The least upward part of a level surface's normal."""
THICKNESS = 0.06
"""Of a level surface, with noise and errors of pose, in metres."""
LEAST_SHARE = 0.05
"""Of a view, that a floor must fill."""
MOST_BELOW = 0.01
"""The share of a view that may seem to lie under a floor."""
LONG, EYE_LEVEL = 1.8, 0.85
"""In metres: the length of a long table, and the height from which few cameras look onto a table."""
TOP = 0.025
"""Readings this many metres from a worktop's height are on it."""
TALLEST, LOWEST = 1.5, 0.2
"""The heights of furniture whose legs are filled in."""


def may_be_floor(plane: Instance) -> bool:
    """Wood looks the same on a table, so a floor must also be where maps usually have it, or longer than most tables."""
    return bool(abs(plane.centre[2]) < 3 * THICKNESS or plane.length > LONG)


def find_floor(views: Iterable[View], known: float | None, looks_like_floor: Callable[[Instance], bool]) -> float | None:
    """The lowest wide, level surface that also looks like a floor: a camera over a table may never see one."""
    for view in views:
        heights, level = view.heights, view.normals @ view.pose[2, :3] > LEVEL
        if level.mean() < LEAST_SHARE:
            continue
        height = float(np.median(heights[level & (heights < np.percentile(heights[level], 10) + THICKNESS)]))
        if known is not None and height > known - 3 * THICKNESS:
            continue
        surface = level & (np.abs(heights - height) < THICKNESS)
        if surface.mean() < LEAST_SHARE or (heights[view.solid] < height - 3 * THICKNESS).mean() > MOST_BELOW:
            continue
        if detection := lift(view, surface, wholeness=0.1):
            plane = Instance.of([detection])
            if known is not None or ((may_be_floor(plane) or view.pose[2, 3] - height > EYE_LEVEL) and looks_like_floor(plane)):
                known = height
    return known


def standing_box(instance: Instance, noun: Noun, floor: float | None) -> tuple[Array, Array, float]:
    """The centre, size and yaw of its box. A worktop ends at its top, and legs, which are often hidden or too thin, reach the floor."""
    (centre, size, yaw), heights = instance.box, instance.points[:, 2]
    bottom, top = centre[2] - size[2] / 2, centre[2] + size[2] / 2
    if "worktop" in noun.traits and (np.abs(heights - (surface := np.percentile(heights, 75))) < TOP).mean() > 0.3:
        top = max(bottom, surface) + 0.005
    if floor is not None and "legs" in noun.traits and LOWEST < top - floor < min(TALLEST, noun.size[1]):
        bottom = floor
    return np.append(centre[:2], (bottom + top) / 2), np.append(size[:2], top - bottom), yaw
