"""Events become Change records: words, times, a confidence and pictures."""

import math
from collections.abc import Sequence
from dataclasses import replace

from scipy.special import expit

from scene_reasoning.change import pictures, sentences
from scene_reasoning.change.events import Event, Sighting
from scene_reasoning.objects.links import Links
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.scores import Features, logit
from scene_reasoning.scene.places import Places, in_map
from scene_reasoning.scene.records import Change, SceneObject, Snapshot
from scene_reasoning.scene.relations import place_of
from scene_reasoning.scene.vocabulary import ROOT
from scene_reasoning.store.images import pack_color
from scene_reasoning.store.snapshots import Snapshots

SAYABLE = 0.35
"""The confidence in a noun at which it is right six times in ten."""


class Narrator:
    """Words one snapshot's events and places."""

    def __init__(
        self, snapshots: Snapshots, links: Links, perceiver: Perceiver, places: Places, snapshot: Snapshot, floor: float | None
    ) -> None:
        self._snapshots, self._links, self._places, self._snapshot, self._floor = snapshots, links, places, snapshot, floor
        self._perceiver = perceiver

    def end(self, thing: SceneObject, others: Sequence[SceneObject]) -> sentences.End:
        zone = in_map([thing], self._snapshot.map_from_world, self._places)[0].zone
        place = place_of(thing, [other for other in others if other.id != thing.id], self._floor)
        return sentences.End(
            self._hedged(thing).label, thing.color, " ".join(filter(None, (place, zone and sentences.within(zone)))) or None
        )

    def tell(
        self,
        event: Event,
        old: tuple[SceneObject, sentences.End] | None,
        new: tuple[SceneObject, sentences.End] | None,
        supersedes: int | None,
    ) -> tuple[Change, bytes, bytes]:
        """With its pictures. The change gets its id when it is stored."""
        old, new = (end and (self._hedged(end[0]), end[1]) for end in (old, new))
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
            confidence=event.confidence * math.prod(self._rightly_named(one) for one in (thing, swapped) if one),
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
            return pack_color(pictures.without_it(other, self._links))
        return pack_color(pictures.with_it(this, self._links))

    def _times(self, event: Event, old: SceneObject | None, new: SceneObject | None) -> tuple[int, int]:
        """It happened after the old state was last seen, and before the new one was first seen."""
        after, before = [], [self._snapshot.stamp]
        if old and event.old:
            # A sighting is dated by the close of its step, but may have been as early as the start.
            shown = max(self._links.cache.header(one.keyframe).stamp for one in event.old.body.detections)
            after.append(max(shown, self._snapshots.start_of(old.last_seen)))
            before += [event.old.evidence.clearest.keyframe.stamp] if event.old.evidence.verdict == "absent" else []
        if new and event.new:
            before.append(min(self._links.cache.header(one.keyframe).stamp for one in event.new.body.detections))
            if event.new.evidence.verdict == "absent":
                empty = event.new.evidence.clearest.keyframe
                after.append(max(empty.stamp, self._snapshots.get(empty.seen).start))
            after += [self._snapshots.start_of(event.returning.record.last_seen)] if event.returning else []
        earliest = max(after, default=0)
        return earliest, max(earliest, min(before))

    def _hedged(self, thing: SceneObject) -> SceneObject:
        """The list of objects gives the best guess at a noun, but a caption only one that is likely."""
        if thing.confidence >= SAYABLE or thing.name:
            return thing
        label, confidence = self._perceiver.classifier.broadened(thing.label, thing.alternatives)
        return replace(thing, label=label, confidence=confidence)

    def _rightly_named(self, thing: SceneObject) -> float:
        return (
            1.0 if thing.label == ROOT or thing.confidence == 1 else float(expit(self._perceiver.scores.of("noun", noun_features(thing))))
        )


def noun_features(thing: SceneObject) -> Features:
    """Of the `noun` score, which calibrates the classifier's confidence."""
    return {"confidence": logit(thing.confidence)}
