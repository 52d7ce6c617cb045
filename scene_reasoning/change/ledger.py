"""The new versions of objects that one snapshot makes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.change.events import Event, Sighting, Track, Update
from scene_reasoning.geometry.covisibility import in_sight
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.records import SceneObject, Snapshot
from scene_reasoning.scene.relations import support_of
from scene_reasoning.store.findings import Findings, Results
from scene_reasoning.store.images import pack_mask
from scene_reasoning.store.keyframe_cache import KeyframeCache


class Ledger:
    """Gives ids, and collects the records that a snapshot adds to the store."""

    def __init__(
        self,
        findings: Findings,
        perceiver: Perceiver,
        cache: KeyframeCache,
        snapshot: Snapshot,
        tracks: Sequence[Track],
        floor: float | None,
    ) -> None:
        self._perceiver, self._cache, self._snapshot, self._tracks = perceiver, cache, snapshot, tracks
        self._names, self._last_id = dict(findings.names(snapshot.id)), findings.last_ids()[0]
        self._floor = floor
        self._seen: set[int] = set()
        self._doubted: set[int] = set()
        self._inherited: dict[int, str] = {}
        self.versions: dict[int, tuple[SceneObject, Instance] | None] = {}

    def put(self, body: Instance, known: SceneObject | None, seen: bool) -> SceneObject:
        self._last_id += known is None
        thing = self._perceiver.describe(known.id if known else self._last_id, body, self._floor)
        now = self._snapshot.stamp
        if thing.id in self._names:
            thing = replace(thing, label=self._names[thing.id], confidence=1.0)
        thing = replace(thing, first_seen=known.first_seen if known else now, last_seen=now)
        self.versions[thing.id] = thing, body
        self._seen |= {thing.id} if seen else set()
        return thing

    def apply(self, event: Event) -> tuple[SceneObject | None, SceneObject | None]:
        """Records an event. Returns the object at each of its ends."""
        old = new = None
        if event.old:
            old = event.old.track.record if event.old.track else self._discover(event.old)
            self.versions[old.id] = replace(old, state="gone"), event.old.body
        if event.new and event.type == "move" and event.old and old:
            if twin := event.new.track:
                self.versions[twin.record.id] = None
                if name := self._names.get(twin.record.id):
                    self._names[old.id] = self._inherited[old.id] = name
            new = self.put(event.new.body.knowing(event.old.body), old, seen=True)
        elif event.new and event.returning:
            new = self.put(event.new.body.knowing(event.returning.body), event.returning.record, seen=True)
        elif event.new:
            new = self.put(event.new.body, None, seen=True)
        return old, new

    def _discover(self, sighting: Sighting) -> SceneObject:
        """An object that is first noticed by its absence."""
        stamps = [self._cache.header(one.keyframe).stamp for one in sighting.body.detections]
        return replace(self.put(sighting.body, None, seen=False), first_seen=min(stamps), last_seen=max(stamps))

    def settle(self, found: Update, new: Sequence[Keyframe], glances: Sequence[Glance]) -> None:
        """Records what follows from fusion's findings alone, after the events. None of it is a change that can be told."""
        if not new and not glances:
            return
        decided = {*self.versions, *(track.record.id for track in found.seen)}
        undecided = [track for track in self._tracks if track.record.state != "gone" and track.record.id not in decided]
        centres = np.array([track.record.position for track in undecided]).reshape(-1, 3)

        def before(glance: Glance) -> list[Track]:
            return [undecided[index] for index in np.flatnonzero(np.isfinite(glance.gaps(centres, 1, 0)) | glance.blind(centres))]

        for key in (key for key in new if in_sight(centres, key).any()):
            view = self._cache.view(key.id)
            for track in before(glance := Glance(view.pose, view.intrinsics, view.depth)):
                # A place that is learnt anew cannot be compared with its past, but what it shows empty holds nothing.
                if key.alignment == "relearned" and (glance.gaps(track.body.points, 0.05, 0.03) > 1).mean() > 0.5:
                    self.versions[track.record.id] = replace(track.record, state="gone"), track.body
                elif glance.blind(track.body.points).mean() > 0.7 and self._is_near(track, view.pose):
                    self._doubted.add(track.record.id)
        for glance in glances:
            for track in before(glance):
                shown = (np.abs(glance.gaps(track.body.points, 0.02, 0.02)) < 1).mean() > 0.25
                if shown and track.record.state == "present" and track not in found.doubted and track.record.id not in self.versions:
                    self._seen.add(track.record.id)

    def _is_near(self, track: Track, world_from_camera: Pose) -> bool:
        """Whether a camera is as near as one that measured the thing, so that range does not explain a lack of depth."""
        cameras = [world_from_camera, *(self._cache.header(one.keyframe).world_from_camera for one in track.body.detections)]
        now, *then = (math.dist(camera[:3, 3], track.record.position) for camera in cameras)
        return now < 1.2 * max(then)

    def rest(self, near: Sequence[Track]) -> None:
        """Gives a new version to each of the new objects, and of those near them, whose support has changed."""
        if not self.versions:
            return
        present, latest = self.present(), {track.record.id: (track.record, track.body) for track in near} | self.versions
        for thing, body in filter(None, latest.values()):
            support = support_of(thing, present, self._floor)
            if thing.state != "gone" and thing.support != (base := support.base.id if support else None):
                self.versions[thing.id] = replace(thing, support=base), body

    def present(self) -> list[SceneObject]:
        latest = {track.record.id: track.record for track in self._tracks} | {one: new and new[0] for one, new in self.versions.items()}
        return [thing for thing in latest.values() if thing and thing.state != "gone"]

    def results(self, zones: str, found: Update) -> Results:
        results = Results(self._snapshot.id, self._floor, zones, names=self._inherited)
        results.objects = {identity: version and (version[0], version[1].pack()) for identity, version in self.versions.items()}
        results.seen = sorted(self._seen | {track.record.id for track in found.seen})
        results.doubted = sorted((self._doubted - self._seen) | {track.record.id for track in found.doubted})
        results.passers = {keyframe: pack_mask(mask) for keyframe, mask in found.people.items()}
        return results
