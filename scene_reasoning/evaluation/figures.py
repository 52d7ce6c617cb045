"""The figures of an evaluation, and what each one means."""

from functools import lru_cache
from statistics import median

from scene_reasoning.evaluation.captions import caption_scores
from scene_reasoning.evaluation.metrics import change_figures, ratios
from scene_reasoning.evaluation.scoring import Score

MEANINGS = {
    "precision": "Reported ends of changes that are labelled",
    "recall": "Labelled ends of changes that were reported",
    "f1": "The harmonic mean of precision and recall",
    "type": "Found changes rightly told as a move or not",
    "name": "Found ends with an accepted name",
    "color": "Found ends with an accepted colour",
    "caption": "Labelled changes told with the right type and name",
    "truthful": "Captions that are true: labelled ends, fitting nouns and the right type",
    "bleu4": "BLEU-4 of the found changes' captions",
    "rouge_l": "ROUGE-L of the same",
    "meteor": "METEOR of the same",
    "changes": "Labelled changes",
    "false_ends": "Reported ends that are not labelled",
    "false_alarms_per_hour": "Captions with such an end, for each hour recorded",
    "wait_s": "Median seconds from a change to the close of the step that tells it",
    "delay_s": "Median seconds from a change to its caption",
    "object_found": "Labelled objects that are listed at their place",
    "object_recall": "Labelled objects that are listed at their place with an accepted name",
    "object_precision": "Objects listed inside `complete` that are labelled",
    "listed_objects": "Objects listed",
    "qa_right": "Questions answered rightly",
    "qa_wrong": "Questions answered wrongly; the rest were declined",
    "questions": "Questions asked",
    "answer_ms": "Median milliseconds for an answer",
    "replay_s": "Seconds that the replay took",
    "realtime": "Seconds of recording replayed in a second",
}
BY_TYPE = "qa_right."
_CAPTION_METRICS = {"BLEU-4": "bleu4", "ROUGE-L": "rouge_l", "METEOR": "meteor"}


def meaning(figure: str) -> str:
    return MEANINGS.get(figure) or f"Questions of the type {figure.removeprefix(BY_TYPE)} answered rightly"


def is_share(figure: str) -> bool:
    shares = ("precision", "recall", "f1", "type", "name", "color", "caption", "truthful", "qa_right", "qa_wrong")
    return figure in (*shares, *_CAPTION_METRICS.values()) or figure.startswith((BY_TYPE, "object_"))


def in_order(names: set[str]) -> list[str]:
    order = list(MEANINGS)
    return sorted(names, key=lambda name: (order.index(name if name in order else "questions"), name))


@lru_cache(maxsize=8)
def _wording(captions: tuple[tuple[str, tuple[str, ...]], ...], meteor: bool) -> dict[str, float]:
    """The engines of one captioner share their captions."""
    scores = caption_scores([caption for caption, _ in captions], [wanted for _, wanted in captions], meteor)
    return {_CAPTION_METRICS[name]: percent / 100 for name, percent in scores.items()}


def figures(score: Score, meteor: bool) -> dict[str, float]:
    """One with nothing to count is left out."""
    tally = score.tally
    found = change_figures(tally) | _wording(tuple(score.captions), meteor)
    unlabelled = ["changes", "false_ends"] * ("watched_ms" not in tally) + ["listed_objects"] * ("listed_objects" not in tally)
    found = {name: value for name, value in found.items() if name not in unlabelled}
    found |= {name: median(values) for name, values in score.samples.items() if values}
    types = [key.removeprefix("questions.") for key in tally if key.startswith("questions.")]
    found |= ratios(tally, {f"{BY_TYPE}{one}": (f"right_answers.{one}", f"questions.{one}") for one in types})
    found |= ratios(tally, {"qa_right": ("right_answers", "questions"), "qa_wrong": ("wrong_answers", "questions")})
    if tally["questions"]:
        found["questions"] = tally["questions"]
    if tally["watched_ms"]:
        found["false_alarms_per_hour"] = tally["false_alarms"] * 3_600_000 / tally["watched_ms"]
    if tally["replay_ms"]:
        found |= {"replay_s": tally["replay_ms"] / 1000, "realtime": tally["replayed_ms"] / tally["replay_ms"]}
    return {name: found[name] for name in in_order(set(found))}
