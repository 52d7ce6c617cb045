"""The new versions of objects that one snapshot makes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from scene_reasoning.change.observer import Observations
from scene_reasoning.change.tracks import Event, Sighting, Track
from scene_reasoning.fusion.gallery import Gallery
from scene_reasoning.perception.instances import Instance
from scene_reasoning.perception.perceiver import Perceiver
from scene_reasoning.scene.keyframe import Glance, Keyframe
from scene_reasoning.scene.records import SceneObject, Snapshot
from scene_reasoning.store.findings import Findings, Results
from scene_reasoning.store.images import pack_mask


def misplaced(tracks: Sequence[Track], withdrawn: Collection[int]) -> list[Track]:
    """The objects that are known only from withdrawn keyframes."""
    return [track for track in tracks if all(look.keyframe in withdrawn for look in track.body.looks)] if withdrawn else []


class Ledger:
    def __init__(
        self, findings: Findings, perceiver: Perceiver, gallery: Gallery, snapshot: Snapshot, tracks: Sequence[Track], floor: float | None
    ) -> None:
        self._perceiver, self._gallery, self._snapshot, self._tracks = perceiver, gallery, snapshot, tracks
        self._names, self._last_id = dict(findings.names(snapshot.id)), findings.last_ids()[0]
        self._floor = floor
        self._seen: set[int] = set()
        self._inherited: dict[int, str] = {}
        self.versions: dict[int, tuple[SceneObject, Instance] | None] = {}

    def put(self, body: Instance, known: SceneObject | None, seen: bool) -> SceneObject:
        self._last_id += known is None
        thing = self._perceiver.describe(known.id if known else self._last_id, body, self._floor)
        now = self._snapshot.stamp
        thing = replace(thing, label=self._names.get(thing.id, thing.label), first_seen=known.first_seen if known else now, last_seen=now)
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
        stamps = [self._gallery.header(look.keyframe).stamp for look in sighting.body.looks]
        return replace(self.put(sighting.body, None, seen=False), first_seen=min(stamps), last_seen=max(stamps))

    def settle(self, found: Observations, forgotten: Sequence[Track], new: Sequence[Keyframe], glances: Sequence[Glance]) -> None:
        """Records what follows from fusion's findings alone, after the events. None of it is a change that can be told."""
        self.versions |= dict.fromkeys(track.record.id for track in forgotten)
        views = [self._gallery.view(key.id) for key in new if key.alignment == "relearned"]
        if not views and not glances:
            return
        seen, doubted = set(found.seen), set(found.doubted)
        others = [one for one in self._tracks if one.record.state != "gone" and one.record.id not in self.versions and one not in seen]
        # A place that is learnt anew cannot be compared with its past, but what it shows empty holds nothing.
        for view in views:
            for track in others:
                if (Glance(view.pose, view.intrinsics, view.depth).gaps(track.body.points, 0.05, 0.03) > 1).mean() > 0.5:
                    self.versions[track.record.id] = replace(track.record, state="gone"), track.body
        others = [one for one in others if one.record.state == "present" and one.record.id not in self.versions and one not in doubted]
        centres = np.array([track.record.position for track in others]).reshape(-1, 3)
        for glance in glances:
            for track in (others[index] for index in np.flatnonzero(np.isfinite(glance.gaps(centres, 1, 0)))):
                if (np.abs(glance.gaps(track.body.points, 0.02, 0.02)) < 1).mean() > 0.25:
                    self._seen.add(track.record.id)

    def present(self) -> list[SceneObject]:
        latest = {track.record.id: track.record for track in self._tracks} | {one: new and new[0] for one, new in self.versions.items()}
        return [thing for thing in latest.values() if thing and thing.state != "gone"]

    def results(self, zones: str, found: Observations) -> Results:
        results = Results(self._snapshot.id, self._floor, zones, names=self._inherited)
        results.objects = {identity: version and (version[0], version[1].pack()) for identity, version in self.versions.items()}
        results.seen = sorted(self._seen | {track.record.id for track in found.seen})
        results.doubted = [track.record.id for track in found.doubted]
        results.passers = {keyframe: pack_mask(mask) for keyframe, mask in found.people.items()}
        return results
