"""The SLAM back end: turns placed views into the pose graph's constraints, and applies its corrections."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scene_reasoning.geometry.registration import within_error
from scene_reasoning.localization.anchor import MapAnchor
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.planar import implied
from scene_reasoning.localization.pose_graph import MAP, PoseGraph
from scene_reasoning.localization.tracking import Event
from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.transforms import inverse, separation

UNHEALED_SHIFT, UNHEALED_TURN = 1.0, 20.0
"""A submap that is off by less than this many metres and degrees after a break was stored under drift. More means a new origin."""


@dataclass(frozen=True)
class _Reference:
    """The submap that was seen last, from which the next odometry edge starts."""

    node: int
    map_from_node: Pose
    broken: bool = False
    """Whether the poses broke off since. Then an edge needs proof that the map frame is still the same."""


class Backend:
    """Keeps the keyframes' poses and the map anchor consistent with all that was measured."""

    def __init__(self, keyframes: KeyframeDatabase, graph: PoseGraph, anchor: MapAnchor, stored: dict[str, Any] | None) -> None:
        self._keyframes, self._graph, self._anchor = keyframes, graph, anchor
        self._reference: _Reference | None = None
        if stored and graph.node_of(stored["node"]):
            self._reference = _Reference(stored["node"], np.array(stored["map_from_node"]), stored["broken"])
        self.strained = False
        """Whether the graph should be optimised when the step closes."""

    def stored(self) -> dict[str, Any] | None:
        last = self._reference
        return {"node": last.node, "map_from_node": last.map_from_node, "broken": last.broken} if last else None

    def interrupt(self, event: Event, old_map_from_new_map: Pose | None) -> None:
        """Notes a break in the poses."""
        if old_map_from_new_map is not None:
            self._graph.drop_map()
        if not (last := self._reference) or event is Event.RESET:
            self._reference = None
        elif old_map_from_new_map is None:
            self._reference = replace(last, broken=True)
        else:
            carried = implied(last.map_from_node, inverse(old_map_from_new_map) @ last.map_from_node)
            self._reference = replace(last, map_from_node=carried @ last.map_from_node)

    def relocalized(self, frame: Frame, pose: Pose, keyframe: int, after_break: bool) -> None:
        """Notes that a view was found at a keyframe far from its reported pose. Either that submap is misplaced, or the map frame moved."""
        anchor, node = implied(frame.map_from_camera, pose), self._graph.node_of(keyframe) or keyframe
        if (map_from_node := self._graph.in_map(node)) is not None:
            # One map frame cannot have a submap in two places.
            new_map = not within_error(anchor @ map_from_node, self._graph.pose(node))
        else:
            distance, angle = separation(pose, self._anchor.world_from_map @ frame.map_from_camera)
            new_map = after_break and not self._graph.is_floating(node) and (distance > UNHEALED_SHIFT or angle > UNHEALED_TURN)
        if new_map:
            self._graph.drop_map()
            if self._reference and self._reference.broken:
                self._reference = None
        self._anchor.replace(anchor)

    def observe(self, frame: Frame, pose: Pose, node: int, verified: bool) -> None:
        """Adds the odometry and map edges of a view at `world_from_camera`, which is in step with a submap."""
        graph, last = self._graph, self._reference
        map_from_node = inverse(implied(frame.map_from_camera, pose)) @ graph.pose(node)
        if last and last.node != node and (verified or not last.broken):
            graph.measure("odometry", last.node, node, inverse(last.map_from_node) @ map_from_node, frame.stamp)
        self._reference = _Reference(node, map_from_node)
        if graph.measure("map", MAP, node, map_from_node, frame.stamp):
            # Until the map frame first jumps, it is the world by definition.
            if self._anchor.alternative is not None:
                self._anchor.fit(*graph.map_points())
            self.strained |= graph.is_strained(node, self._anchor.world_from_map)

    def optimize(self, at: int) -> dict[int, Pose]:
        """Moves the keyframes to the graph's optimum. Returns the `new_world_from_old_world` of each that moved."""
        self.strained = False
        if corrections := self._graph.corrections(self._anchor.world_from_map):
            self._keyframes.move(corrections, at)
            self._graph.follow(corrections)
            if self._anchor.alternative is None:
                self._anchor.replace(self._anchor.world_from_map)
            self._anchor.fit(*self._graph.map_points())
        return corrections
