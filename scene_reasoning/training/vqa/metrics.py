"""The paper's figures: accuracy for each group of questions, and the scene graph's recalls (its Table V)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scene_reasoning.evaluation.question_engine import is_right
from scene_reasoning.sim.questions.families import GROUPS
from scene_reasoning.sim.questions.generator import Question

_TOPS = {"object": (5, 10), "predicate": (3, 5), "triplet": (50, 100)}
_BINS = 10


def accuracies(questions: Sequence[Question], answers: Sequence[str]) -> dict[str, float]:
    """In per cent. The class average is the mean over the groups."""
    right = np.array([is_right(question, answer) for question, answer in zip(questions, answers, strict=True)])
    members = {group: np.array([question.type in types for question in questions]) for group, types in GROUPS.items()}
    groups = {group: 100 * float(right[which].mean()) for group, which in members.items() if which.any()}
    return {"questions": len(questions), "overall": 100 * float(right.mean()), "class average": float(np.mean([*groups.values()]))} | groups


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy over ten bins, in points."""
    bins = np.minimum(np.multiply(confidences, _BINS).astype(int), _BINS - 1)
    return 100 * float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum()) / len(right)


class Recalls:
    """Top-k recall of classes, predicates and triplets. Only wrong guesses lower a rank, since a pair may have several true predicates."""

    def __init__(self) -> None:
        self._ranks: dict[str, list[Tensor]] = defaultdict(list)

    def add(self, classes: Tensor | None, true_classes: Tensor, predicates: Tensor | None, truth: Tensor) -> None:
        """One scene's logits. `true_classes` is -1 where there is none, and `truth` marks the predicates of each pair."""
        if classes is not None:
            classes = classes.float().log_softmax(1)
            own = classes.gather(1, true_classes.clamp(min=0)[:, None])
            self._ranks["object"].append(((classes >= own).sum(1) - 1)[true_classes >= 0])
        if predicates is None:
            return
        first, second, predicate = truth.nonzero(as_tuple=True)
        logs = functional.logsigmoid(predicates.float())
        scores = logs[first, second, predicate]
        self._ranks["predicate"].append(((logs[first, second] >= scores[:, None]) & ~truth[first, second]).sum(1))
        if classes is None:
            return
        most = _TOPS["triplet"][-1]
        best = classes.topk(min(most, classes.shape[1])).values
        # The k-th class of one end and the l-th of the other have k * l - 1 pairs above them.
        ours, theirs = (torch.outer(*[torch.arange(1, best.shape[1] + 1)] * 2) <= most + 1).nonzero(as_tuple=True)
        ends, true_ends = best[first][:, ours] + best[second][:, theirs], own[first] + own[second]
        bars = (true_ends + scores[:, None]) - logs[first, second]
        above = ends.shape[1] - torch.searchsorted(ends.sort(1).values, bars - 1e-5)
        ranks = above.sum(1) - ((true_ends >= bars - 1e-5) & truth[first, second]).sum(1)
        self._ranks["triplet"].append(ranks[(true_classes[first] >= 0) & (true_classes[second] >= 0)])

    def figures(self) -> dict[str, float]:
        ranks = {name: torch.cat(each) for name, each in self._ranks.items()}
        return {
            f"{name} R@{top}": 100 * (each < top).float().mean().item() for name, each in ranks.items() for top in _TOPS[name] if len(each)
        }
