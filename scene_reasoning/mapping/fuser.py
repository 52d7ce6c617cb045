"""Frames in, snapshots out: chooses keyframes, places them in the world and closes time steps."""

import json
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.geometry.blindness import blindness
from scene_reasoning.geometry.registration import within_error
from scene_reasoning.geometry.view import View
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.localizer import LOST, Localizer, Placement
from scene_reasoning.mapping.datum import Datum
from scene_reasoning.mapping.flicker import Flicker
from scene_reasoning.mapping.intake import usable
from scene_reasoning.mapping.motion import MotionDetector
from scene_reasoning.mapping.privacy import Privacy
from scene_reasoning.mapping.repeats import Recognition, Repeats
from scene_reasoning.mapping.selection import KeyframeSelector
from scene_reasoning.scene.frame import SECOND, Frame, Pose
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.store.images import pack_color, pack_depth
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots, fingerprint

log = logging.getLogger(__name__)

FEWEST_POINTS = 20
MOST_RETRIED = 32


@dataclass
class _OpenStep:
    first: Frame
    last: Frame
    coverage: KeyframeSelector = field(default_factory=KeyframeSelector)
    confirmed: list[int] = field(default_factory=list)
    glances: list[Glance] = field(default_factory=list)
    doubted: deque[tuple[Frame, int]] = field(default_factory=lambda: deque(maxlen=MOST_RETRIED))
    """The frames taken while the link to the map was in doubt, each with the id of its keyframe or 0."""
    warnings: list[str] = field(default_factory=list)


