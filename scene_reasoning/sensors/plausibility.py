"""Checks that one camera's depth, colour, gravity and poses agree, and corrects the frames where the cause is certain."""

from dataclasses import replace

import cv2
import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.scene.frame import SECOND, Frame, Intrinsics, Pose
from scene_reasoning.scene.transforms import turn
from scene_reasoning.sensors.body import BodyFilter
from scene_reasoning.sensors.egomotion import Egomotion, within
from scene_reasoning.sensors.gravity import BODY_FROM_OPTICAL, Gravity, Surfaces, judge_gravity, quarter_turns
from scene_reasoning.sensors.units import DepthUnit
from scene_reasoning.sensors.upright import facings_in

_NEW_VIEW = 0.15, 10.0
"""Metres and degrees."""
_GRAVITY_VIEWS, _MOST_GRAVITY_VIEWS = 4, 12
"""Poses that agree with gravity in the first few views are believed. Others are tried again in each new direction."""
_SETTLING_VIEWS = 3
_NEW_DIRECTION = float("inf"), 30.0


class Plausibility:
    """What has been learnt about one camera from a sample of its frames. It holds no topic or queue, so a bag's can be learnt ahead."""

    def __init__(self, settings: Settings, depth_scale: float) -> None:
        self.unit = DepthUnit(depth_scale or settings.depth_scale)
        self.gravity = Gravity()
        self._views = 0
        """How many different views it has sampled."""
        self._surveyed = range(0)
        """The times that were sampled ahead."""
        self._first: int | None = None
        self._fixed, self._checks = settings.fixed, settings.plausibility
        self._body, self._egomotion = BodyFilter(), Egomotion()
        self._surfaces: list[Surfaces] = []
        self._sampled: int | None = None
        self._pose: Pose | None = None
        self._turns = 0

    def is_due(self, stamp: int, pose: Pose) -> bool:
        """Once a second, and at first whenever the view is a new one. `pose` is as reported."""
        if stamp in self._surveyed:
            return False
        return self._sampled is None or abs(stamp - self._sampled) >= SECOND or (self._views < _GRAVITY_VIEWS and self._is_new(pose))

    def learn(self, frame: Frame, name: str, mobile: bool) -> None:
        """Takes a frame that is due, with its pose as reported. `name` is its TF frame, and `mobile` whether any link above that moves."""
        self._sampled, is_new = frame.stamp, self._is_new(frame.map_from_camera)
        self._first = frame.stamp if self._first is None else self._first
        if not self._checks:
            return
        if is_new:
            self._pose, self._views = frame.map_from_camera, self._views + 1
        if is_new and not self._fixed and self._tests_gravity(frame.map_from_camera):
            self._surfaces.append(Surfaces(facings_in(frame.depth, frame.intrinsics), frame.map_from_camera))
            before, self.gravity = self.gravity, judge_gravity(self._surfaces, name, may_be_body="optical" not in name.lower())
            if before.body_axes != self.gravity.body_axes:
                self._body, self._egomotion = BodyFilter(), Egomotion()
        frame = replace(frame, map_from_camera=self._optical(frame.map_from_camera))
        if is_new and mobile:
            self._body.learn(frame)
        self._egomotion.observe(replace(frame, depth=self._body.filtered(frame.depth)))

    def close_survey(self) -> None:
        """The frames so far will come again, and are not to be sampled twice."""
        if self._first is not None and self._sampled is not None:
            self._surveyed = range(self._first, self._sampled + 1)

    def corrected(self, frame: Frame) -> Frame:
        """With an optical pose, without the robot's body, and turned upright, as the networks expect a picture."""
        pose, up = self._optical(frame.map_from_camera), self.gravity.up
        frame = replace(frame, depth=self._body.filtered(frame.depth), map_from_camera=pose, up=up)
        self._turns = quarter_turns(pose[2, :3] if up is None else up @ pose[:3, :3], self._turns)
        for _ in range(self._turns):
            frame = _turned(frame)
        return frame

    @property
    def is_settled(self) -> bool:
        """Whether it has seen the camera move, and nothing speaks against it."""
        # Until the robot has turned, a wrong mount looks just like a tilted map.
        return self._views >= _SETTLING_VIEWS and self.gravity.up is None and not (self.doubt or self._egomotion.is_suspect)

    @property
    def notes(self) -> list[str]:
        """What is unusual, but handled."""
        return list(filter(None, [self.unit.note, self.gravity.note, self._body.note]))

    @property
    def fault(self) -> str:
        """Why its frames would give a wrong result."""
        motion = self._egomotion
        return self.gravity.fault or (self._motion_trouble() if motion.roams or motion.disagrees or len(motion.scales) > 1 else "")

    @property
    def doubt(self) -> str:
        """Why they might."""
        return self.gravity.doubt or self._motion_trouble()

    def _motion_trouble(self) -> str:
        motion = self._egomotion
        if motion.unreported:
            if self._fixed:
                return "the camera moves: its view changes wholly. Publish its poses, and leave out --fixed (fixed:=true)"
            return "the camera moves, but its pose stands still. Check the localisation, and that map_frame is fixed in the room"
        if motion.scales:
            return (
                f"by its depth the camera moves {np.median(motion.scales):.2g} times as far as by its poses. "
                "Give the depth's true unit as --depth-scale (depth_scale), or if that is right, check the scale of the poses"
            )
        if motion.disagrees:
            return (
                "its pictures do not move as its poses say. Check the transform from the robot to the camera, "
                "the focal length in camera_info, depth_scale, and that the camera and the poses share a clock"
            )
        return ""

    def _tests_gravity(self, pose: Pose) -> bool:
        if len(self._surfaces) < _GRAVITY_VIEWS:
            return True
        is_open = self.gravity.up is not None or self.gravity.doubt or self.gravity.fault
        is_new = not any(within(view.map_from_camera, pose, _NEW_DIRECTION) for view in self._surfaces)
        return bool(is_open) and is_new and len(self._surfaces) < _MOST_GRAVITY_VIEWS

    def _is_new(self, pose: Pose) -> bool:
        return self._pose is None or not within(self._pose, pose, _NEW_VIEW)

    def _optical(self, pose: Pose) -> Pose:
        return pose @ BODY_FROM_OPTICAL if self.gravity.body_axes else pose


def _turned(frame: Frame) -> Frame:
    """The same view from a camera that is rolled by a quarter, so that the image turns anticlockwise."""
    fx, fy, cx, cy = frame.intrinsics
    color, depth = (cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE) for image in (frame.color, frame.depth))
    intrinsics, pose = Intrinsics(fy, fx, cy, frame.depth.shape[1] - 1 - cx), frame.map_from_camera @ turn(np.pi / 2).round()
    return replace(frame, color=color, depth=depth, intrinsics=intrinsics, map_from_camera=pose)
