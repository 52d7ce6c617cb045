"""Updates the object memory with one snapshot, and has the chosen captioner say what changed."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scene_reasoning.change.dependencies import stored_bodies
from scene_reasoning.change.ledger import Ledger, misplaced
from scene_reasoning.change.narrator import Narrator
from scene_reasoning.change.presence import PresenceTest
from scene_reasoning.change.reconcile import nudged, reconcile
from scene_reasoning.change.reposing import Reposed
from scene_reasoning.change.tracker import Tracker
from scene_reasoning.change.tracks import Event, Track
from scene_reasoning.config import Settings
from scene_reasoning.objects.floor import find_floor
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.models import Models
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.records import Change, SceneObject, Snapshot
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import Snapshots


class SnapshotProcessor:
    """The store is its only memory, so a restart changes nothing."""

    def __init__(self, snapshots: Snapshots, findings: Findings, settings: Settings, places: Places, models: Models) -> None:
        self._snapshots, self._findings, self._places = snapshots, findings, places
        self._cache = KeyframeCache(snapshots, settings.max_range, lambda keyframe: findings.passers(keyframe, findings.processed() or 0))
        self._witnesses = PresenceTest(self._cache)
        self._network = None
        if settings.captioner == "network":
            # It needs torch, which takes seconds to import.
            from scene_reasoning.change.network import NetworkCaptioner

            self._network = NetworkCaptioner(self._witnesses, settings)
        self._perceiver = Perceiver(settings, models, self._cache.view)
        self._observer = Tracker(self._witnesses, self._perceiver)
        self._bodies = stored_bodies(findings, findings.processed() or 0)

    def process(self, snapshot: Snapshot) -> None:
        """Stores all that the next snapshot reveals, in one commit."""
        at = snapshot.id - 1
        if self._cache.advance(snapshot.id):
            self._witnesses.forget()
        keys = [key for key in map(self._cache.header, snapshot.keyframes) if key.alignment != "failed"]
        new, confirmed = [key for key in keys if key.snapshot > at], [key for key in keys if key.snapshot <= at]
        floor = find_floor((self._cache.view(key.id) for key in new), self._findings.floor(at), self._perceiver)
        known = Reposed(self._findings.objects(at), self._bodies, self._snapshots.moves(at, snapshot.id))
        tracks = [Track(record, body) for record, body in known.objects]
        if forgotten := misplaced(tracks, set(self._snapshots.withdrawn(at, snapshot.id))):
            tracks = [track for track in tracks if track not in forgotten]
        found = self._observer.observe(at, new, confirmed, tracks, floor)
        events, quiet = reconcile(found.left, found.came, tracks, self._perceiver)

        ledger = Ledger(self._findings, self._perceiver, self._cache, snapshot, tracks, floor)
        for track, body in found.improved.items():
            if body is not track.body:
                ledger.put(body, track.record, seen=True)
        for sighting in quiet:
            ledger.put(sighting.body, None, seen=True)
        before = ledger.present()
        ends = [ledger.apply(event) for event in events]
        ledger.settle(found, forgotten, new, self._snapshots.glances(snapshot.id))
        # A thing's place is told by what was, or is, around it. Furniture that is first seen now was probably there before.
        before, after = before + [old for old, _ in ends if old and all(old.id != one.id for one in before)], ledger.present()

        zones = json.dumps({name: zone.model_dump() for name, zone in self._places.zones.items()})
        results = ledger.results(zones, found)
        results.objects = known.versions() | results.objects
        self._cache.conceal(found.people)
        narrator, first = Narrator(self._snapshots, self._witnesses, self._places, snapshot, floor), self._findings.last_ids()[1] + 1
        if self._network:
            told = self._network.changes(snapshot, new, found.people, narrator, (before, after))
        else:
            told = self._grounded(events, ends, narrator, before, after)
        for change, then, now in told:
            if not self._is_muted(change):
                results.changes.append((replace(change, id=first + len(results.changes)), then, now))
        self._findings.add(results)
        # As they were stored, which is all that a restart would know of them.
        for identity, version in results.objects.items():
            if version:
                self._bodies[identity] = Instance.unpack(version[1])
            else:
                self._bodies.pop(identity, None)

    def _grounded(
        self,
        events: Sequence[Event],
        ends: Sequence[tuple[SceneObject | None, SceneObject | None]],
        narrator: Narrator,
        before: Sequence[SceneObject],
        after: Sequence[SceneObject],
    ) -> Iterator[tuple[Change, bytes, bytes]]:
        for event, (old, now) in zip(events, ends, strict=True):
            if not (event.type == "move" and event.old and event.new and nudged(event.old.body, event.new.body)):
                told = (old, narrator.end(old, before)) if old else None, (now, narrator.end(now, after)) if now else None
                supersedes = self._findings.first_add(event.new.track.record.id) if event.new and event.new.track else None
                yield narrator.tell(event, *told, supersedes)

    def _is_muted(self, change: Change) -> bool:
        is_a = self._perceiver.namer.vocabulary.is_a
        return all(any(is_a(label, muted) for muted in self._places.mute) for label in (change.label, change.old_label or change.label))
