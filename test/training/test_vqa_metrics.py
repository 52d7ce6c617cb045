from itertools import product

import pytest
import torch

from scene_reasoning.sim.questions.generator import Question
from scene_reasoning.training.vqa.metrics import Recalls, accuracies, calibration_error
from scene_reasoning.training.vqa.scoring import least_confidence


def test_accuracy_by_group():
    pairs = [("exist", "yes"), ("exist", "no"), ("exist", "no"), ("query_label", "sofa"), ("less_than", "no")]
    figures = accuracies([Question(type, "?", answer) for type, answer in pairs], ["yes", "no", "yes", "couch", ""])
    groups = {"existence": 200 / 3, "compare integer": 0, "query object": 100}
    assert figures == pytest.approx({"questions": 5, "overall": 60, "class average": 500 / 9} | groups)


def test_calibration_error():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 1.0, 0.5, 0.5], [True, False, True, False]) == pytest.approx(25)


def test_the_threshold_keeps_the_precision_or_is_out_of_reach():
    confidences = [1 - index / 200 for index in range(200)]
    assert 0.45 < least_confidence(confidences, [index < 100 for index in range(200)], 0.9) <= 0.505
    assert least_confidence(confidences, [index % 2 == 0 for index in range(200)], 0.9) > 1
    assert least_confidence([], [], 0.9) > 1


def test_recalls_equal_a_count_over_every_triplet():
    torch.manual_seed(0)
    classes, predicates, labels = 2 * torch.randn(6, 14), torch.randn(6, 6, 9), torch.randint(14, (6,))
    truth, recalls = torch.rand(6, 6, 9) < 0.2, Recalls()
    recalls.add(classes, labels, predicates, truth)
    nouns, links, ranks = classes.double().softmax(1), predicates.double().sigmoid(), {"predicate": [], "triplet": []}
    for a, b, link in truth.nonzero().tolist():
        scores = nouns[a][:, None, None] * nouns[b][:, None] * links[a, b]
        above = scores > scores[labels[a], labels[b], link]
        above[labels[a], labels[b]] &= ~truth[a, b]
        ranks["triplet"].append(int(above.sum()))
        ranks["predicate"].append(int(((links[a, b] > links[a, b, link]) & ~truth[a, b]).sum()))
    ranks["object"] = [int((row > row[label]).sum()) for row, label in zip(nouns, labels, strict=True)]
    tops = [*product(["object"], (5, 10)), *product(["predicate"], (3, 5)), *product(["triplet"], (50, 100))]
    wanted = {f"{name} R@{top}": 100 * sum(rank < top for rank in ranks[name]) / len(ranks[name]) for name, top in tops}
    assert recalls.figures() == pytest.approx(wanted) and 0 < wanted["triplet R@100"] < 100
