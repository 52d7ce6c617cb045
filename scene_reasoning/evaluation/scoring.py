"""Scores one store against its truth: changes, objects and answers."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from statistics import median
from typing import Any

import numpy as np

from scene_reasoning.evaluation.captions import caption_scores, references
from scene_reasoning.evaluation.figures import counted, in_order
from scene_reasoning.evaluation.metrics import SIDES, Mistake, Record, judge_changes, judge_objects, match
from scene_reasoning.evaluation.names import is_right
from scene_reasoning.evaluation.timeline import Span, Timeline
from scene_reasoning.evaluation.truth import Moment, QuestionLabel, Truth
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Answer, Step

_CAPTION_METRICS = {"BLEU-4": "bleu4", "ROUGE-L": "rouge_l", "METEOR": "meteor"}


@dataclass
class Score:
    """What the figures are made from. Scores add up over recordings."""

    tally: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """The values behind each figure that is a median."""
    captions: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    """Each caption with its references."""
    mistakes: list[dict[str, Any]] = field(default_factory=list)

    def add(self, other: "Score") -> "Score":
        self.tally.update(other.tally)
        for name, values in other.samples.items():
            self.samples[name] += values
        self.captions += other.captions
        self.mistakes += other.mistakes
        return self

    def figures(self, meteor: bool = False) -> dict[str, float]:
        medians = {name: median(values) for name, values in self.samples.items() if values}
        found = counted(self.tally) | medians | _caption_figures(tuple(self.captions), meteor)
        return {name: found[name] for name in in_order(found)}


@lru_cache(maxsize=8)
def _caption_figures(captions: tuple[tuple[str, tuple[str, ...]], ...], meteor: bool) -> dict[str, float]:
    """Cached, since every engine of one captioner has the same captions."""
    scores = caption_scores([caption for caption, _ in captions], [wanted for _, wanted in captions], meteor)
    return {_CAPTION_METRICS[name]: percent / 100 for name, percent in scores.items()}


def score_store(truth: Truth, spans: Sequence[Span], memory: SceneMemory, processing: Mapping[int, float], engine: str) -> Score:
    timeline = Timeline(list(memory.history()), spans, truth)
    score = score_detection(truth, timeline, processing) if truth.labels_changes else Score()
    return score.add(_score_objects(truth, timeline, memory)).add(_score_questions(truth, timeline, memory, engine))


def _entry(mistake: Mistake, step: Step | None, **more: Any) -> dict[str, Any]:
    label = mistake.label and {key: value for key, value in mistake.label.items() if key not in ("when", "entry")}
    ids = [report["id"] for report in mistake.reports]
    return {"kind": mistake.kind, "text": mistake.text, "snapshot": step and step.snapshot.id, "changes": ids, "label": label, **more}


def score_detection(truth: Truth, timeline: Timeline, processing: Mapping[int, float]) -> Score:
    """`processing` has the seconds that each snapshot took from its close to its captions, where that was timed."""
    score, steps = Score(), {step.snapshot.id: step for step in timeline.steps}
    labels = [
        {**record, "when": label.when, "entry": entry}
        for entry, label in enumerate(truth.changes)
        if timeline.covers(label.when)
        for record in label.records()
    ]
    reports = [change.to_json() for step in timeline.steps for change in step.changes]
    found, false = match(labels, reports, truth.radius, _timely(labels, reports, timeline, truth.tolerance))
    # A move is told as an add if its new place is seen first. Labels by time hold only the move, so that add is no false alarm.
    timed = (end for label, ends in zip(labels, found, strict=True) if not isinstance(label["when"], str) for end in ends.values())
    explained = {end.report["supersedes"] for end in timed}
    false = [end for end in false if end.report["id"] not in explained or end.report["type"] != "add"]

    def note(mistake: Mistake) -> None:
        step = steps[mistake.reports[-1]["snapshot"]] if mistake.reports else mistake.label and timeline.at(mistake.label["when"])
        before = mistake.label and timeline.before(mistake.label["when"])
        score.mistakes.append(_entry(mistake, step or None, before=before.snapshot.id if before else None))

    score.tally = judge_changes(labels, found, false, note, truth.radius)
    score.tally.update(false_alarms=len({end.report["id"] for end in false}), watched_ms=timeline.duration // 1_000_000)
    # A replace is one entry of the truth file, but two labels.
    for entry, group in groupby(zip(labels, found, strict=True), lambda pair: pair[0]["entry"]):
        written, halves = truth.changes[entry], list(group)
        whole = all(len(ends) == len(SIDES[label["type"]]) for label, ends in halves)
        if whole and not written.optional and (span := timeline.span(written.when)):
            told = sorted({end.report["id"]: end.report for _, ends in halves for end in ends.values()}.items())
            score.captions.append((" ".join(report["caption"] for _, report in told), tuple(references(written))))
            last = told[-1][1]["snapshot"]
            wait = max(steps[last].snapshot.stamp - span[0], 0) / SECOND
            score.samples["wait_s"].append(wait)
            score.samples["delay_s"] += [wait + processing[last]] if last in processing else []
    score.mistakes.sort(key=lambda mistake: mistake["snapshot"] or 0)
    return score


def _timely(labels: Sequence[Record], reports: Sequence[Record], timeline: Timeline, tolerance: float) -> list[dict[int, float]]:
    """For each label, the indices of the reports that are close enough in time, each with a penalty for `match`.

    A label by visit takes that visit's reports. A label by time takes those whose interval, from `earliest` to the close of
    their step, holds the time. It prefers a report that needs no tolerance, the first such report, and one of its own type.
    """
    stamps = {step.snapshot.id: step.snapshot.stamp for step in timeline.steps}
    told = np.array([stamps[report["snapshot"]] for report in reports], np.int64)
    earliest = np.array([report["earliest"] * SECOND for report in reports])
    moves = np.array([report["type"] == "move" for report in reports], bool)

    def rivals(when: Moment, is_move: bool) -> dict[int, float]:
        if not (span := timeline.span(when)):
            return {}
        if isinstance(when, str):
            return dict.fromkeys(np.flatnonzero((span[0] <= told) & (told <= span[1])).tolist(), 0.0)
        miss = np.maximum(earliest - span[0], span[0] - told) / SECOND
        near = np.flatnonzero(miss <= tolerance)
        first = told[near][miss[near] <= 0].min(initial=np.iinfo(np.int64).max)
        handicaps = (miss[near] > 0) + 0.5 * (told[near] > first) + 0.75 * (moves[near] != is_move)
        return dict(zip(near.tolist(), handicaps.tolist(), strict=True))

    return [rivals(label["when"], label["type"] == "move") for label in labels]


def _score_objects(truth: Truth, timeline: Timeline, memory: SceneMemory) -> Score:
    score, moment = Score(), None if truth.objects_at is None else truth.moment(truth.objects_at)
    if (truth.objects or truth.complete) and timeline.covers(moment):
        step = timeline.at(moment)
        listed = [thing.to_json() for thing in memory.objects(step.snapshot.id)] if step else []
        labels = [label.model_dump(exclude={"note"}) for label in truth.objects]
        box = truth.complete.model_dump() if truth.complete else None
        score.tally = judge_objects(labels, listed, lambda mistake: score.mistakes.append(_entry(mistake, step)), truth.object_radius, box)
    return score


def _score_questions(truth: Truth, timeline: Timeline, memory: SceneMemory, engine: str) -> Score:
    score = Score()
    if truth.questions:
        memory.ask("Is there a table?", engine=engine)  # Loads the engine, which is not part of an answer's time
    for label in (label for label in truth.questions if timeline.covers(label.when)):
        step, answer = timeline.at(label.when), None
        if step:
            started = time.perf_counter()
            answer = memory.ask(label.question, step.snapshot.id, engine)
            score.samples["answer_ms"].append(1000 * (time.perf_counter() - started))
        score.add(score_answer(label, answer, step, partial(is_right, accepted=label.answers)))
    return score


def score_answer(label: QuestionLabel, answer: Answer | None, step: Step | None, accepts: Callable[[str], bool]) -> Score:
    """`answer` is None if the question's bag could not be replayed."""
    said = answer.answer if answer and answer.status == "answered" else None
    right = said is not None and accepts(said)
    score = Score(Counter(questions=1, right_answers=int(right), wrong_answers=int(said is not None and not right)))
    if label.type:
        score.tally.update({f"questions.{label.type}": 1, f"right_answers.{label.type}": int(right)})
    if not right:
        text = f"{label.question} -> {said or (answer.status if answer else 'its bag was not replayed')} (expected {label.answers[0]})"
        mistake = Mistake("declined" if said is None else "wrong answer", text, label.model_dump(include={"question", "answers", "type"}))
        score.mistakes.append(_entry(mistake, step, answer=answer and answer.to_json()))
    return score