class Fuser:
    def __init__(self, snapshots: Snapshots, settings: Settings, places: Places, lack_of_space: Callable[[int], str]) -> None:
        """`crowded` says why so many bytes of images should not be stored, if they should not."""
        self._snapshots, self._settings, self._places, self._lack_of_space = snapshots, settings, places, lack_of_space
        self._keyframes = KeyframeDatabase(snapshots, settings.max_range)
        self._unsaved = self._keyframes.cache.unsaved
        self._closed = snapshots.get(latest) if (latest := snapshots.latest()) else None
        state = json.loads(snapshots.epoch() or "{}")
        self._localizer, self._flicker = Localizer(self._keyframes, state, settings.fixed, self._warn), Flicker(state.get("flicker", []))
        self._repeats, self._privacy = Repeats(self._keyframes, self._flicker), Privacy(places, state.get("zones", {}))
        self._datum = Datum(state.get("datum"))
        self._stops: dict[str, MotionDetector] = {}
        self._step: _OpenStep | None = None
        self._logged: tuple[str, ...] = ()

    @property
    def _at(self) -> int:
        return self._closed.id if self._closed else 0

    @property
    def _world_from_map(self) -> Pose:
        """For the robot's own map frame. The localiser knows only the datum's."""
        return self._localizer.epoch.world_from_map @ self._datum.local_from_map

    def holds(self, stamp: int) -> bool:
        """Whether the history already reaches this time."""
        return self._closed is not None and stamp <= self._closed.stamp

    def observe(self, frame: Frame) -> list[Snapshot]:
        frame, stop = usable(frame), self._stops.get(frame.camera)
        if stop and frame.stamp <= stop.latest.stamp:
            return []
        tilted = self._datum.follow(frame, is_empty=not self._keyframes.last)
        frame = self._datum.local(frame)
        if self.holds(frame.stamp):
            self._recall(self._blanked(frame, self._localizer.expected(frame)), stop)
            return []
        closed = []
        if self._step and 0 < self._settings.period * SECOND <= frame.stamp - self._step.first.stamp:
            closed.append(self.close())
        opens_step, self._step = self._step is None, self._step or _OpenStep(frame, frame)
        self._warn(tilted)
        continues = stop is not None and stop.continues(frame)
        if self._localizer.epoch.jumps_at(frame):
            self._take_all()
            self._step.doubted.clear()
            # Only the next view can show which side of the jump was right, so it must not pass for one that was already seen.
            self._step.coverage = KeyframeSelector()
        elif stop and not continues and not stop.used:
            self._take(stop, parting=False)
        self._localizer.follow(frame, opens_step)
        self._pin_zones()
        self._step.last = max(frame, self._step.last, key=lambda one: one.stamp)
        frame = self._blanked(frame, self._localizer.expected(frame))
        if not (stop and continues):
            self._stops[frame.camera] = MotionDetector(frame, self._settings.settle)
        elif stop.add(frame) and self._settings.period:
            closed.append(self.close())
        return [snapshot for snapshot in closed if snapshot]

    def close(self) -> Snapshot | None:
        if (step := self._step) is None:
            return None
        self._take_all()
        self._pin_zones()
        self._warn(LOST if self._localizer.doubt.lost else "")
        self._warn(self._lack_of_space(0))
        listed = tuple(sorted({*step.confirmed, *self._unsaved} - self._keyframes.withdrawn))
        map_from_world = inverse(self._world_from_map)
        camera = inverse(self._datum.local_from_map) @ self._localizer.in_map(step.last)
        snapshot = Snapshot(self._at + 1, step.first.stamp, step.last.stamp, camera, map_from_world, listed, tuple(step.warnings))
        own = {"flicker": self._flicker.state(), "zones": self._privacy.state(), "datum": self._datum.local_from_map}
        state = json.dumps(self._localizer.state() | own, default=np.ndarray.tolist)
        self._snapshots.add(snapshot, list(self._unsaved.values()), fingerprint(step.first), state, step.glances, self._keyframes.withdrawn)
        self._unsaved.clear()
        self._keyframes.withdrawn.clear()
        self._closed, self._step, self._logged = snapshot, None, snapshot.warnings
        return snapshot

    def _recall(self, frame: Frame, stop: MotionDetector | None) -> None:
        """Watches a frame that the history already reaches, so that motion is seen alike whether or not there was a restart."""
        if stop and stop.continues(frame):
            stop.add(frame)
        else:
            stop = self._stops[frame.camera] = MotionDetector(frame, self._settings.settle)
        stop.used = True

    def _warn(self, text: str) -> None:
        """A trouble that lasts is in every snapshot, and in the log once."""
        if text and self._step and text not in self._step.warnings:
            self._step.warnings.append(text)
            if text not in self._logged:
                log.warning(text)

    def _blanked(self, frame: Frame, world_from_camera: Pose) -> Frame:
        """Without the ignored zones, as a camera at this pose sees them."""
        if not self._places.ignore or self._localizer.is_stranger(frame):
            return frame
        return self._privacy.blanked(frame, world_from_camera, self._world_from_map)

    def _pin_zones(self) -> None:
        if not self._localizer.doubt.anchor:
            self._privacy.pin(self._world_from_map)

    def _take_all(self) -> None:
        for stop in sorted(self._stops.values(), key=lambda stop: (stop.latest.stamp, stop.latest.camera)):
            if not stop.used:
                self._take(stop, parting=True)

    def _take(self, stop: MotionDetector, parting: bool) -> None:
        self._consider(stop.take(), eager=parting or stop.lingered, calm=stop.calm)

    def _consider(self, frame: Frame, eager: bool, calm: bool = True) -> None:
        """Lists a frame in the open step, if it shows enough that the step has not seen."""
        assert self._step
        view = View(frame, expected := self._localizer.expected(frame), self._settings.max_range)
        is_bare = len(view.sample) < FEWEST_POINTS
        # A view of nothing but ignored zones is empty by the user's wish.
        if is_bare and self._places.ignore:
            return
        if blind := blindness(frame, self._settings.max_range) or ("almost without depth" if is_bare else ""):
            self._warn(f'A view from "{frame.camera}" is {blind}, so no change is claimed there.')
            return
        if not self._localizer.is_stranger(frame) and not self._step.coverage.admits(view, frame.camera, eager):
            return
        placement, last = self._localizer.place(frame, view, self._at), self._keyframes.last
        self._list(frame, view, placement, calm)
        if placement.relinked:
            self._retry(view, frame.camera, jumped=not within_error(view.pose, expected))
        elif self._localizer.doubt.anchor:
            self._step.doubted.append((frame, self._keyframes.last if self._keyframes.last > last else 0))
        else:
            self._step.doubted.clear()

    def _retry(self, found: View, camera: str, jumped: bool) -> None:
        """Places again the step's frames that were misplaced or held off, now that one view has been found."""
        assert self._step
        standing = {key.id for key in self._keyframes.unsaved}
        frames = [frame for frame, keyframe in self._step.doubted if not keyframe or (jumped and keyframe not in standing)]
        self._step.doubted.clear()
        self._step.coverage = KeyframeSelector()
        self._step.coverage.admits(found, camera, eager=True)
        for frame in frames:
            self._consider(frame, eager=True)

    def _list(self, frame: Frame, view: View, placement: Placement, calm: bool) -> None:
        """As a keyframe that it confirms, as a glance, or as a new keyframe."""
        assert self._step
        if placement.alignment is None:
            return
        found = Recognition(differs=placement.alignment == "relearned")
        if placement.alignment == "aligned":
            found = self._repeats.recognise(view, self._at, calm)
        if found.same:
            self._step.confirmed.append(found.same.id)
        elif found.explained:
            shown = View(self._blanked(frame, view.pose), view.pose, self._settings.max_range) if self._places.ignore else view
            self._step.glances.append(Glance(view.pose, view.intrinsics, shown.depth).coarser(4))
        elif trouble := self._lack_of_space(sum(len(one.color) + len(one.depth) for one in self._unsaved.values())):
            self._warn(trouble)
        else:
            self._keep(frame, view, placement, found.differs)
            if found.recolored is not None:
                self._flicker.note(view, found.recolored)

    def _keep(self, frame: Frame, view: View, placement: Placement, differs: bool) -> None:
        assert placement.alignment
        identity, snapshot = self._keyframes.last + 1, self._at + 1
        fit = frame.map_from_camera, view.pose, placement.alignment, placement.quality
        shape = frame.depth.shape[0], frame.depth.shape[1]
        keyframe = Keyframe(identity, frame.camera, frame.stamp, frame.intrinsics, shape, *fit, differs, snapshot, snapshot)
        # A keyframe also speaks for the free space between the camera and the surfaces.
        points = np.vstack([transform(view.pose, view.sample), view.pose[:3, 3]])
        # The reported pose put the ignored zones a little off.
        frame = self._blanked(frame, view.pose)
        images = pack_color(frame.color), pack_depth(frame.depth)
        self._unsaved[identity] = NewKeyframe(keyframe, *images, points.min(axis=0), points.max(axis=0))
