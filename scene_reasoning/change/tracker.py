"""One snapshot's evidence: which known objects are still there, what left and what came."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from scene_reasoning.change.grouping import Grouping
from scene_reasoning.change.parts import belongs, distance, merged, share_inside, within_reach
from scene_reasoning.change.people import People
from scene_reasoning.change.presence import Evidence, PresenceTest
from scene_reasoning.change.proposals import ChangeProposals
from scene_reasoning.change.reconcile import same_place
from scene_reasoning.change.tracks import Sighting, Track
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.reidentification import resemblance
from scene_reasoning.objects.wholes import FURNITURE
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.vocabulary import ROOT

LISTED = 0.35
"""The confidence in its name that a thing seen once needs to be remembered, unless it is seen to change."""
GLIMPSE = 4.0
"""One look from beyond this many metres places a small thing too loosely to know it again."""
BESIDE = 0.6
"""A thing this many metres beyond all that a view saw is not hidden from it, but elsewhere."""


@dataclass
class Observations:
    seen: list[Track] = field(default_factory=list)
    doubted: list[Track] = field(default_factory=list)
    improved: dict[Track, Instance] = field(default_factory=dict)
    """Known objects of which more was seen."""
    left: list[Sighting] = field(default_factory=list)
    came: list[Sighting] = field(default_factory=list)
    people: dict[int, Array] = field(default_factory=dict)
    """Their pixels in each keyframe."""


class Tracker:
    def __init__(self, witnesses: PresenceTest, perceiver: Perceiver) -> None:
        self._witnesses, self._perceiver, self._grouping = witnesses, perceiver, Grouping(witnesses, perceiver)

    def observe(
        self, at: int, new: Sequence[Keyframe], confirmed: Sequence[Keyframe], tracks: Sequence[Track], floor: float | None
    ) -> Observations:
        """`at` is the last snapshot of the past."""
        survey, people = ChangeProposals(self._witnesses, self._perceiver, at, floor), People(self._witnesses.cache, self._perceiver, floor)
        found = Observations(people=people.masks)
        heard = {track: self._witnesses.hear(track.body.looks, new) for track in self._near(tracks, [*new, *confirmed])}
        for body in people.without(self._grouping.instances(survey.arrivals(new))):
            self._place(Sighting(body, self._witnesses.latest_evidence(body.looks, at)), heard, new, found)

        for track, evidence in heard.items():
            if self._has_left(track, evidence, found):
                found.left.append(Sighting(track.body, evidence, track))
            elif evidence.verdict == "present" or track in found.improved:
                found.seen.append(track)
            elif evidence.verdict != "unseen":
                found.doubted.append(track)
            elif self._witnesses.hear(track.body.looks, confirmed).verdict == "present":
                found.seen.append(track)

        for body in people.without(self._grouping.instances(survey.departures(new, [track.body.points for track in heard]))):
            sighting = Sighting(body, self._witnesses.hear(body.looks, new))
            if self._is_change(sighting) and not any(belongs(body, track.body, self._perceiver) for track in heard):
                found.left.append(sighting)
        # What comes or goes casts shadows and reflections around it.
        solid = [one.body for one in found.came + found.left if one.evidence.verdict == "absent" and not one.evidence.may_be_light]
        found.came = [one for one in found.came if not _is_shade(one, solid)]
        return found

    def _near(self, tracks: Sequence[Track], keys: Sequence[Keyframe]) -> list[Track]:
        """The known objects in or beside the space that these keyframes saw, so that other rooms cost nothing."""
        present = [track for track in tracks if track.record.state != "gone"]
        if not present or not keys:
            return []
        centres, reach = np.array([one.body.centre for one in present]), np.array([[one.body.length + BESIDE] for one in present])
        near = [
            ((low - reach < centres) & (centres < high + reach)).all(axis=1)
            for low, high in (self._witnesses.cache.extent(key.id) for key in keys)
        ]
        return list(compress(present, np.any(near, axis=0)))

    def _place(self, sighting: Sighting, heard: dict[Track, Evidence], new: Sequence[Keyframe], found: Observations) -> None:
        """Files an instance as more of a known object, as a newcomer, or as nothing."""
        body, changed = sighting.body, sighting.evidence.verdict == "absent"
        shown = [key for key in new if any(look.keyframe == key.id for look in body.looks)]
        for track, evidence in sorted(heard.items(), key=lambda item: distance(item[0].body, body)):
            known = found.improved.get(track, track.body)
            if evidence.verdict == "absent" or not within_reach(body, known, 0.5):
                continue
            odds = resemblance(body, known, self._perceiver)
            if odds > 0 and known.length < FURNITURE and within_reach(body, known):
                # Two of a kind would be seen together, and apart.
                here = self._witnesses.hear(known.looks, shown).support
                if here < 0.6 or (changed and share_inside(body, known, self._witnesses) > 0.5):
                    found.improved[track] = known if track in found.improved or evidence.support > here + 0.5 else body.knowing(known)
                    return
            if changed or sighting.evidence.verdict == "hidden":
                if evidence.support < 0.5 and same_place(body, known) and body.length > 0.6 * known.length and odds < 0:
                    continue
                if changed and belongs(body, known, self._perceiver):
                    return
            if not changed and (whole := merged(known, body, self._witnesses, self._perceiver)) is not None:
                found.improved[track] = whole
                return
        latest = max(key.stamp for key in shown)
        if self._witnesses.hear(body.looks, [key for key in new if key.stamp > latest]).support < -0.7:
            return
        if self._is_change(sighting) if changed else self._is_listed(body):
            found.came.append(sighting)

    def _is_listed(self, body: Instance) -> bool:
        name = self._perceiver.name(body)
        if (
            name.noun.name == ROOT
            or name.roles["object"] < 0.6
            or body.length < max((0.6 if len(body.looks) == 1 else 0.4) * name.noun.size[0], 0.25 * (name.partial > 0.5))
        ):
            return False
        camera = self._witnesses.cache.header(body.looks[0].keyframe).world_from_camera[:3, 3]
        if len(body.looks) == 1 and body.length < FURNITURE and np.linalg.norm(body.centre - camera) > GLIMPSE:
            return False
        # A stray mask seldom recurs, so each further look vouches for the thing.
        looks = len(body.looks)
        return name.confidence >= LISTED / looks**0.5 and name.fit > -5.5 - looks and (name.confidence > 0.6 or not name.noun.abstract)

    def _is_change(self, sighting: Sighting) -> bool:
        """Whether a thing that is there at one time only is an object, and not a patch of light or a sliver of furniture."""
        body, evidence = sighting.body, sighting.evidence
        name = self._perceiver.name(body)
        if evidence.verdict != "absent" or (name.noun.fixed and name.confidence > 0.4):
            return False
        if evidence.may_be_light and (evidence.clearest.pattern > 0.3 or body.cut):
            return False
        objectness = name.roles["object"] - name.partial
        if name.noun.name == ROOT and len(body.looks) == 1:
            return False
        if evidence.by_color_alone or body.cut:
            return objectness > 0.7 and name.confidence > 0.35 and not (name.noun.display and evidence.by_color_alone)
        return objectness > 0.35

    def _has_left(self, track: Track, evidence: Evidence, found: Observations) -> bool:
        if track in found.improved:
            return False
        noun = self._perceiver.namer.vocabulary.get(track.record.label)
        if noun and noun.fixed:
            return False
        if evidence.verdict == "absent":
            doubtful = (
                (noun and noun.display) or track.record.confidence < 0.35 or (evidence.may_be_light and evidence.clearest.pattern > 0.4)
            )
            if not (evidence.by_color_alone and doubtful):
                return True
        # A newcomer may stand in its place, and so hide that it has gone.
        rivals = (one.body for one in found.came if one.evidence.verdict == "absent" and one.body.length > 0.6 * track.body.length)
        return (
            evidence.verdict != "unseen"
            and evidence.support < 0.5
            and any(same_place(track.body, body) and track.body.share_within(body, 0.02 + 0.35 * body.box[1][0]) > 0.5 for body in rivals)
        )


def _is_shade(sighting: Sighting, casters: Sequence[Instance]) -> bool:
    if sighting.evidence.verdict != "absent" or not sighting.evidence.may_be_light:
        return False
    return any(within_reach(sighting.body, caster, 0.05) and caster.length > sighting.body.length for caster in casters)
