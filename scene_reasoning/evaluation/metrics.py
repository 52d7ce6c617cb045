"""Greedy one-to-one matching of reported changes and objects to labelled ones, and the counts that follow. Both come as JSON."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from scene_reasoning.evaluation.names import fits, named

Record: TypeAlias = Mapping[str, Any]

RADIUS = 0.15
"""A reported end matches a labelled one within this distance plus half the object's size, in metres."""
OBJECT_RADIUS = 0.2
"""The same for a listed object."""
LARGE = 0.5
"""Many things fit inside a label that is longer than this, in metres, so only a report with an accepted name can match it."""
SIDES = {"add": ("to",), "remove": ("from",), "move": ("from", "to")}
"""The ends of each type of labelled change."""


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
    """One line of `--verbose`, with the label and the reported changes that it is about."""

    kind: str
    text: str
    label: Record | None = None
    reports: Sequence[Record] = ()


def match(
    truths: Sequence[Record], reports: Sequence[Record], radius: float = RADIUS, timely: Sequence[Mapping[int, float]] | None = None
) -> tuple[list[dict[str, End]], list[End]]:
    """The reported ends that each labelled change gets, by side, and those left over. Nearer pairs go first.

    `timely` gives each label the indices of the reports that may stand for it, each with a penalty in units of `radius`.
    By default all may.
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
    """None if the end cannot stand for the label. Among near ends, an accepted name wins, and then a label that is not optional."""
    right, required = named(end.get("label"), truth["names"]), 0 if truth["optional"] else 0.5
    if not right and (truth["optional"] or truth["size"] > LARGE or not truth[end.side]):
        return None
    if not truth[end.side]:
        mistyped = (end.report["type"] == "move") != (truth["type"] == "move")
        return radius * (1 - required - 0.25 * (end.get("color") in truth["colors"]) + 0.125 * mistyped)
    distance = math.dist(truth[end.side], end.position)
    return distance - radius * (right + required) if distance <= radius + truth["size"] / 2 else None


def judge_changes(
    truths: Sequence[Record], found: Sequence[Mapping[str, End]], false: Sequence[End], note: Callable[[Mistake], object], radius: float
) -> Counter[str]:
    """The counts for what `match` found. Each untrue caption is in at least one mistake."""
    tally, mistakes = Counter(changes=0, false_ends=len(false)), list[Mistake]()
    told: dict[int, list[tuple[End, Record | None]]] = {}
    matched = ((end, truth) for truth, ends in zip(truths, found, strict=True) for end in ends.values())
    for end, label in (*((end, None) for end in false), *matched):
        told.setdefault(id(end.report), []).append((end, label))
    for pairs in told.values():
        if places := " ".join(f"{end.side} {end.position}" for end, label in pairs if label is None):
            report = pairs[0][0].report
            mistakes.append(Mistake("false alarm", f"false ({places}): {report['caption']}", None, [report]))
    for truth, ends in zip(truths, found, strict=True):
        if not truth["optional"]:
            tally.update(_judge_change(truth, list(ends.values()), mistakes.append, radius))
    untrue = [pairs[0] for pairs in told.values() if not _is_true(pairs)]
    tally.update(told=len(told), true_captions=len(told) - len(untrue))
    listed = {id(report) for mistake in mistakes for report in mistake.reports}
    mistakes += [
        Mistake("untrue", f"untrue: {e.report['caption']}", label, [e.report]) for e, label in untrue if id(e.report) not in listed
    ]
    for mistake in mistakes:
        note(mistake)
    return tally


def _is_true(pairs: Sequence[tuple[End, Record | None]]) -> bool:
    """Whether a caption says what happened, given each of its ends with the label that it matched."""
    told_as_move = pairs[0][0].report["type"] == "move"
    fitting = all(label and fits(end.get("label"), label["names"]) and (label["type"] == "move") == told_as_move for end, label in pairs)
    return fitting and (not told_as_move or pairs[0][1] is pairs[-1][1])


def _judge_change(truth: Record, ends: Sequence[End], note: Callable[[Mistake], object], radius: float) -> Counter[str]:
    due, what = len(SIDES[truth["type"]]), " ".join([truth["type"], *truth["colors"][:1], truth["names"][0]])
    right_names = sum(named(end.get("label"), truth["names"]) for end in ends)
    colored = ends if truth["colors"] else []
    right_colors = sum(end.get("color") in truth["colors"] for end in colored)
    tally = Counter(changes=1, ends=due, found_ends=len(ends), colored_ends=len(colored), right_colors=right_colors)
    # A label without a position is matched by its name, so it says nothing about how often names are right.
    by_name = sum(not truth[end.side] for end in ends)
    tally.update(right_names=right_names - by_name, placed_ends=len(ends) - by_name)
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


def judge_objects(
    truths: Sequence[Record],
    reports: Sequence[Record],
    note: Callable[[Mistake], object],
    radius: float = OBJECT_RADIUS,
    complete: Record | None = None,
) -> Counter[str]:
    """`complete` is a box, from its corner `low` to `high`, in which every object is labelled."""
    tally, pairs = Counter(listed_objects=len(reports)), _match_objects(truths, reports, radius)
    for number, truth in enumerate(truths):
        if truth.get("optional"):
            continue
        names, label = truth["names"], reports[pairs[number]]["label"] if number in pairs else None
        right = label is not None and named(label, names)
        tally.update(objects=1, found_objects=int(label is not None), named_labels=int(bool(names)), named_objects=int(right))
        what = (names[0] if names else "object") + (f" at {list(truth['position'])}" if truth["position"] else "")
        if label is None:
            note(Mistake("object not listed", f"object not listed: {what}", truth))
        elif names and not right:
            note(Mistake("object misnamed", f"object misnamed: {what} listed as {label}", truth))
    for index, report in enumerate(reports):
        if complete and all(low <= x <= high for low, x, high in zip(complete["low"], report["position"], complete["high"], strict=True)):
            tally.update(judged_objects=1, real_objects=int(index in pairs.values()))
            if index not in pairs.values():
                note(Mistake("false object", f"false object ({report['label']} at {report['position']}): a duplicate, a part or nothing"))
    return tally


def _match_objects(truths: Sequence[Record], reports: Sequence[Record], radius: float) -> dict[int, int]:
    """Pairs labels with listed objects one to one, by index. Accepted names go first, and among those the nearest."""
    offers = []
    for (number, truth), (index, report) in product(enumerate(truths), enumerate(reports)):
        distance = math.dist(truth["position"], report["position"]) if truth["position"] else math.inf
        if not truth["position"] or distance <= radius + truth["size"] / 2:
            right = named(report["label"], truth["names"])
            if right or (truth["position"] and truth["size"] <= LARGE):
                offers.append((not right, distance, number, index))
    pairs: dict[int, int] = {}
    for *_, number, index in sorted(offers):
        if number not in pairs and index not in pairs.values():
            pairs[number] = index
    return pairs
