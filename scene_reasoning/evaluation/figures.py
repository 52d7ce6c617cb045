"""The figures of an evaluation: what each means, how it follows from the counts, and how it is printed beside its target."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

BY_TYPE = "qa_right."
"""With a question type after it, the name of that type's share of right answers."""


class Figure(NamedTuple):
    """`scale` times the sum of the counts in `part`, over the sum of those in `whole`. One without a `part` is computed elsewhere."""

    meaning: str
    part: str = ""
    whole: str = ""
    scale: float = 1
    is_share: bool = False

    def of(self, tally: Counter[str]) -> float | None:
        """None if there is nothing to count."""
        part, whole = (sum(tally[count] for count in counts.split()) for counts in (self.part, self.whole))
        if self.whole:
            return self.scale * part / whole if whole else None
        return self.scale * part if self.part in tally else None


def _share(meaning: str, part: str = "", whole: str = "") -> Figure:
    return Figure(meaning, part, whole, is_share=True)


FIGURES = {
    "precision": _share("Reported ends of changes that are labelled", "found_ends", "found_ends false_ends"),
    "recall": _share("Labelled ends of changes that were reported", "found_ends", "ends"),
    "f1": _share("The harmonic mean of precision and recall", "found_ends found_ends", "found_ends false_ends ends"),
    "truthful": _share("Captions with labelled ends, fitting nouns and the right type", "true_captions", "told"),
    "type": _share("Found changes rightly told as a move or not", "right_types", "found_changes"),
    "name": _share("Found ends with an accepted name", "right_names", "placed_ends"),
    "color": _share("Found ends with an accepted colour", "right_colors", "colored_ends"),
    "caption": _share("Labelled changes told with the right type and name", "right_captions", "changes"),
    "bleu4": _share("BLEU-4 of the found changes' captions"),
    "rouge_l": _share("ROUGE-L of the same"),
    "meteor": _share("METEOR of the same"),
    "changes": Figure("Labelled changes", "changes"),
    "false_ends": Figure("Reported ends that are not labelled", "false_ends"),
    "false_alarms_per_hour": Figure("Captions with such an end, for each hour recorded", "false_alarms", "watched_ms", 3_600_000),
    "wait_s": Figure("Median seconds from a change to the close of the step that tells it"),
    "delay_s": Figure("Median seconds from a change to its caption"),
    "object_found": _share("Labelled objects that are listed at their place", "found_objects", "objects"),
    "object_recall": _share("Labelled objects that are listed at their place with an accepted name", "named_objects", "named_labels"),
    "object_precision": _share("Objects listed inside `complete` that are labelled", "real_objects", "judged_objects"),
    "listed_objects": Figure("Objects listed", "listed_objects"),
    "qa_right": _share("Questions answered rightly", "right_answers", "questions"),
    "qa_wrong": _share("Questions answered wrongly; the rest were declined", "wrong_answers", "questions"),
    "questions": Figure("Questions asked", "questions"),
    "answer_ms": Figure("Median milliseconds for an answer"),
    "replay_s": Figure("Seconds that the replay took", "replay_ms", scale=0.001),
    "realtime": Figure("Seconds of recording replayed in a second", "replayed_ms", "replay_ms"),
}
TIMED = ("delay_s", "replay_s", "realtime")
"""These include the networks' running time, so a replay that reads their outputs from the cache cannot give them."""
_SIMULATED = {
    "pair_type": _share("Pairs of visits told as exactly their event", "right_pairs", "pairs"),
    "unchanged_alarms": _share("Unchanged pairs of visits with any report", "alarmed_pairs", "unchanged_pairs"),
    "pairs": Figure("Pairs of visits with one event or none between them", "pairs"),
    "optional_ends": Figure("True ends that were not demanded", "optional_ends"),
    "people_ends": Figure("False ends that a person caused", "people_ends"),
}
_ALL = FIGURES | _SIMULATED


def meaning(name: str) -> str:
    return _ALL[name].meaning if name in _ALL else f"Questions of the type {name.removeprefix(BY_TYPE)} answered rightly"


def in_order(names: Iterable[str]) -> list[str]:
    order = list(_ALL)
    return sorted(set(names), key=lambda name: (order.index(name if name in order else "questions"), name))


def counted(tally: Counter[str]) -> dict[str, float]:
    """The figures that follow from counts alone. One with nothing to count is left out."""
    kinds = (count.removeprefix("questions.") for count in tally if count.startswith("questions."))
    by_type = {BY_TYPE + kind: tally[f"right_answers.{kind}"] / tally[f"questions.{kind}"] for kind in kinds}
    return {name: value for name, one in _ALL.items() if (value := one.of(tally)) is not None} | by_type


class Target(NamedTuple):
    """Bounds that a figure must keep."""

    figure: str
    least: float | None = None
    most: float | None = None

    def met_by(self, value: float | None) -> bool:
        """A figure that could not be measured misses its target."""
        return value is not None and (self.least is None or value >= self.least) and (self.most is None or value <= self.most)

    def __str__(self) -> str:
        return " and ".join(f"{sign} {bound:g}" for sign, bound in ((">=", self.least), ("<=", self.most)) if bound is not None)


def number(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.{3 if value < 10 else 1}f}"


def side_by_side(columns: Mapping[str, tuple[Mapping[str, float], Sequence[Target]]]) -> str:
    """A Markdown table with a row for each figure. Each column has a title, its figures and its targets."""

    def cell(name: str, figures: Mapping[str, float], targets: Sequence[Target]) -> str:
        verdicts = [f"({one}: {'met' if one.met_by(figures.get(name)) else 'MISSED'})" for one in targets if one.figure == name]
        return " ".join([number(figures.get(name)), *verdicts])

    names = in_order(name for figures, targets in columns.values() for name in (*figures, *(one.figure for one in targets)))
    return markdown([["figure", *columns], *([name, *(cell(name, *column) for column in columns.values())] for name in names)])


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its head."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(text.ljust(width) for text, width in zip(row, widths, strict=True))} |" for row in ruled)
