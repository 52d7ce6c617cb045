"""Frames in, snapshots out: selects keyframes, places them in the world and closes time steps."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.geometry.blindness import blindness
from scene_reasoning.geometry.view import View
from scene_reasoning.localization.keyframe_database import KeyframeDatabase
from scene_reasoning.localization.localizer import LOST, WITHHELD, Localizer, Placement
from scene_reasoning.localization.pose_graph import PoseGraph
from scene_reasoning.localization.tracking import TrackingState
from scene_reasoning.mapping.clock import STEPPED_BACK, Clock, Timed
from scene_reasoning.mapping.datum import Datum
from scene_reasoning.mapping.intake import usable
from scene_reasoning.mapping.motion import Candidate, MotionDetector
from scene_reasoning.mapping.privacy import Privacy
from scene_reasoning.mapping.redundancy import Comparison, Redundancy
from scene_reasoning.mapping.selection import KeyframeSelector
from scene_reasoning.mapping.state import pack_state, rebuilt_state, stored_state
from scene_reasoning.scene.frame import SECOND, Frame, Pose
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.store.codecs import skipping_damage
from scene_reasoning.store.erasure import blank_keyframes
from scene_reasoning.store.graph import GraphTables
from scene_reasoning.store.images import pack_color, pack_depth, pack_mask
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots, fingerprint
from scene_reasoning.store.zones import ZoneTable

log = logging.getLogger(__name__)

FEWEST_POINTS = 20
MOST_RETRIED = 32


@dataclass
class _OpenStep:
    first: Frame
    last: Frame
    offset: int
    """What was added to the header times of its frames."""
    selector: KeyframeSelector = field(default_factory=KeyframeSelector)
    confirmed: list[int] = field(default_factory=list)
    glances: list[Glance] = field(default_factory=list)
    unverified: deque[tuple[Candidate, int]] = field(default_factory=lambda: deque(maxlen=MOST_RETRIED))
    """The frames since the last break in the poses, while those are unverified. Each has the id of its keyframe, or 0."""
    refused: bool = False
    """Whether a frame was left out because its pose was unverified."""


class Fuser:
    """The fusion job. All that a step has found is stored in one commit when it closes."""

    def __init__(self, snapshots: Snapshots, settings: Settings, places: Places, lack_of_space: Callable[[int], str]) -> None:
        """`lack_of_space` says why so many more bytes of images should not be stored, if they should not."""
        self._snapshots, self._settings, self._lack_of_space = snapshots, settings, lack_of_space
        self._closed = snapshots.get(latest) if (latest := snapshots.latest()) else None
        self._keyframes = KeyframeDatabase(snapshots, settings.max_range)
        self._graph = PoseGraph(GraphTables(snapshots.database), self._keyframes.header, snapshots.stored(0, self._at))
        self._clock, self._privacy = Clock(snapshots, self._warn), Privacy(ZoneTable(snapshots.database), places)
        self._localizer, self._redundancy, self._datum = self._resume()
        self._localizer.strict = bool(self._privacy)
        self._detectors: dict[str, MotionDetector] = {}
        self._step: _OpenStep | None = None
        self._warnings: list[str] = []
        self._logged: tuple[str, ...] = ()

    def observe(self, frame: Frame, live: bool = False) -> list[Snapshot]:
        """Returns the steps that the frame closed. One that is not `live` is skipped if the store has it already."""
        return [snapshot for timed in self._clock.add(usable(frame), live) for snapshot in self._fuse(timed)]

    def close(self, ends_recording: bool = False) -> list[Snapshot]:
        """Closes the open step. That gives two snapshots if the clock stepped at its last frame."""
        closed = [snapshot for timed in self._clock.flush(self._step is not None) for snapshot in self._fuse(timed)]
        if ends_recording:
            self._clock.restart()
        return closed + self._close_step()

    @property
    def _at(self) -> int:
        return self._closed.id if self._closed else 0

    @property
    def _world_from_map(self) -> Pose:
        """For the robot's own map frame. The localiser knows only the datum's."""
        return self._localizer.anchor.world_from_map @ self._datum.local_from_map

    def _resume(self) -> tuple[Localizer, Redundancy, Datum]:
        def parts(state: dict[str, Any]) -> tuple[Localizer, Redundancy, Datum]:
            localizer = Localizer(self._keyframes, self._graph, state, self._settings.fixed, self._warn)
            return localizer, Redundancy(self._keyframes, state), Datum(state["datum"])

        with skipping_damage("fusion's last state"):
            return parts(stored_state(self._snapshots))
        return parts(rebuilt_state(self._snapshots))

    def _fuse(self, timed: Timed) -> list[Snapshot]:
        frame, detector, closed = timed.frame, self._detectors.get(timed.frame.camera), []
        if detector and frame.stamp <= detector.latest.stamp:
            return []
        tilted = self._datum.follow(frame, is_empty=not self._keyframes.last)
        frame = self._datum.local(frame)
        if self._closed and frame.stamp <= self._closed.stamp:
            self._recall(self._blanked(frame, self._localizer.expected(frame)), detector)
            return []
        if (step := self._step) and (step.offset != timed.offset or 0 < self._settings.period * SECOND <= frame.stamp - step.first.stamp):
            closed += self._close_step()
        opens_step, self._step = self._step is None, self._step or _OpenStep(frame, frame, timed.offset)
        self._warn(tilted)
        if opens_step and timed.offset not in (0, self._snapshots.clock_offset()):
            self._warn(STEPPED_BACK.format(timed.offset / SECOND))
        continues = detector is not None and detector.continues(frame)
        if self._localizer.anchor.jump_at(frame) is not None:
            self._take_all()
            # Only the next view can show which side of the jump was right, so it must not pass for one that was already seen.
            self._step.selector = KeyframeSelector()
        elif detector and not continues and not detector.used:
            self._consider(detector.take(), eager=detector.lingered)
        if self._localizer.follow(frame, opens_step):
            self._step.unverified.clear()
        self._pin_zones()
        self._step.last = max(frame, self._step.last, key=lambda one: one.stamp)
        frame = self._blanked(frame, self._localizer.expected(frame))
        if not (detector and continues):
            self._detectors[frame.camera] = MotionDetector(frame, self._settings.settle)
        elif detector.add(frame) and self._settings.period:
            closed += self._close_step()
        return closed

    def _close_step(self) -> list[Snapshot]:
        if (step := self._step) is None:
            return []
        self._take_all()
        if self._localizer.strained:
            self._optimize()
        self._pin_zones()
        tracking, keyframes = self._localizer.tracking, self._keyframes
        self._warn(LOST if tracking.state is TrackingState.LOST else WITHHELD if step.refused and not tracking.verified else "")
        self._warn(self._lack_of_space(0))
        listed = tuple(sorted({*step.confirmed, *keyframes.new} - keyframes.withdrawn))
        poses = inverse(self._datum.local_from_map) @ self._localizer.in_map(step.last), inverse(self._world_from_map)
        snapshot = Snapshot(self._at + 1, step.first.stamp, step.last.stamp, *poses, listed, tuple(self._warnings))
        self._store(snapshot, step)
        keyframes.saved()
        self._graph.saved()
        self._closed, self._step, self._warnings, self._logged = snapshot, None, [], snapshot.warnings
        return [snapshot]

    def _store(self, snapshot: Snapshot, step: _OpenStep) -> None:
        snapshots, keyframes = self._snapshots, self._keyframes
        state = pack_state(self._localizer.stored() | self._redundancy.stored() | {"datum": self._datum.local_from_map})
        with snapshots.database.transaction():
            snapshots.add(snapshot, list(keyframes.new.values()), fingerprint(step.first), state, step.glances)
            snapshots.set_clock_offset(snapshot.id, step.offset)
            snapshots.withdraw(keyframes.withdrawn, snapshot.id)
            snapshots.move({one: key.world_from_camera for one, key in keyframes.moved.items()}, snapshot.id)
            self._graph.save(snapshot.id)
            if self._privacy and keyframes.moved:
                # Under drift, the zones were blanked in the wrong place.
                moved = [*keyframes.moved, *keyframes.new]
                blank_keyframes(snapshots, moved, lambda frame, key: self._blanked(frame, key.world_from_camera))
                keyframes.clear()

    def _recall(self, frame: Frame, detector: MotionDetector | None) -> None:
        """Gives the motion detector a frame that is stored already, so that it sees the same whether or not there was a restart."""
        if detector and detector.continues(frame):
            detector.add(frame)
        else:
            detector = self._detectors[frame.camera] = MotionDetector(frame, self._settings.settle)
        detector.used = True

    def _warn(self, text: str) -> None:
        """A trouble that lasts is in every snapshot, and in the log once."""
        if text and text not in self._warnings:
            self._warnings.append(text)
            if text not in self._logged:
                log.warning(text)

    def _blanked(self, frame: Frame, world_from_camera: Pose) -> Frame:
        """Without the ignored zones, as a camera at this pose sees them."""
        if self._localizer.is_unplaced(frame):
            return frame
        return self._privacy.blanked(frame, world_from_camera, self._world_from_map)

    def _pin_zones(self) -> None:
        if self._localizer.tracking.verified:
            self._privacy.pin(self._world_from_map)

    def _take_all(self) -> None:
        for detector in sorted(self._detectors.values(), key=lambda one: (one.latest.stamp, one.latest.camera)):
            if not detector.used:
                self._consider(detector.take(), eager=True)

    def _consider(self, candidate: Candidate, eager: bool) -> None:
        """Places a frame and lists it in the open step, if it shows enough that the step has not seen."""
        assert self._step
        step, frame, localizer = self._step, candidate.frame, self._localizer
        view = View(frame, localizer.expected(frame), self._settings.max_range)
        is_bare = len(view.sample) < FEWEST_POINTS
        # A view of nothing but ignored zones is empty by the user's wish.
        if is_bare and self._privacy:
            return
        if blind := blindness(frame, self._settings.max_range) or ("almost without depth" if is_bare else ""):
            self._warn(f'A view from "{frame.camera}" is {blind}, so no change is claimed there.')
            return
        if not localizer.is_unplaced(frame) and not step.selector.admits(view, frame.camera, eager):
            return
        placement = localizer.place(frame, view, self._at)
        new = self._list(candidate, placement)
        localizer.record(frame, placement, new)
        if placement.relocalized:
            self._optimize()
        if placement.relocalized or placement.recovered:
            self._retry(placement.view.at(localizer.expected(frame)), frame.camera, placement.relocalized)
        elif localizer.tracking.verified:
            step.unverified.clear()
        else:
            step.refused |= placement.alignment is None and localizer.strict
            step.unverified.append((candidate, new.id if new else 0))

    def _optimize(self) -> None:
        assert self._step
        if self._localizer.optimize(self._at):
            # They have no keyframe to move with, and only date sightings.
            self._step.glances.clear()

    def _retry(self, found: View, camera: str, misplaced: bool) -> None:
        """Places again the step's frames that were refused or misplaced, now that one view has been found."""
        assert self._step
        standing = {key.id for key in self._keyframes.unsaved}
        candidates = [
            candidate for candidate, keyframe in self._step.unverified if not keyframe or (misplaced and keyframe not in standing)
        ]
        self._step.unverified.clear()
        self._step.selector = KeyframeSelector()
        self._step.selector.admits(found, camera, eager=True)
        for candidate in candidates:
            self._consider(candidate, eager=True)

    def _list(self, candidate: Candidate, placement: Placement) -> Keyframe | None:
        """Lists a view as a keyframe that it confirms, as a glance, or as a new keyframe, which is returned."""
        assert self._step
        if placement.alignment is None:
            return None
        view, found = placement.view, Comparison(differs=placement.alignment == "relearned")
        if placement.alignment == "aligned":
            found = self._redundancy.compare(view, self._at, candidate.moving is None, candidate.busy)
        if found.postponed:
            self._warn(f'Something keeps moving before "{candidate.frame.camera}". That spot is judged again within five minutes.')
        if found.same:
            self._step.confirmed.append(found.same.id)
        elif found.explained:
            shown = View(self._blanked(candidate.frame, view.pose), view.pose, self._settings.max_range) if self._privacy else view
            self._step.glances.append(Glance(view.pose, view.intrinsics, shown.depth).coarser(4))
        elif trouble := self._lack_of_space(sum(len(one.color) + len(one.depth) for one in self._keyframes.new.values())):
            self._warn(trouble)
        else:
            self._redundancy.note(view.stamp, found)
            return self._keep(candidate, placement, found.differs)
        return None

    def _keep(self, candidate: Candidate, placement: Placement, differs: bool) -> Keyframe:
        assert placement.alignment
        # The expected pose put the ignored zones a little off.
        view, frame = placement.view, self._blanked(candidate.frame, placement.view.pose)
        identity, snapshot = self._keyframes.last + 1, self._at + 1
        fit = frame.map_from_camera, view.pose, placement.alignment, placement.quality
        shape = frame.depth.shape[0], frame.depth.shape[1]
        keyframe = Keyframe(identity, frame.camera, frame.stamp, frame.intrinsics, shape, *fit, differs, snapshot, snapshot)
        # A keyframe is also evidence for the free space between the camera and the surfaces.
        points = np.vstack([transform(view.pose, view.sample), view.pose[:3, 3]])
        images, moving = (
            (pack_color(frame.color), pack_depth(frame.depth)),
            b"" if candidate.moving is None else pack_mask(candidate.moving),
        )
        self._keyframes.new[identity] = NewKeyframe(keyframe, *images, points.min(axis=0), points.max(axis=0), moving)
        return keyframe
