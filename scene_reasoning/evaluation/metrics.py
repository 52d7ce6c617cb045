"""Reported changes and objects against labelled ones. Both come in their JSON form, and counts add up over visits and scenes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

Record: TypeAlias = Mapping[str, Any]
Say: TypeAlias = Callable[[str], object]
"""Is told each mistake."""

RADIUS = 0.15
"""A reported end matches a labelled one within this distance plus half the object's size, in metres."""
_OBJECT_RADIUS = 0.2
_LONGEST_LABEL = 4
SIDES = {"add": ("to",), "remove": ("from",), "move": ("from", "to")}
"""The ends of each type of labelled change."""
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SAME = {"grey": "gray", "none": "0", **{word: str(number) for number, word in enumerate(_NUMBER_WORDS)}}
_RATIOS = {
    "recall": ("found_ends", "ends"),
    "type": ("right_types", "found_changes"),
    "name": ("right_names", "placed_ends"),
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


class Mistake(NamedTuple):
    kind: str
    text: str
    label: Record | None = None
    reports: Sequence[Record] = ()


def _stems(text: str) -> tuple[str, ...]:
    return tuple(_SAME.get(word) or word.removesuffix("s") for word in re.findall(r"\w+", text.lower()))


def named(label: str, names: Sequence[str]) -> bool:
    """Whether a label is an accepted name, or is short and ends in one: "coffee mugs" is right for "mug"."""
    stems = _stems(label)
    endings = {stems[start:] for start in range(len(stems) if len(stems) <= _LONGEST_LABEL else 1)}
    return not endings.isdisjoint(map(_stems, names))


def match(
    truths: Sequence[Record], reports: Sequence[Record], radius: float = RADIUS, timely: Sequence[Mapping[int, float]] | None = None
) -> tuple[list[dict[str, End]], list[End]]:
    """The reported ends that each labelled change gets, by side, and those left over. Nearer pairs go first.

    `timely` gives each label the indices of the reports that may stand for it, each with a handicap in radii. By default all may.
    """
    found: list[dict[str, End]] = [{} for _ in truths]
    ends = {(side, index): End(report, side) for side in ("from", "to") for index, report in enumerate(reports) if report[side]}
    offers = []
    for number, truth in enumerate(truths):
        rivals = dict.fromkeys(range(len(reports)), 0.0) if timely is None else timely[number]
        for side, index in product(SIDES[truth["type"]], rivals):
            if (end := ends.get((side, index))) and (cost := _cost(truth, end, radius)) is not None:
                offers.append((cost + radius * rivals[index], number, side, index))
    for _, number, side, index in sorted(offers):
        if (side, index) in ends and side not in found[number]:
            found[number][side] = ends.pop((side, index))
    return found, list(ends.values())


def _cost(truth: Record, end: End, radius: float) -> float | None:
    """Among neighbours, the right name decides, and then that a label is required. With no position, the name must be right."""
    required = 0 if truth["optional"] else 0.5
    if not truth[end.side]:
        mistyped = (end.report["type"] == "move") != (truth["type"] == "move")
        cost = 1 - required - 0.25 * (end.get("color") in truth["colors"]) + 0.125 * mistyped
        return radius * cost if named(end.get("label"), truth["names"]) else None
    distance = math.dist(truth[end.side], end.position)
    return distance - radius * (named(end.get("label"), truth["names"]) + required) if distance <= radius + truth["size"] / 2 else None


def score_changes(truths: Sequence[Record], reports: Sequence[Record], say: Say, radius: float = RADIUS) -> Counter[str]:
    """The counts for one visit."""
    return judge_changes(truths, *match(truths, reports, radius), lambda mistake: say(mistake.text), radius)


def judge_changes(
    truths: Sequence[Record], found: Sequence[Mapping[str, End]], false: Sequence[End], note: Callable[[Mistake], object], radius: float
) -> Counter[str]:
    """The counts for what `match` found."""
    tally, alarms = Counter(false_ends=len(false)), dict[int, list[End]]()
    for end in false:
        alarms.setdefault(id(end.report), []).append(end)
    for alarm in alarms.values():
        places, report = " ".join(f"{end.side} {end.position}" for end in alarm), alarm[0].report
        note(Mistake("false alarm", f"false ({places}): {report['caption']}", None, [report]))
    for truth, ends in zip(truths, found, strict=True):
        if not truth["optional"]:
            tally.update(_judge_change(truth, list(ends.values()), note, radius))
    return tally


def _judge_change(truth: Record, ends: Sequence[End], note: Callable[[Mistake], object], radius: float) -> Counter[str]:
    due, what = len(SIDES[truth["type"]]), " ".join([truth["type"], *truth["colors"][:1], truth["names"][0]])
    right_names = sum(named(end.get("label"), truth["names"]) for end in ends)
    colored = ends if truth["colors"] else []
    right_colors = sum(end.get("color") in truth["colors"] for end in colored)
    tally = Counter(changes=1, ends=due, found_ends=len(ends), colored_ends=len(colored), right_colors=right_colors)
    # An end that was found by its name says nothing about how often names are right.
    by_name = sum(not truth[end.side] for end in ends)
    tally.update(right_names=right_names - by_name, ends_by_name=by_name)
    reports = list({id(end.report): end.report for end in ends}.values())
    told = " ".join(report["caption"] for report in reports)
    if len(ends) < due:
        places = "".join(f" {side} {list(truth[side])}" for side in ("from", "to") if truth[side])
        note(Mistake("missed", f"missed: {what}{places}{f', but for one end: {told}' if told else ''}", truth, reports))
        return tally
    report = reports[0]
    typed = len(reports) == 1 and (report["type"] == "move") == (truth["type"] == "move")
    if report["type"] == "replace":
        typed = typed and math.dist(report["from"], report["to"]) <= 2 * radius + truth["size"]
    spoken = all(end.get("label").lower() in end.report["caption"].lower() for end in ends)
    tally.update(found_changes=1, right_types=int(typed), right_captions=int(typed and right_names == due and spoken))
    checks = {"type": typed, "name": right_names == due, "colour": right_colors == len(colored), "sentence": spoken}
    if wrong := [check for check, right in checks.items() if not right]:
        note(Mistake(f"wrong {wrong[0]}", f"wrong {' and '.join(wrong)}: {what} told as: {told}", truth, reports))
    return tally


def score_objects(truths: Sequence[Record], reports: Sequence[Record], say: Say) -> Counter[str]:
    return judge_objects(truths, reports, lambda mistake: say(mistake.text))


def judge_objects(truths: Sequence[Record], reports: Sequence[Record], note: Callable[[Mistake], object]) -> Counter[str]:
    """Each listed object stands for one labelled object at most. Labels with no position take what the others leave."""
    spare = dict(enumerate(reports))
    for truth in sorted(truths, key=lambda truth: not truth["position"]):
        place = truth["position"]
        fitting = [(math.dist(r["position"], place) if place else 0, key) for key, r in spare.items() if named(r["label"], truth["names"])]
        distance, key = min(fitting, default=(math.inf, -1))
        if distance <= _OBJECT_RADIUS + truth["size"] / 2:
            del spare[key]
        else:
            note(Mistake("object not listed", f"object not listed: {truth['names'][0]}{f' at {list(place)}' if place else ''}", truth))
    return Counter(objects=len(truths), found_objects=len(reports) - len(spare), listed_objects=len(reports))


def ratios(tally: Mapping[str, int], parts: Mapping[str, tuple[str, str]]) -> dict[str, float]:
    """Each figure from its two counts. One with nothing to count is left out."""
    return {figure: tally.get(part, 0) / tally[whole] for figure, (part, whole) in parts.items() if tally.get(whole)}


def change_figures(tally: Counter[str]) -> dict[str, float]:
    reported = tally["found_ends"] + tally["false_ends"]
    counts = {**tally, "reported": reported, "twice_found": 2 * tally["found_ends"], "both": reported + tally["ends"]}
    counts["placed_ends"] = tally["found_ends"] - tally["ends_by_name"]
    shares = ratios(counts, {"f1": ("twice_found", "both"), "precision": ("found_ends", "reported"), **_RATIOS})
    return shares | {count: tally[count] for count in ("changes", "false_ends", "listed_objects")}
