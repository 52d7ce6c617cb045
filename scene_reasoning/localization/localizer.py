"""Where each view is in the world, or why that cannot be said. It decides whom to believe: the pose, the picture or the map."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scene_reasoning.geometry.icp import gravity_aligned
from scene_reasoning.geometry.registration import Registration, within_error
from scene_reasoning.geometry.view import View
from scene_reasoning.localization.anchor import MapAnchor, implied
from scene_reasoning.localization.conflicts import MapConflicts
from scene_reasoning.localization.extrinsics import Extrinsics
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.relocalizer import SURE, Relocalizer
from scene_reasoning.localization.tracking import TrackingState
from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.keyframe import Alignment
from scene_reasoning.scene.transforms import inverse, separation

JUMPED = "The map frame jumped."
LOST = (
    "The poses may no longer belong to the stored map, as when SLAM restarts with another origin. Nothing new is remembered until "
    "a place is recognised: take the robot to one that it knows, or use another store."
)
DRIFT_SHIFT, DRIFT_TURN = 1.0, 20.0
"""A link that was wrong by less than this many metres and degrees had only drifted, and what was stored under it stays."""


@dataclass(frozen=True)
class Placement:
    alignment: Alignment | None
    """None if the view is held off."""
    quality: float = 0.0
    relinked: bool = False
    """Whether this view has shown that the views since the break were misplaced, or needlessly held off."""


class Localizer:
    def __init__(self, atlas: KeyframeDatabase, state: dict[str, Any], all_fixed: bool, warn: Callable[[str], None]) -> None:
        self._keyframes, self._all_fixed, self._warn = atlas, all_fixed, warn
        self.epoch = MapAnchor.of(state["epoch"]) if state else MapAnchor()
        self.doubt = TrackingState(**state.get("doubt", {}))
        self._extrinsics, self._conflicts = Extrinsics(state.get("mounts", {}), all_fixed), MapConflicts(state.get("disputes", []))
        self._relocalizer = Relocalizer(atlas, self.epoch, self.doubt)

    def state(self) -> dict[str, Any]:
        return {
            "epoch": self.epoch.state(),
            "doubt": vars(self.doubt),
            "mounts": self._extrinsics.state(),
            "disputes": self._conflicts.state(),
        }

    def follow(self, frame: Frame, opens_step: bool) -> None:
        """Notes every frame, once the views before it are placed."""
        jumped, carried = self.epoch.jumps_at(frame), self.epoch.follow(frame)
        if jumped:
            self._warn(JUMPED)
            self._extrinsics.unmount(frame.camera)
        if not self._all_fixed and self.doubt.follow(frame, self._keyframes.last, opens_step, jumped, carried) and jumped:
            self._conflicts.vouch(right=False)

    def expected(self, frame: Frame) -> Pose:
        """`world_from_camera`, before looking."""
        return mount.world_from_camera if (mount := self._extrinsics.of(frame)) else self.epoch.world_from_map @ frame.map_from_camera

    def in_map(self, frame: Frame) -> Pose:
        """`map_from_camera`: as reported, unless that is known to be wrong."""
        mount = self._extrinsics.of(frame)
        wrong = mount is not None and (mount.bumped or self._all_fixed)
        return inverse(self.epoch.world_from_map) @ self.expected(frame) if wrong else frame.map_from_camera

    def is_stranger(self, frame: Frame) -> bool:
        return self._extrinsics.is_stranger(frame)

    def place(self, frame: Frame, view: View, at: int) -> Placement:
        """Corrects the view's pose."""
        if self._extrinsics.is_stranger(frame):
            return self._register(frame, view, at)
        return self._mounted(frame, view, at) if self._extrinsics.of(frame) else self._roaming(frame, view, at)

    def _register(self, frame: Frame, view: View, at: int) -> Placement:
        if (fit := self._relocalizer.find(view, at)) is None:
            self._warn(
                f'The camera "{frame.camera}" shows too little of what the others do to be placed among them, so it is not used. '
                "Turn it towards the same things from a nearer side, or publish every camera's transform and leave `fixed` off."
            )
            return Placement(None)
        self._extrinsics.put(frame, fit.pose)
        return self._settle(frame, view, fit, at)

    def _mounted(self, frame: Frame, view: View, at: int) -> Placement:
        fit = self._relocalizer.fit_mounted(view, at)
        if fit.score >= SURE and fit.alignment != "failed" and (news := self._extrinsics.correct(frame, fit.pose)):
            self._warn(news)
        linked = within_error(fit.pose, self.epoch.world_from_map @ frame.map_from_camera)
        return self._settle(frame, view, fit, at, mounted=True, relinked=linked and self._check(view, fit, at))

    def _roaming(self, frame: Frame, view: View, at: int) -> Placement:
        view.pose = gravity_aligned(view)
        fit, relinked = self._relocalizer.fit(view, view.pose, at), False
        if not self._relocalizer.is_anchored(view, fit, at):
            # A view that fits those on trial may be misplaced with them.
            doubted = fit if fit.score < SURE else Registration(fit.pose, 0, 0, 0)
            if found := self._relocalizer.relocate(view, frame.map_from_camera, at, doubted):
                relinked, fit = not within_error(found.pose, view.pose) and self._relink(frame, view, found, at), found
        if fit.alignment == "failed":
            self.doubt.contradicted()
        relinked |= self._check(view, fit, at)
        if self.doubt.lost and fit.alignment != "failed":
            return Placement(None)
        if fit.score >= SURE:
            self.epoch.learn(frame.map_from_camera, fit.pose)
        placement = self._settle(frame, view, fit, at, relinked=relinked)
        if placement.alignment != "failed":
            self._extrinsics.put(frame, view.pose)
        return placement

    def _relink(self, frame: Frame, view: View, found: Registration, at: int) -> bool:
        """Begins an epoch. True if the keyframes on trial are given up."""
        self._warn(JUMPED)
        self._conflicts.vouch(right=False)
        self.epoch.begin(implied(frame.map_from_camera, found.pose))
        distance, angle = separation(found.pose, view.pose)
        if not (self.doubt.anchor and (distance > DRIFT_SHIFT or angle > DRIFT_TURN) and self._relocalizer.is_anchored(view, found, at)):
            return False
        self._keyframes.withdraw(self.doubt.anchor)
        self._extrinsics.forget()
        return True

    def _check(self, view: View, fit: Registration, at: int) -> bool:
        """Ends the doubt if the fit proves the link. True if views were being held off."""
        if fit.alignment == "failed" or not self._relocalizer.is_anchored(view, fit, at):
            return False
        lost = self.doubt.lost
        self.doubt.clear()
        self._conflicts.vouch()
        return lost

    def _settle(self, frame: Frame, view: View, fit: Registration, at: int, mounted: bool = False, relinked: bool = False) -> Placement:
        alignment = fit.alignment
        if alignment != "failed":
            view.pose = fit.pose
        elif (conflict := self._conflicts.note(view, at)).has_lasted(view.stamp) and not self._relocalizer.is_refuted(
            view, conflict.snapshot, at
        ):
            alignment = "relearned"
            self._warn(f'What "{frame.camera}" sees has kept contradicting the map, so that place is learnt anew.')
        else:
            self._warn(f'A view from "{frame.camera}" could not be aligned to the map, so no change is claimed there.')
            if mounted:
                # It has no other place to prove its pose by.
                self._conflicts.vouch([conflict])
        if alignment != "failed":
            self._conflicts.end_near(view)
        return Placement(alignment, fit.agreement, relinked)
