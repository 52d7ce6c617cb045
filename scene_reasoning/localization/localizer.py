"""The localiser: gives each view its pose in the world, or says why it has none."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from scene_reasoning.geometry.icp import gravity_aligned
from scene_reasoning.geometry.registration import Registration, within_error
from scene_reasoning.geometry.view import View
from scene_reasoning.localization.anchor import MapAnchor
from scene_reasoning.localization.backend import Backend
from scene_reasoning.localization.conflicts import MapConflicts
from scene_reasoning.localization.extrinsics import Extrinsics
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.pose_graph import PoseGraph
from scene_reasoning.localization.relocalizer import SURE, Match, Relocalizer
from scene_reasoning.localization.tracking import Event, Tracking, TrackingState
from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.keyframe import Alignment, Keyframe
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.store.graph import Kind

JUMPED = "The map frame jumped."
LOST = (
    "The poses may no longer belong to the stored map, as when SLAM restarts with another origin. Nothing new is remembered until "
    "a place is recognised: take the robot to one that it knows, or use another store."
)
WITHHELD = (
    "The poses have not been verified against the stored map, so an ignored zone could be anywhere in view. Nothing new is remembered "
    "until a place is recognised: show the camera one that it knows, or use another store."
)
LOOSE = 1.3
"""The score from which a fit that is not sure still ties two submaps loosely. A plain floor, which fits anywhere, scores 1."""


@dataclass(frozen=True)
class Placement:
    """Where a view is, and how that is known."""

    view: View
    """At its pose in the world."""
    alignment: Alignment | None
    """None if the view must not be used."""
    quality: float = 0.0
    keyframe: int = 0
    """The keyframe that it was registered to, or 0."""
    constraint: Kind | None = None
    """How firmly that ties it to the keyframe."""
    moving: bool = False
    """Whether the camera has moved since its last view, so that its reported pose is a new measurement."""
    relocalized: bool = False
    """Whether it was found far from its reported pose."""
    recovered: bool = False
    """Whether it has verified the poses, after views were refused for want of that."""


class Localizer:
    """Believes reported poses until the static structure contradicts them."""

    def __init__(
        self, keyframes: KeyframeDatabase, graph: PoseGraph, stored: dict[str, Any], all_fixed: bool, warn: Callable[[str], None]
    ) -> None:
        self._keyframes, self._graph, self._all_fixed, self._warn = keyframes, graph, all_fixed, warn
        self.anchor, self.tracking = MapAnchor.restored(stored["anchor"]), Tracking.restored(stored["tracking"])
        self.strict = False
        """Whether only views with a verified pose may be used, as when there are ignored zones."""
        self._extrinsics, self._conflicts = Extrinsics(stored["extrinsics"], all_fixed), MapConflicts(stored["conflicts"])
        self._relocalizer = Relocalizer(keyframes, graph, self.anchor, self.tracking, stored["sweep"])
        self._backend = Backend(keyframes, graph, self.anchor, stored["reference"])

    def stored(self) -> dict[str, Any]:
        return {
            "anchor": self.anchor.stored(),
            "tracking": self.tracking.stored(),
            "extrinsics": self._extrinsics.stored(),
            "conflicts": self._conflicts.stored(),
            "sweep": self._relocalizer.sweep,
            "reference": self._backend.stored(),
        }

    @property
    def strained(self) -> bool:
        return self._backend.strained

    def follow(self, frame: Frame, opens_step: bool) -> bool:
        """Notes every frame, once the views before it are placed. True if the poses broke off before it."""
        if (jump := self.anchor.jump_at(frame)) is not None:
            self._warn(JUMPED)
            self._conflicts.verify(right=False)
            self._extrinsics.release(frame.camera)
        event = self.anchor.follow(frame)
        if self._all_fixed or not (event := self.tracking.follow(frame, self._keyframes.last, opens_step, event)):
            return False
        self._backend.interrupt(event, jump)
        return True

    def expected(self, frame: Frame) -> Pose:
        """`world_from_camera`, before looking at the images."""
        return known.world_from_camera if (known := self._extrinsics.of(frame)) else self.anchor.world_from_map @ frame.map_from_camera

    def in_map(self, frame: Frame) -> Pose:
        """`map_from_camera`: as reported, unless that is known to be wrong."""
        known = self._extrinsics.of(frame)
        wrong = known is not None and (known.bumped or self._all_fixed)
        return inverse(self.anchor.world_from_map) @ self.expected(frame) if wrong else frame.map_from_camera

    def is_unplaced(self, frame: Frame) -> bool:
        return self._extrinsics.is_unplaced(frame)

    def place(self, frame: Frame, view: View, at: int) -> Placement:
        """`view` is the frame at its expected pose, and `at` the last snapshot. Pass the result to `record`."""
        if self._extrinsics.is_unplaced(frame):
            return self._place_new(frame, view, at)
        return self._place_still(frame, view, at) if self._extrinsics.of(frame) else self._place_moving(frame, view, at)

    def record(self, frame: Frame, placement: Placement, new: Keyframe | None) -> None:
        """Adds a placed view's constraints to the pose graph. `new` is the keyframe that it became, if it did."""
        if placement.alignment in (None, "failed"):
            return
        known = self._extrinsics.of(frame)
        node = self._graph.node_of(known.keyframe) if known else None
        if new and node:
            # A still camera's keyframes must keep the very same pose.
            self._graph.join(new.id, node)
        elif new:
            node = self._graph.add(new, self._graph.node_of(placement.keyframe), placement.constraint)
        elif placement.constraint == "registration":
            node = self._graph.node_of(placement.keyframe)
        if not known:
            self._extrinsics.put(frame, placement.view.pose, new.id if new else placement.keyframe)
        if node and placement.moving:
            self._backend.observe(frame, placement.view.pose, node, self.tracking.verified)

    def optimize(self, at: int) -> dict[int, Pose]:
        """Optimises the pose graph. Returns the `new_world_from_old_world` of each keyframe that moved."""
        self._extrinsics.move(corrections := self._backend.optimize(at))
        return corrections

    def _place_new(self, frame: Frame, view: View, at: int) -> Placement:
        if match := self._relocalizer.find(view, at):
            return self._judge(frame, view, match, at)
        self._warn(
            f'The camera "{frame.camera}" shows too little of what the others do to be placed among them, so it is not used. '
            "Turn it towards the same things from a nearer side, or publish every camera's transform and leave `fixed` off."
        )
        return Placement(view, None)

    def _place_still(self, frame: Frame, view: View, at: int) -> Placement:
        fit, _ = match = self._relocalizer.fit_still(view, at)
        if fit.score >= SURE and fit.alignment != "failed" and (news := self._extrinsics.correct(frame, fit.pose)):
            self._warn(news)
        recovered = within_error(fit.pose, self.anchor.world_from_map @ frame.map_from_camera) and self._verify(view, fit, at)
        placement = self._judge(frame, view, match, at, still=True)
        # A still camera that no longer sees what it saw may have been turned towards an ignored zone.
        if self.strict and (placement.alignment == "relearned" or (placement.alignment == "fresh" and not self.tracking.verified)):
            self._warn(WITHHELD)
            return Placement(view, None)
        return replace(placement, recovered=recovered)

    def _place_moving(self, frame: Frame, view: View, at: int) -> Placement:
        view, relocalizer = view.at(gravity_aligned(view)), self._relocalizer
        match = relocalizer.fit(view, view.pose, at)
        found = None if relocalizer.is_verified(view, match.fit, at) else relocalizer.relocalize(frame, view, at, match.fit)
        found = found or relocalizer.close_loop(frame, view, at, match)
        match = found or match
        if relocalized := found is not None and not within_error(match.fit.pose, view.pose):
            self._warn(JUMPED)
            self._conflicts.verify(right=False)
            self._backend.relocalized(frame, match.fit.pose, match.keyframe, after_break=not self.tracking.verified)
        if match.fit.alignment == "failed":
            self.tracking.apply(Event.CONTRADICTION)
        recovered = self._verify(view, match.fit, at)
        placement = self._judge(frame, view, match, at)
        # A rebuilt place makes tracking lost by contradicting the map, and must be learnt anew all the same.
        if self._refuses and (placement.alignment if self.strict else match.fit.alignment) != "failed":
            return Placement(view, None)
        return replace(placement, moving=True, relocalized=relocalized, recovered=recovered)

    @property
    def _refuses(self) -> bool:
        return self.tracking.state is TrackingState.LOST or (self.strict and not self.tracking.verified)

    def _verify(self, view: View, fit: Registration, at: int) -> bool:
        """Resumes tracking if the fit verifies the poses. True if views were being refused until now."""
        if fit.alignment == "failed" or not self._relocalizer.is_verified(view, fit, at):
            return False
        refused = self._refuses
        if not self.tracking.verified:
            self._relocalizer.sweep = 0
        self.tracking.apply(Event.RECOGNITION)
        self._conflicts.verify()
        return refused

    def _judge(self, frame: Frame, view: View, match: Match, at: int, still: bool = False) -> Placement:
        """Accepts a fit, or notes its conflict with the map."""
        if (fit := match.fit).alignment != "failed":
            self._conflicts.end_near(placed := view.at(fit.pose))
            loose: Kind | None = "overlap" if fit.score >= LOOSE and self.tracking.verified else None
            return Placement(placed, fit.alignment, fit.agreement, match.keyframe, "registration" if fit.score >= SURE else loose)
        conflict = self._conflicts.note(view, at)
        if conflict.has_lasted(view.stamp) and not self._relocalizer.is_refuted(view, conflict.snapshot, at):
            if not (self.strict and (still or not self.tracking.verified)):
                self._warn(f'What "{frame.camera}" sees has kept contradicting the map, so that place is learnt anew.')
                self._conflicts.end_near(view)
            return Placement(view, "relearned", fit.agreement)
        self._warn(f'A view from "{frame.camera}" could not be aligned to the map, so no change is claimed there.')
        if still:
            # It sees no other place that could verify its pose.
            self._conflicts.verify(conflict)
        return Placement(view, "failed", fit.agreement)
