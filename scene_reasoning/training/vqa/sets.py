"""The generated scans as they are trained and tested on: rare answers dropped, the rest balanced, and all in batches."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from scene_reasoning.config import Settings
from scene_reasoning.files import atomic_write
from scene_reasoning.networks.vqa.design import ROLES, Card, Design
from scene_reasoning.query.network.inputs import Arrays, Stage, object_arrays, stacked, word_arrays
from scene_reasoning.query.network.language import Language, Sentence
from scene_reasoning.query.network.terms import Terms
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.sim.questions.generator import Question, balanced
from scene_reasoning.training.vqa.declines import with_declines
from scene_reasoning.training.vqa.generation import read_census, read_scans
from scene_reasoning.training.vqa.pool import Split
from scene_reasoning.training.vqa.recipe import Recipe, SetName
from scene_reasoning.training.vqa.scans import Scan

_QUESTIONS_A_SCENE = 8
"""Questions about one scene in a batch. They share the cost of encoding its objects."""


def chosen_scans(recipe: Recipe, folder: Path, name: SetName, split: Split) -> list[Scan]:
    """The choice depends on the data alone, so that every network meets the same questions. CLEVR3D's own are left as they are."""
    scans = read_scans(recipe.data, folder, name, split)
    if not (recipe.data.clevr3d and name == "plain"):
        pool, families = set(read_census(folder).pool(recipe.fewest_answers)), defaultdict(list)
        for question in (question for scan in scans for question in scan.questions if question.answer in pool):
            families[question.family].append(question)
        rng = random.Random(0)
        kept = {id(question) for family in families.values() for question in balanced(rng.sample(family, len(family)))}
        scans = [replace(scan, questions=[question for question in scan.questions if id(question) in kept]) for scan in scans]
    if recipe.declined and split != "test":
        scans = list(with_declines(scans, recipe.declined, recipe.wordings, f"{name} {split}"))
    return [scan for scan in scans if scan.questions]


def sentences(scans: Sequence[Scan], design: Design, folder: Path) -> list[list[Sentence]]:
    """For each scan's questions. The encoder is frozen, so its output is kept in the data's folder."""
    texts, language = (
        [question.text for scan in scans for question in scan.questions],
        Language(design, Settings(threads=torch.get_num_threads())),
    )
    if not texts:
        return []
    path = folder / "words" / f"{hashlib.sha256(json.dumps([design.encoder, design.encoder_layers, texts]).encode()).hexdigest()[:24]}.npy"
    if not path.exists():
        with atomic_write(path) as draft:
            np.save(draft, np.concatenate(language.vectors(texts)))
    ends = language.ends(texts)
    each = map(Sentence, np.split(np.asarray(np.load(path, mmap_mode="r")), np.cumsum(list(map(len, ends)))), ends)
    return [[next(each) for _ in scan.questions] for scan in scans]


class Example:
    """A scan as arrays, each made when first needed."""

    def __init__(self, scan: Scan, sentences: Sequence[Sentence], card: Card, terms: Terms) -> None:
        self.scan, self.sentences, self._card, self._terms = scan, sentences, card, terms
        self._asked: dict[int, Arrays] = {}
        self._labels = frozenset(body.record.label for body in scan.bodies)

    @cached_property
    def _stage(self) -> Stage:
        scan = self.scan
        return Stage(scan.bodies, [self._terms.fits(body) for body in scan.bodies], scan.viewer, scan.floor, self._card)

    @cached_property
    def scene(self) -> Arrays:
        scan, card, count = self.scan, self._card, len(self.scan.bodies)
        edges, real = np.zeros((count, count, len(card.predicates)), bool), np.array(list(map(bool, scan.labels)))
        for index, predicate in enumerate(card.predicates):
            if predicate in scan.relations:
                subjects, objects = scan.relations[predicate]
                edges[subjects, objects, index] = True
        known = (real[:, None] & real & ~np.eye(count, dtype=bool))[..., None] & np.isin(card.predicates, list(scan.relations))
        classes = np.array([card.classes.index(label) + 1 if label in card.classes else 0 for label in scan.labels])
        return self._stage.arrays | object_arrays(scan.bodies, card) | {"classes": classes, "predicates": edges, "predicates_known": known}

    def asked(self, index: int) -> Arrays:
        if index not in self._asked:
            question, count = self.scan.questions[index], len(self.scan.bodies)
            roles = np.zeros((count, ROLES), bool)
            for role, places in enumerate(question.roles):
                roles[list(places), role] = True
            links = self._stage.linked(self.sentences[index], self._terms.find(question.text, self._labels))
            self._asked[index] = links | {"roles": roles, "roles_known": np.full((count, 1), bool(question.roles))}
        return self._asked[index]


class Batches:
    """Questions of about one length, on scenes of about one size, so that little is padding. They are the same for every design."""

    def __init__(self, scans: Sequence[Scan], said: Sequence[Sequence[Sentence]], card: Card, size: int) -> None:
        self._card, terms, rng = card, Terms(load_vocabulary()), random.Random(0)
        self._answers = {answer: index for index, answer in enumerate(card.answers)}
        self._of_type: dict[str, set[str]] = defaultdict(set)
        each, chunks = min(size, _QUESTIONS_A_SCENE), []
        for scan, sentences in zip(scans, said, strict=True):
            example, order = Example(scan, sentences, card, terms), np.argsort([len(one.ends) for one in sentences], kind="stable")
            chunks += [(example, chunk.tolist()) for chunk in np.array_split(order, -(-len(order) // each))]
            for question in scan.questions:
                self._of_type[question.type].add(question.answer)
        chunks.sort(key=lambda chunk: (len(chunk[0].sentences[chunk[1][-1]].ends) // 3, len(chunk[0].scan.bodies), rng.random()))
        self.chunks = [chunks[start : start + size // each] for start in range(0, len(chunks), size // each)]

    def __len__(self) -> int:
        return len(self.chunks)

    def questions(self, number: int) -> list[Question]:
        return [example.scan.questions[index] for example, chunk in self.chunks[number] for index in chunk]

    def __getitem__(self, number: int) -> dict[str, torch.Tensor]:
        chunks, questions = self.chunks[number], self.questions(number)
        allowed = np.zeros((len(questions), len(self._answers)), bool)
        for row, question in zip(allowed, questions, strict=True):
            answers = [question.answer] if question.answer else self._of_type[question.type]
            row[[self._answers[answer] for answer in answers if answer in self._answers]] = True
        batch = stacked([word_arrays(example.sentences[index]) for example, chunk in chunks for index in chunk])
        batch["allowed"] = torch.from_numpy(allowed)
        if not self._card.design.sees:
            return batch
        batch |= stacked([example.scene for example, _ in chunks]) | stacked([one.asked(index) for one, chunk in chunks for index in chunk])
        counts = torch.tensor([len(chunk) for _, chunk in chunks])
        return batch | {"classes": batch["classes"] - 1, "scene": torch.repeat_interleave(counts), "first": counts.cumsum(0) - counts}
