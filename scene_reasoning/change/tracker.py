"""One snapshot's evidence, from keyframes to sightings: which known objects are still there, what left and what came."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from scene_reasoning.change.assignment import Assignment
from scene_reasoning.change.events import Sighting, Track, Update
from scene_reasoning.change.people import People
from scene_reasoning.change.presence import Evidence, PresenceTest
from scene_reasoning.change.proposals import ChangeProposals
from scene_reasoning.objects.association import Association
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.links import Links
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.detections import Detection
from scene_reasoning.scene.keyframe import Keyframe

BESIDE = 0.6
"""A thing this many metres beyond all that a view saw is not hidden from it, but elsewhere."""
WORTH_NAMING = 0.35
"""The wholeness that a thing needs to be shown to the embedder, unless it has changed."""
MUCH_BETTER = 1.5
"""A known object is named again from a picture of this many times the quality."""
PICTURES = 2, 3
"""The most that are shown to the embedder: of a thing, and of one that has changed."""
PASSED = 3.0
"""The log odds at which a thing has left again within its step."""


class Tracker:
    """Tracking by detection. Only what differs from the past is detected, and the rest is checked by the presence test."""

    def __init__(self, links: Links, perceiver: Perceiver) -> None:
        self._links, self._perceiver = links, perceiver
        self._association, self._presence = Association(links, perceiver), PresenceTest(links, perceiver.scores)

    def update(
        self, at: int, new: Sequence[Keyframe], confirmed: Sequence[Keyframe], tracks: Sequence[Track], floor: float | None
    ) -> Update:
        """`at` is the last snapshot of the past. The step has stored the `new` keyframes, and found the `confirmed` ones unchanged."""
        proposals, people = (
            ChangeProposals(self._links, self._perceiver.detector, at, floor),
            People(self._links.cache, self._perceiver, floor),
        )
        update = Update(people=people.masks)
        known = {track: self._presence.evidence(track.body.detections, new) for track in self._near(tracks, [*new, *confirmed])}
        came = self._arrivals(proposals.arrivals(new), at, new, known, people, update)
        explained = [np.concatenate([track.body.points, *(one.points for one in track.body.detections)]) for track in known]
        left = self._departures(proposals.departures(explained), at, new, known, people)
        left = [one for one in left if not self._was_told(one.body, tracks)]
        olds = [*(Sighting(track.body, evidence, track) for track, evidence in known.items() if track not in update.improved), *left]
        Assignment(self._association, self._perceiver, update).explain(olds, came, tracks)

        ended = [event.old.track for event in update.events if event.old]
        for track, evidence in known.items():
            if track not in ended:
                verdict = (
                    self._presence.evidence(track.body.detections, confirmed).verdict if evidence.verdict == "unseen" else evidence.verdict
                )
                if verdict == "present" or track in update.improved:
                    update.seen.append(track)
                elif evidence.verdict != "unseen":
                    update.doubted.append(track)
        return update

    def _near(self, tracks: Sequence[Track], keys: Sequence[Keyframe]) -> list[Track]:
        """The known objects in or beside the space that these keyframes saw, so that other rooms cost nothing."""
        present = [track for track in tracks if track.record.state != "gone"]
        if not present or not keys:
            return []
        centres, reach = np.array([one.body.centre for one in present]), np.array([[one.body.length + BESIDE] for one in present])
        extents = (self._links.cache.extent(key.id) for key in keys)
        return list(
            compress(present, np.any([((low - reach < centres) & (centres < high + reach)).all(axis=1) for low, high in extents], axis=0))
        )

    def _arrivals(
        self,
        detections: Sequence[Detection],
        at: int,
        new: Sequence[Keyframe],
        known: dict[Track, Evidence],
        people: People,
        update: Update,
    ) -> list[Sighting]:
        """The named instances that are no known object at its old place, each with the evidence that it was not there before."""
        staying = [track for track, evidence in known.items() if evidence.verdict != "absent"]

        def is_known(body: Instance, before: Evidence) -> bool:
            """If so, the known object takes it in."""
            bodies = [update.improved.get(track, track.body) for track in staying]
            if before.verdict == "absent" or (index := self._association.best(body, bodies)) is None:
                return False
            better = body.detections[0].quality > MUCH_BETTER * bodies[index].detections[0].quality
            update.improved[staying[index]] = bodies[index].joined(self._perceiver.named([body])[0] if better else body)
            return True

        unknown, changed = [], set[Detection]()
        for body in self._association.merged(Instance.of([one]) for one in detections):
            before = self._presence.latest_evidence(body.detections, at)
            if not is_known(body, before) and (before.verdict == "absent" or body.wholeness >= WORTH_NAMING):
                unknown.append(body)
                changed.update(body.detections if before.verdict == "absent" else ())
        came = []
        for body in self._association.merged(people.without(self._perceiver.named(unknown), changed), changed):
            before = self._presence.latest_evidence(body.detections, at)
            latest = max(self._links.cache.header(one.keyframe).stamp for one in body.detections)
            passed = self._presence.evidence(body.detections, [key for key in new if key.stamp > latest]).log_odds > PASSED
            if not passed and not is_known(body, before):
                came.append(Sighting(self._perceiver.named([body], PICTURES[before.verdict == "absent"])[0], before))
        return came

    def _was_told(self, body: Instance, tracks: Sequence[Track]) -> bool:
        """Whether it is an object whose removal is known. It is noticed again if the view that showed this is damaged or blanked."""
        shown = max(self._links.cache.header(one.keyframe).stamp for one in body.detections)
        gone = [track.body for track in tracks if track.record.state == "gone" and track.record.last_seen >= shown]
        return self._association.best(body, gone) is not None

    def _departures(
        self, detections: Sequence[Detection], at: int, new: Sequence[Keyframe], known: dict[Track, Evidence], people: People
    ) -> list[Sighting]:
        """The things that are first noticed by their absence."""
        bodies = [
            body
            for body in self._association.merged(Instance.of([one]) for one in detections)
            if self._presence.evidence(body.detections, new).verdict == "absent"
            and self._presence.latest_evidence(body.detections, at).verdict == "present"
        ]
        changed = {*detections, *(track.body.detections[0] for track, evidence in known.items() if evidence.verdict == "absent")}
        named = self._association.merged(people.without(self._perceiver.named(bodies, PICTURES[1]), changed), changed)
        unlisted = [body for body in named if self._association.best(body, [track.body for track in known], changed) is None]
        return [Sighting(body, self._presence.evidence(body.detections, new)) for body in unlisted]
