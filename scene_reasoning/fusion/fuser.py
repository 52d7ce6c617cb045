"""Frames in, snapshots out: chooses keyframes, places them in the world and closes time steps."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.fusion.compare import RECOLORED, SAME, THROUGH, Comparison, patches
from scene_reasoning.fusion.epochs import Epoch
from scene_reasoning.fusion.gallery import Gallery, best_covering
from scene_reasoning.fusion.intake import is_dark, usable
from scene_reasoning.fusion.locator import Locator
from scene_reasoning.fusion.novelty import Coverage
from scene_reasoning.fusion.placing import Fit
from scene_reasoning.fusion.stillness import Stop
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.scene.geometry import inverse, transform
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.records import Snapshot
from scene_reasoning.scene.view import View
from scene_reasoning.store.images import pack_color, pack_depth
from scene_reasoning.store.snapshots import NewKeyframe, Snapshots, fingerprint

log = logging.getLogger(__name__)

CONFIRMING_OVERLAP = 0.9
FEWEST_POINTS = 20


@dataclass
class _OpenStep:
    first: Frame
    last: Frame
    coverage: Coverage = field(default_factory=Coverage)
    confirmed: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Fuser:
    def __init__(self, snapshots: Snapshots, settings: Settings, places: Places) -> None:
        self._snapshots, self._settings, self._places = snapshots, settings, places
        self._gallery = Gallery(snapshots, settings.max_range)
        self._closed = snapshots.get(latest) if (latest := snapshots.latest()) else None
        self._epoch = Epoch.unpack(state) if (state := snapshots.epoch()) else Epoch()
        self._locator = Locator(self._gallery, self._epoch)
        self._stops: dict[str, Stop] = {}
        self._step: _OpenStep | None = None
        self._resumed = self._closed.stamp if self._closed else -1

    @property
    def _at(self) -> int:
        return self._closed.id if self._closed else 0

    def holds(self, stamp: int) -> bool:
        """Whether the history already reaches this time."""
        return self._closed is not None and stamp <= self._closed.stamp

    def observe(self, frame: Frame) -> list[Snapshot]:
        frame, stop = usable(frame), self._stops.get(frame.camera)
        if stop and frame.stamp <= stop.latest.stamp:
            return []
        if self.holds(frame.stamp):
            if frame.stamp <= self._resumed:
                self._recall(self._places.blanked(frame), stop)
            return []
        closed = []
        if self._step and 0 < self._settings.period * SECOND <= frame.stamp - self._step.first.stamp:
            closed.append(self.close())
        self._step = self._step or _OpenStep(frame, frame)
        if self._epoch.jumps_at(frame):
            self._take_all()
            self._warn("The map frame jumped.")
        self._epoch.follow(frame)
        self._step.last = max(frame, self._step.last, key=lambda one: one.stamp)
        frame = self._places.blanked(frame)
        if not (stop and stop.continues(frame)):
            if stop and not stop.used:
                self._take(stop, parting=False)
            self._stops[frame.camera] = Stop(frame, self._settings.settle)
        elif stop.add(frame) and self._settings.period:
            closed.append(self.close())
        return [snapshot for snapshot in closed if snapshot]

    def close(self) -> Snapshot | None:
        if (step := self._step) is None:
            return None
        self._take_all()
        new = list(self._gallery.unsaved.values())
        listed = tuple(sorted({*step.confirmed, *(one.keyframe.id for one in new)}))
        poses = step.last.map_from_camera, inverse(self._epoch.world_from_map)
        snapshot = Snapshot(self._at + 1, step.first.stamp, step.last.stamp, *poses, listed, tuple(step.warnings))
        self._snapshots.add(snapshot, new, fingerprint(step.first), self._epoch.pack())
        self._gallery.unsaved.clear()
        self._closed, self._step = snapshot, None
        return snapshot

    def _recall(self, frame: Frame, stop: Stop | None) -> None:
        """Watches a frame that an earlier run stored, so that motion across the restart is seen as it would have been."""
        if stop and stop.continues(frame):
            stop.add(frame)
        else:
            stop = self._stops[frame.camera] = Stop(frame, self._settings.settle)
        stop.used = True

    def _warn(self, text: str) -> None:
        if self._step and text not in self._step.warnings:
            self._step.warnings.append(text)
            log.warning(text)

    def _take_all(self) -> None:
        for stop in sorted(self._stops.values(), key=lambda stop: (stop.latest.stamp, stop.latest.camera)):
            if not stop.used:
                self._take(stop, parting=True)

    def _take(self, stop: Stop, parting: bool) -> None:
        """Lists the stop's frame in the open step, if it shows enough that the step has not seen."""
        assert self._step
        frame = stop.take()
        view = View(frame, self._epoch.world_from_map @ frame.map_from_camera, self._settings.max_range)
        if len(view.sample) < FEWEST_POINTS:
            return
        if is_dark(view):
            self._warn(f'A view from "{frame.camera}" is too dark, so no change is claimed there.')
            return
        if not self._step.coverage.admits(view, frame.camera, eager=parting or stop.lingered):
            return
        fit, jumped = self._locator.place(view, frame.map_from_camera, self._at)
        view.pose = fit.pose
        if jumped:
            self._warn("The map frame jumped.")
        if fit.alignment == "failed":
            self._warn(f'A view from "{frame.camera}" could not be aligned to the map, so no change is claimed there.')
        same, differs = self._recognise(view) if fit.alignment == "aligned" else (None, False)
        if same:
            self._step.confirmed.append(same.id)
        else:
            self._keep(frame, view, fit, differs)

    def _recognise(self, view: View) -> tuple[Keyframe | None, bool]:
        """The stored keyframe that this view repeats, if any, and whether the view shows a difference from the past."""
        points = transform(view.pose, view.sample)
        stored = self._gallery.around(points, self._at)
        nearest = best_covering(points, view.pose, stored, most=1)
        if not nearest:
            return None, False
        pair = Comparison(view, self._gallery.view(nearest[0].id))
        sides = [pair, pair.back]
        if any(patches(side.view, np.isin(side.verdicts, (RECOLORED, THROUGH))).any() for side in sides):
            return None, True
        # If another view has seen a difference since, even a return to the old state is news.
        unsaved = [replace(one.keyframe, snapshot=self._at + 1) for one in self._gallery.unsaved.values()]
        newer = [key for key in stored + unsaved if key.differs and key.id != nearest[0].id and key.snapshot > nearest[0].seen]
        if best_covering(points, view.pose, newer, most=1):
            return None, False
        repeats = all((side.verdicts[side.view.solid] == SAME).mean() >= CONFIRMING_OVERLAP for side in sides)
        return (nearest[0] if repeats else None), False

    def _keep(self, frame: Frame, view: View, fit: Fit, differs: bool) -> None:
        identity = max(self._gallery.unsaved, default=self._snapshots.latest_keyframe()) + 1
        poses, shape = (frame.map_from_camera, fit.pose), (frame.depth.shape[0], frame.depth.shape[1])
        snapshot = self._at + 1
        keyframe = Keyframe(
            identity, frame.camera, frame.stamp, frame.intrinsics, shape, *poses, fit.alignment, fit.agreement, differs, snapshot, snapshot
        )
        # A keyframe also speaks for the free space between the camera and the surfaces.
        points = np.vstack([transform(fit.pose, view.sample), fit.pose[:3, 3]])
        # The reported pose put the ignored zones a little off.
        frame = self._places.blanked(replace(frame, map_from_camera=inverse(self._epoch.world_from_map) @ fit.pose))
        images = pack_color(frame.color), pack_depth(frame.depth)
        self._gallery.unsaved[identity] = NewKeyframe(keyframe, *images, points.min(axis=0), points.max(axis=0))
