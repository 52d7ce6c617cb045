"""Runs a trained network over a set: to calibrate it on the validation split, and to score it on the test split."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from scene_reasoning.config import Settings
from scene_reasoning.evaluation.question_engine import is_right
from scene_reasoning.networks.vqa.design import NOT_SEEN, UNSUPPORTED, Card
from scene_reasoning.networks.vqa.network import TransVQA3D
from scene_reasoning.perception.backends.pretrained import placement
from scene_reasoning.query import Answerer
from scene_reasoning.query.network.language import Sentence
from scene_reasoning.sim.questions.generator import Question
from scene_reasoning.training.vqa.metrics import Recalls, accuracies, calibration_error
from scene_reasoning.training.vqa.scans import Scan
from scene_reasoning.training.vqa.sets import Batches

_BATCH = 32
_TEMPERATURES = np.geomspace(0.25, 8, 71).tolist()
_FEWEST = 30
"""With fewer confident validation answers than this, the threshold is set so that `auto` never uses the network."""
_NEVER = 2.0


@torch.inference_mode()
def predicted(network: TransVQA3D, batches: Batches, recalls: Recalls | None = None) -> tuple[list[Question], Tensor]:
    """The questions in the batches' order, and the logits of their answers."""
    device, logits, done = placement(Settings())[0], [], set()
    network.to(device).eval()
    for number, chunks in enumerate(batches.chunks):
        batch = batches[number]
        outputs = network.predict({name: value.to(device) for name, value in batch.items()})
        logits.append(outputs.answers.cpu())
        for index, (example, _) in enumerate(chunks):
            if recalls and network.card.design.sees and example not in done:
                done.add(example)
                classes, predicates = (None if part is None else part[index].cpu() for part in (outputs.classes, outputs.predicates))
                recalls.add(classes, batch["classes"][index], predicates, batch["predicates"][index])
    network.cpu()
    return [question for number in range(len(batches)) for question in batches.questions(number)], torch.cat(logits)


def _best(card: Card, logits: Tensor) -> tuple[list[str], list[float]]:
    confidences, places = (logits / card.temperature).softmax(1).max(1)
    return [card.answers[place] for place in places.tolist()], confidences.tolist()


def least_confidence(confidences: Sequence[float], right: Sequence[bool], precision: float) -> float:
    """The lowest confidence above which the share of right answers, less one standard error, reaches `precision`."""
    order = np.argsort(confidences)[::-1]
    counts = np.arange(1, len(order) + 1)
    shares = np.cumsum(np.array(right, bool)[order]) / counts
    enough = np.flatnonzero((shares - np.sqrt(shares * (1 - shares) / counts) >= precision) & (counts >= _FEWEST))
    return confidences[order[enough[-1]]] if len(enough) else _NEVER


def calibrated(network: TransVQA3D, batches: Batches, precision: float | None) -> Card:
    """The temperature that fits best and, given a `precision`, the threshold for questions that the parser cannot read.

    The threshold is never under `precision`, since many confident answers would otherwise hide the errors of doubtful ones.
    """
    card, (questions, logits) = network.card, predicted(network, batches)
    known = [index for index, question in enumerate(questions) if question.answer in card.answers]
    if not known or "answer" not in card.design.losses:
        return card.model_copy(update={"threshold": _NEVER})
    truth = torch.tensor([card.answers.index(questions[index].answer) for index in known])
    temperature = min(_TEMPERATURES, key=lambda value: torch.nn.functional.cross_entropy(logits[known] / value, truth).item())
    card = card.model_copy(update={"temperature": temperature, "threshold": _NEVER})
    if precision is None:
        return card
    answerer = Answerer(Settings(engine="program"))
    scans = [example.scan for chunks in batches.chunks for example, chunk in chunks for _ in chunk]
    offered = [
        (confidence, is_right(question, answer))
        for scan, question, answer, confidence in zip(scans, questions, *_best(card, logits), strict=True)
        if question.answer and answer not in (UNSUPPORTED, NOT_SEEN) and confidence >= precision
        if answerer.is_for_network(answerer.ask(question.text, scan.scene))
    ]
    threshold = least_confidence([confidence for confidence, _ in offered], [right for _, right in offered], precision)
    return card.model_copy(update={"threshold": threshold})


def shuffled(scans: Sequence[Scan]) -> list[Scan]:
    """Each scan's questions, with another scan's scene."""
    order = random.Random(0).sample(range(len(scans)), len(scans))
    other = dict(zip(order, order[1:] + order[:1], strict=True))
    return [replace(scans[other[at]], questions=[replace(one, roles=()) for one in scan.questions]) for at, scan in enumerate(scans)]


def scores(network: TransVQA3D, scans: Sequence[Scan], said: Sequence[Sequence[Sentence]], with_program: bool) -> Iterator[dict[str, Any]]:
    card, recalls, batches = network.card, Recalls(), Batches(scans, said, network.card, _BATCH)
    questions, logits = predicted(network, batches, recalls)
    if "answer" not in card.design.losses:
        yield {"engine": card.design.model} | recalls.figures()
        return
    answers, confidences = _best(card, logits)
    error = calibration_error(confidences, list(map(is_right, questions, answers)))
    yield {"engine": card.design.model} | accuracies(questions, answers) | {"calibration error": error} | recalls.figures()
    if card.design.sees:
        asked, logits = predicted(network, Batches(shuffled(scans), said, card, _BATCH))
        yield {"engine": f"{card.design.model}, scenes shuffled"} | accuracies(asked, _best(card, logits)[0])
    if with_program:
        yield from _beside_the_program(scans, card, {id(q): pair for q, *pair in zip(questions, answers, confidences, strict=True)})


def _beside_the_program(scans: Sequence[Scan], card: Card, networks: dict[int, list[Any]]) -> Iterator[dict[str, Any]]:
    """Scores the program engine on the same perceived objects, alone and with the network as its fallback."""
    answerer, questions, alone, together = Answerer(Settings(engine="program")), [], [], []
    for scan in scans:
        for question in scan.questions:
            reply, (answer, confidence) = answerer.ask(question.text, scan.scene), networks[id(question)]
            offered = answerer.is_for_network(reply) and confidence >= card.threshold and answer not in (UNSUPPORTED, NOT_SEEN)
            questions.append(question)
            alone.append(reply.answer or "")
            together.append(answer if offered else alone[-1])
    for engine, answers in (("program", alone), ("auto", together)):
        yield {"engine": engine} | accuracies(questions, answers) | {"unanswered": 100 * answers.count("") / len(answers)}
