"""Updates the object map with one snapshot, and has the chosen captioner say what changed."""

import json
from collections.abc import Sequence
from dataclasses import replace

from scene_reasoning.change.captioner import ChangeCaptioner, GroundedCaptioner, Observed, Recorded
from scene_reasoning.change.dependencies import stored_bodies
from scene_reasoning.change.events import LIKELY, POSSIBLE, Update
from scene_reasoning.change.ledger import Ledger
from scene_reasoning.change.narrator import Narrator
from scene_reasoning.change.reposing import Reposed
from scene_reasoning.change.tracker import Tracker
from scene_reasoning.config import Settings
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.links import Links
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.structure import find_floor
from scene_reasoning.perception.models import Models
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.records import Change, Snapshot
from scene_reasoning.store.findings import Findings, Results
from scene_reasoning.store.keyframe_cache import KeyframeCache
from scene_reasoning.store.snapshots import Snapshots

LOST = "The {} with id {} is no longer listed: what it looked like was pruned or is damaged."
SOMEONE = "Someone was in view. What they hid is judged at the next look."


class SnapshotProcessor:
    """The store is its only memory, so a restart changes nothing."""

    def __init__(
        self,
        snapshots: Snapshots,
        findings: Findings,
        settings: Settings,
        places: Places,
        models: Models,
        captioner: ChangeCaptioner | None = None,
    ) -> None:
        """A `captioner` takes the place of the one that the settings name."""
        self._snapshots, self._findings, self._places = snapshots, findings, places
        self._cache = KeyframeCache(snapshots, settings.max_range, lambda keyframe: findings.passers(keyframe, findings.processed() or 0))
        self._links, self._perceiver = Links(self._cache), Perceiver(settings, models, self._cache.view)
        self._tracker, self._captioner = Tracker(self._links, self._perceiver), captioner or _captioner(settings, self._links)
        self._bodies = stored_bodies(findings, findings.processed() or 0)

    def process(self, snapshot: Snapshot) -> None:
        """Stores all that the next snapshot reveals, in one commit."""
        at = snapshot.id - 1
        if self._cache.advance(snapshot.id):
            self._links.forget()
        keys = [key for key in map(self._cache.header, snapshot.keyframes) if key.alignment != "failed"]
        new, confirmed = [key for key in keys if key.snapshot > at], [key for key in keys if key.snapshot <= at]
        floor = find_floor((self._cache.view(key.id) for key in new), self._findings.floor(at), self._perceiver.looks_like_floor)
        corrected = self._snapshots.moves(at, snapshot.id), set(self._snapshots.withdrawn(at, snapshot.id))
        known = Reposed(self._findings.objects(at), self._bodies, *corrected)
        tracks = known.tracks

        update = self._tracker.update(at, new, confirmed, tracks, floor)
        ledger = Ledger(self._findings, self._perceiver, self._cache, snapshot, tracks, floor)
        observed = self._record(update, ledger, snapshot, new)
        self._cache.conceal(update.people)
        narrator = Narrator(self._snapshots, self._links, self._perceiver, self._places, snapshot, floor)
        told = [one for one in self._captioner.describe(observed, narrator) if not self._is_muted(one[0])]

        results = ledger.results(json.dumps({name: zone.model_dump() for name, zone in self._places.zones.items()}), update)
        results.objects = known.versions() | results.objects
        first = self._findings.last_ids()[1] + 1
        results.changes = [(replace(change, id=first + index), *pictures) for index, (change, *pictures) in enumerate(told)]  # type: ignore[misc]
        results.warnings = [*_warnings(observed, narrator), *(LOST.format(one.label, one.id) for one in known.lost)]
        self._commit(results)

    def _record(self, update: Update, ledger: Ledger, snapshot: Snapshot, new: Sequence[Keyframe]) -> Observed:
        for track, body in update.improved.items():
            if body is not track.body:
                ledger.put(body, track.record, seen=True)
        for body in update.listed:
            ledger.put(body, None, seen=True)
        before, events = ledger.present(), []
        for event in update.events:
            twin = event.new.track if event.new else None
            events.append(Recorded(event, *ledger.apply(event), self._findings.first_add(twin.record.id) if twin else None))
        ledger.settle(update, new, self._snapshots.glances(snapshot.id))
        ledger.rest([*update.seen, *update.doubted])
        # A thing's place is told by what was, or is, around it. Furniture that is first seen now was probably there before.
        before += [one.old for one in events if one.old and all(one.old.id != other.id for other in before)]
        return Observed(snapshot, new, update.people, events, before, ledger.present())

    def _commit(self, results: Results) -> None:
        self._findings.add(results)
        # As they were stored, which is all that a restart would know of them.
        for identity, version in results.objects.items():
            if version:
                self._bodies[identity] = Instance.unpack(version[1])
            else:
                self._bodies.pop(identity, None)

    def _is_muted(self, change: Change) -> bool:
        is_a = self._perceiver.classifier.vocabulary.is_a
        return all(any(is_a(label, muted) for muted in self._places.mute) for label in (change.label, change.old_label or change.label))


def _captioner(settings: Settings, links: Links) -> ChangeCaptioner:
    if settings.captioner == "grounded":
        return GroundedCaptioner()
    # It needs torch, which takes seconds to import.
    from scene_reasoning.change.network import NetworkCaptioner

    return NetworkCaptioner(links, settings)


def _warnings(observed: Observed, narrator: Narrator) -> list[str]:
    """What was not judged. Not judged is not unchanged."""
    unclear = [one.new or one.old for one in observed.events if POSSIBLE <= one.event.probability < LIKELY]
    ends = [narrator.end(thing, observed.after) for thing in unclear if thing]
    lines = [f"Something may have changed{end.at}, but the pictures do not show what." for end in ends]
    return [*[SOMEONE] * bool(observed.people), *dict.fromkeys(lines)]
