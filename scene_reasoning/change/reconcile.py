"""From what left and what came to the changes that explain both."""

from collections.abc import Sequence

import numpy as np

from scene_reasoning.change.parts import distance
from scene_reasoning.change.presence import Evidence
from scene_reasoning.change.tracks import Event, Sighting, Track
from scene_reasoning.objects.instances import Instance
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.objects.reidentification import pair_up, resemblance

UNWITNESSED = 1.5
"""The extra odds that a match needs when nothing shows that one of its ends changed."""


def nudged(first: Instance, second: Instance) -> bool:
    """Whether two places are one, given how the centre of what is seen shifts with the view."""
    return distance(first, second) < 0.06 + 0.25 * max(first.length, second.length)


def same_place(first: Instance, second: Instance) -> bool:
    """Whether two things could not both be there, and are of a size to stand in for each other."""
    offset, (small, large) = first.centre - second.centre, sorted((first.length, second.length))
    widths, heights = (first.box[1] + second.box[1])[[0, 2]]
    return bool(np.hypot(*offset[:2]) < 0.02 + 0.35 * widths and abs(offset[2]) < 0.02 + 0.4 * heights and large < 4 * small)


def reconcile(
    left: Sequence[Sighting], came: Sequence[Sighting], tracks: Sequence[Track], perceiver: Perceiver
) -> tuple[list[Event], list[Sighting]]:
    """The events, and the new things that are remembered without one. A move may be too short to tell."""
    # A thing that turned up elsewhere before its old place was seen again.
    since = min((old.track.record.last_seen for old in left if old.track), default=2**63)
    leaving = [old.track for old in left]
    recent = [one for one in tracks if one.record.state != "gone" and one.record.first_seen > since and one not in leaving]
    ends = [*came, *(Sighting(one.body, Evidence(), one) for one in recent)]
    odds = np.array([[_odds(old, new, perceiver) for new in ends] for old in left]).reshape(len(left), len(ends))
    events = [Event("move", left[row], ends[column], odds=odds[row, column]) for row, column in pair_up(odds)]
    left, came = (
        [old for old in left if all(old is not one.old for one in events)],
        [new for new in came if all(new is not one.new for one in events)],
    )

    gone = [track for track in tracks if track.record.state == "gone"]
    odds = np.array([[resemblance(track.body, new.body, perceiver) - _doubt(new) for track in gone] for new in came]).reshape(
        len(came), len(gone)
    )
    returning = {came[row]: gone[column] for row, column in pair_up(odds)}

    nearness = np.array([[same_place(old.body, new.body) / (0.01 + distance(old.body, new.body)) for new in came] for old in left])
    swaps = {came[column]: left[row] for row, column in pair_up(nearness.reshape(len(left), len(came)))}
    events += [Event("remove", old, None) for old in left if old not in swaps.values()]
    quiet = []
    for new in came:
        if new in swaps or new in returning or new.evidence.verdict == "absent":
            events.append(Event("replace" if new in swaps else "add", swaps.get(new), new, returning.get(new)))
        else:
            quiet.append(new)
    return events, quiet


def _doubt(new: Sighting) -> float:
    return {"absent": 0.0, "hidden": UNWITNESSED / 2, "unseen": UNWITNESSED, "present": np.inf}[new.evidence.verdict]


def _odds(old: Sighting, new: Sighting, perceiver: Perceiver) -> float:
    if new.track and (old.track is None or new.track.record.first_seen <= old.track.record.last_seen):
        return -np.inf
    odds = resemblance(old.body, new.body, perceiver)
    if nudged(old.body, new.body):
        return odds + 0.5
    # Of identical things, the nearer is the likelier.
    return odds - (0.5 if new.track else _doubt(new)) - 0.01 * distance(old.body, new.body)
