"""The floor's height, which the map frame does not give."""

from collections.abc import Iterable

import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.detections import lift

THICKNESS = 0.06
LEAST_SHARE = 0.05


def find_floor(views: Iterable[View], known: float | None, perceiver: Perceiver) -> float | None:
    """The lowest wide, level surface that also looks like a floor: a camera over a table may never see one."""
    for view in views:
        heights = view.points @ view.pose[2, :3] + view.pose[2, 3]
        level = view.normals @ view.pose[2, :3] > 0.9
        if level.mean() < LEAST_SHARE:
            continue
        height = float(np.median(heights[level & (heights < np.percentile(heights[level], 10) + THICKNESS)]))
        if known is not None and height > known - 3 * THICKNESS:
            continue
        surface = level & (np.abs(heights - height) < THICKNESS)
        if surface.mean() < LEAST_SHARE or (heights[view.solid] < height - 3 * THICKNESS).mean() > 0.01:
            continue
        if (look := lift(view, surface)) and (known is not None or perceiver.name_alone(look).floor > 0.3):
            known = height
    return known
