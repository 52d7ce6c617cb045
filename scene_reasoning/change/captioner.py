"""The grounded captioner: updates the object memory with one snapshot, and says what changed."""

import json
from collections.abc import Sequence

from scene_reasoning.change.evidence import Witnesses
from scene_reasoning.change.ledger import Ledger
from scene_reasoning.change.narrator import Narrator
from scene_reasoning.change.observer import Observer
from scene_reasoning.change.reconcile import nudged, reconcile
from scene_reasoning.change.tracks import Event, Track
from scene_reasoning.config import Settings
from scene_reasoning.fusion.gallery import Gallery
from scene_reasoning.perception.floor import find_floor
from scene_reasoning.perception.instances import Instance
from scene_reasoning.perception.perceiver import Perceiver
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.records import SceneObject, Snapshot
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.snapshots import Snapshots


class Captioner:
    """The store is its only memory, so a restart changes nothing."""

    def __init__(self, snapshots: Snapshots, findings: Findings, settings: Settings, places: Places) -> None:
        self._snapshots, self._findings, self._places = snapshots, findings, places
        self._gallery = Gallery(snapshots, settings.max_range, lambda keyframe: findings.passers(keyframe, findings.processed() or 0))
        self._witnesses, self._perceiver = Witnesses(self._gallery), Perceiver(settings, self._gallery.view)
        self._observer = Observer(self._witnesses, self._perceiver)
        self._bodies = {identity: Instance.unpack(data) for identity, data in findings.bodies(findings.processed() or 0).items()}

    def process(self, snapshot: Snapshot) -> None:
        """Stores all that the next snapshot reveals, in one commit."""
        at = snapshot.id - 1
        keys = [key for key in map(self._gallery.header, snapshot.keyframes) if key.alignment != "failed"]
        new, confirmed = [key for key in keys if key.snapshot > at], [key for key in keys if key.snapshot <= at]
        floor = find_floor((self._gallery.view(key.id) for key in new), self._findings.floor(at), self._perceiver)
        tracks = [Track(record, self._bodies[record.id]) for record in self._findings.objects(at)]
        found = self._observer.observe(at, new, confirmed, tracks, floor)
        events, quiet = reconcile(found.left, found.came, tracks, self._perceiver)

        ledger = Ledger(self._findings, self._perceiver, self._gallery, snapshot, tracks, floor)
        for track, body in found.improved.items():
            if body is not track.body:
                ledger.put(body, track.record, seen=True)
        for sighting in quiet:
            ledger.put(sighting.body, None, seen=True)
        before = ledger.present()
        ends = [ledger.apply(event) for event in events]
        # A thing's place is told by what was, or is, around it. Furniture that is first seen now was probably there before.
        before, after = before + [old for old, _ in ends if old and all(old.id != one.id for one in before)], ledger.present()

        zones = json.dumps({name: zone.model_dump() for name, zone in self._places.zones.items()})
        results = ledger.results(zones, found)
        narrator, first = Narrator(self._snapshots, self._witnesses, self._places, snapshot, floor), self._findings.last_ids()[1] + 1
        for event, (old, now) in zip(events, ends, strict=True):
            if self._is_told(event, [one for one in (old, now) if one]):
                told = (old, narrator.end(old, before)) if old else None, (now, narrator.end(now, after)) if now else None
                supersedes = self._findings.first_add(event.new.track.record.id) if event.new and event.new.track else None
                results.changes.append(narrator.tell(first + len(results.changes), event, *told, supersedes))
        self._findings.add(results)
        if results.passers:
            self._witnesses.forget()
        # As they were stored, which is all that a restart would know of them.
        for identity, version in results.objects.items():
            if version:
                self._bodies[identity] = Instance.unpack(version[1])
            else:
                del self._bodies[identity]

    def _is_told(self, event: Event, things: Sequence[SceneObject]) -> bool:
        if event.type == "move" and event.old and event.new and nudged(event.old.body, event.new.body):
            return False
        is_a = self._perceiver.namer.vocabulary.is_a
        return not all(any(is_a(thing.label, muted) for muted in self._places.mute) for thing in things)
