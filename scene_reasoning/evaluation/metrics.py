"""Reported changes and objects against labelled ones. Both come in their JSON form, and counts add up over visits and scenes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

Record: TypeAlias = Mapping[str, Any]
Say: TypeAlias = Callable[[str], object]
"""Is told each mistake."""

RADIUS = 0.15
"""A reported end matches a labelled one within this distance plus half the object's size, in metres."""
_OBJECT_RADIUS = 0.2
_LONGEST_LABEL = 4
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SAME = {"grey": "gray", "none": "0", **{word: str(number) for number, word in enumerate(_NUMBER_WORDS)}}
_RATIOS = {
    "recall": ("found_ends", "ends"),
    "type": ("right_types", "found_changes"),
    "name": ("right_names", "found_ends"),
    "color": ("right_colors", "colored_ends"),
    "caption": ("right_captions", "changes"),
    "object_recall": ("found_objects", "objects"),
}


class End(NamedTuple):
    """The place that a reported change left (`from`) or reached (`to`)."""

    report: Record
    side: str

    @property
    def position(self) -> Sequence[float]:
        return self.report[self.side]

    def get(self, field: str) -> Any:
        """The `label` or `color` of the thing at this end."""
        return self.report[f"old_{field}" if self.report["type"] == "replace" and self.side == "from" else field]


def _stems(text: str) -> tuple[str, ...]:
    return tuple(_SAME.get(word) or word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))


def named(label: str, names: Sequence[str]) -> bool:
    """Whether a short label ends in an accepted name: "coffee mugs" is right for "mug"."""
    stems = _stems(label)
    endings = {stems[start:] for start in range(len(stems))}
    return len(stems) <= _LONGEST_LABEL and not endings.isdisjoint(map(_stems, names))


def match(truths: Sequence[Record], reports: Sequence[Record], radius: float = RADIUS) -> tuple[list[dict[str, End]], list[End]]:
    """The reported ends that each labelled change gets, by side, and those left over. Nearer pairs go first."""
    found: list[dict[str, End]] = [{} for _ in truths]
    ends = dict(enumerate(End(report, side) for side in ("from", "to") for report in reports if report[side]))
    offers = []
    for number, truth in enumerate(truths):
        for key, end in ends.items():
            distance = math.dist(truth[end.side], end.position) if truth[end.side] else math.inf
            if distance <= radius + truth["size"] / 2:
                # Among neighbours, the right name decides, and then that a label is required.
                merit = named(end.get("label"), truth["names"]) + (0 if truth["optional"] else 0.5)
                offers.append((distance - radius * merit, number, key))
    for _, number, key in sorted(offers):
        if key in ends and ends[key].side not in found[number]:
            end = ends.pop(key)
            found[number][end.side] = end
    return found, list(ends.values())


def score_changes(truths: Sequence[Record], reports: Sequence[Record], say: Say, radius: float = RADIUS) -> Counter[str]:
    """The counts for one visit."""
    found, false = match(truths, reports, radius)
    tally = Counter(false_ends=len(false))
    for end in false:
        say(f"false ({end.side} {end.position}): {end.report['caption']}")
    for truth, ends in zip(truths, found, strict=True):
        if not truth["optional"]:
            tally.update(_score_change(truth, list(ends.values()), say, radius))
    return tally


def _score_change(truth: Record, ends: Sequence[End], say: Say, radius: float) -> Counter[str]:
    due, what = bool(truth["from"]) + bool(truth["to"]), " ".join([truth["type"], *truth["colors"][:1], truth["names"][0]])
    right_names = sum(named(end.get("label"), truth["names"]) for end in ends)
    colored = ends if truth["colors"] else []
    right_colors = sum(end.get("color") in truth["colors"] for end in colored)
    tally = Counter(
        changes=1, ends=due, found_ends=len(ends), right_names=right_names, colored_ends=len(colored), right_colors=right_colors
    )
    if len(ends) < due:
        say(f"missed: {what} from {truth['from']} to {truth['to']}")
        return tally
    report = ends[0].report
    typed = ends[-1].report is report and (report["type"] == "move") == (truth["type"] == "move")
    if report["type"] == "replace":
        typed = typed and math.dist(report["from"], report["to"]) <= 2 * radius + truth["size"]
    spoken = all(end.get("label").lower() in end.report["caption"].lower() for end in ends)
    tally.update(found_changes=1, right_types=int(typed), right_captions=int(typed and right_names == due and spoken))
    checks = {"type": typed, "name": right_names == due, "colour": right_colors == len(colored), "sentence": spoken}
    if wrong := [check for check, right in checks.items() if not right]:
        say(f"wrong {' and '.join(wrong)}: {what} told as: {' '.join(dict.fromkeys(end.report['caption'] for end in ends))}")
    return tally


def score_objects(truths: Sequence[Record], reports: Sequence[Record], say: Say) -> Counter[str]:
    """Each listed object stands for one labelled object at most."""
    spare = dict(enumerate(reports))
    for truth in truths:
        fitting = [(math.dist(r["position"], truth["position"]), key) for key, r in spare.items() if named(r["label"], truth["names"])]
        distance, key = min(fitting, default=(math.inf, -1))
        if distance <= _OBJECT_RADIUS + truth["size"] / 2:
            del spare[key]
        else:
            say(f"object not listed: {truth['names'][0]} at {truth['position']}")
    return Counter(objects=len(truths), found_objects=len(reports) - len(spare), listed_objects=len(reports))


def ratios(tally: Mapping[str, int], parts: Mapping[str, tuple[str, str]]) -> dict[str, float]:
    """Each figure from its two counts. One with nothing to count is left out."""
    return {figure: tally.get(part, 0) / tally[whole] for figure, (part, whole) in parts.items() if tally.get(whole)}


def change_figures(tally: Counter[str]) -> dict[str, float]:
    reported = tally["found_ends"] + tally["false_ends"]
    counts = {**tally, "reported": reported, "twice_found": 2 * tally["found_ends"], "both": reported + tally["ends"]}
    shares = ratios(counts, {"f1": ("twice_found", "both"), "precision": ("found_ends", "reported"), **_RATIOS})
    return shares | {count: tally[count] for count in ("changes", "false_ends", "listed_objects")}
