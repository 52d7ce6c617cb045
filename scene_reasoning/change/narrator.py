"""Events become Change records: words, times, a confidence and pictures."""

import math
from collections.abc import Sequence

from scene_reasoning.change import pictures, sentences
from scene_reasoning.change.presence import PresenceTest
from scene_reasoning.change.tracks import Event, Sighting
from scene_reasoning.scene.places import Places, in_map
from scene_reasoning.scene.records import Change, SceneObject, Snapshot
from scene_reasoning.scene.relations import place_of
from scene_reasoning.store.images import pack_color
from scene_reasoning.store.snapshots import Snapshots


class Narrator:
    def __init__(self, snapshots: Snapshots, witnesses: PresenceTest, places: Places, snapshot: Snapshot, floor: float | None) -> None:
        self._snapshots, self._witnesses, self._places, self._snapshot, self._floor = snapshots, witnesses, places, snapshot, floor

    def end(self, thing: SceneObject, others: Sequence[SceneObject]) -> sentences.End:
        zone = in_map([thing], self._snapshot.map_from_world, self._places)[0].zone
        place = place_of(thing, [other for other in others if other.id != thing.id], self._floor)
        return sentences.End(thing.label, thing.color, " ".join(filter(None, (place, zone and sentences.within(zone)))) or None)

    def tell(
        self,
        event: Event,
        old: tuple[SceneObject, sentences.End] | None,
        new: tuple[SceneObject, sentences.End] | None,
        supersedes: int | None,
    ) -> tuple[Change, bytes, bytes]:
        """With its pictures. The change gets its id when it is stored."""
        was, now = old[0] if old else None, new[0] if new else None
        if old and new:
            thing, distance = new[0], math.dist(old[0].position, new[0].position)
            caption = sentences.moved(old[1], new[1], distance) if event.type == "move" else sentences.replaced(old[1], new[1])
        elif new:
            thing, caption = new[0], sentences.added(new[1], back=event.returning is not None)
        else:
            assert old
            thing, caption = old[0], sentences.removed(old[1])
        swapped = was if event.type == "replace" else None
        earliest, latest = self._times(event, was, now)
        change = Change(
            id=0,
            snapshot=self._snapshot.id,
            type=event.type,
            object=thing.id,
            label=thing.label,
            color=thing.color,
            source=was.position if was else None,
            target=now.position if now else None,
            caption=caption,
            confidence=_confidence(event),
            earliest=earliest,
            latest=latest,
            source_place=old[1].place if old else None,
            target_place=new[1].place if new else None,
            old_object=swapped.id if swapped else None,
            old_label=swapped.label if swapped else None,
            old_color=swapped.color if swapped else None,
            supersedes=supersedes,
        )
        return change, self._picture(event.old, event.new), self._picture(event.new, event.old)

    def _picture(self, this: Sighting | None, other: Sighting | None) -> bytes:
        if this is None:
            assert other
            return pack_color(pictures.without_it(other, self._witnesses))
        return pack_color(pictures.with_it(this, self._witnesses))

    def _times(self, event: Event, old: SceneObject | None, new: SceneObject | None) -> tuple[int, int]:
        """It happened after the old state was last seen, and before the new one was first seen."""
        after, before = [], [self._snapshot.stamp]
        if old and event.old:
            # A sighting is dated by the close of its step, but may have been as early as the start.
            shown = max(self._witnesses.cache.header(look.keyframe).stamp for look in event.old.body.looks)
            after.append(max(shown, self._snapshots.start_of(old.last_seen)))
            before += [event.old.evidence.clearest.witness.stamp] if event.old.evidence.verdict == "absent" else []
        if new and event.new:
            before.append(min(self._witnesses.cache.header(look.keyframe).stamp for look in event.new.body.looks))
            if event.new.evidence.verdict == "absent":
                witness = event.new.evidence.clearest.witness
                after.append(max(witness.stamp, self._snapshots.get(witness.seen).start))
            after += [self._snapshots.start_of(event.returning.record.last_seen)] if event.returning else []
        earliest = max(after, default=0)
        return earliest, max(earliest, min(before))


def _confidence(event: Event) -> float:
    """How clearly the evidence speaks: a ranking, not a calibrated probability."""
    doubt = math.prod(1 - 0.9 * max(0.2, -end.evidence.support) for end in (event.old, event.new) if end)
    return float((1 - doubt) / (1 + math.exp(-event.odds - 1) if event.type == "move" else 1))
