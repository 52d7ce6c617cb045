"""Scenes and questions as the network's batches. Training and the service share this."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from scene_reasoning.networks.vqa.design import Card
from scene_reasoning.query.network import geometry
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.query.network.language import Sentence
from scene_reasoning.query.network.terms import Term
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import COLORS, MATERIALS, SHAPES, Point

Arrays = dict[str, Array]


def object_arrays(bodies: Sequence[Body], card: Card) -> Arrays:
    """What `ObjectEmbedding.features` takes. An embedding of another size, from another naming model, is left out."""
    images = np.zeros((len(bodies), card.image_width), np.float32)
    for row, body in zip(images, bodies, strict=True):
        if body.record.embedding is not None and len(body.record.embedding) == len(row):
            row[:] = body.record.embedding
    return {"points": np.stack([geometry.cloud(body, card.design.points) for body in bodies]), "images": images}


class Stage:
    """Some objects, seen from one place. `fits` holds `Terms.fits` for each."""

    def __init__(self, bodies: Sequence[Body], fits: Sequence[dict[str, float]], viewer: Point, floor: float | None, card: Card) -> None:
        self.bodies, self._viewer, self._floor, self._card = bodies, viewer, floor, card
        self._nothing = np.zeros(len(bodies), np.float32)
        self._columns: Arrays = {}
        for place, of_one in enumerate(fits if card.design.perception else ()):
            for word, fit in of_one.items():
                if word not in self._columns:
                    self._columns[word] = self._nothing.copy()
                self._columns[word][place] = fit

    def _table(self, words: Sequence[str]) -> Array:
        return np.array([self._columns.get(word, self._nothing) for word in words], np.float32).reshape(-1, len(self.bodies)).T

    @cached_property
    def arrays(self) -> Arrays:
        things, card = [body.record for body in self.bodies], self._card
        groups = [self._table(words) for words in (COLORS, MATERIALS, SHAPES, sorted({thing.label for thing in things}))]
        units = [group / (np.linalg.norm(group, axis=1, keepdims=True) + 1e-6) for group in groups]
        # What is unknown is like nothing, not even another unknown.
        units[1][[thing.material is None for thing in things]] = units[2][[thing.shape is None for thing in things]] = 0
        alike = np.stack([unit @ unit.T for unit in units], axis=-1)
        sure = [(thing.confidence, thing.material is None, thing.shape is None) for thing in things]
        arrays = {
            "mask": np.ones(len(things), bool),
            "boxes": geometry.boxes(things, self._viewer, self._floor),
            "pairs": np.concatenate([geometry.pairs(things, self._viewer, self._floor), 2 * alike - 1], axis=-1),
            "looks": np.column_stack([*groups[:3], sure]).astype(np.float32),
            "votes": self._table(card.answers),
            "class_votes": self._table(card.classes),
        }
        return arrays | ({"top": geometry.top_view(self.bodies, self._viewer, self._floor)} if card.design.top_view else {})

    def linked(self, sentence: Sentence, terms: Sequence[Term]) -> Arrays:
        """Each term is tied to its last word piece."""
        links, marks = np.zeros((len(self.bodies), len(sentence.ends)), np.float32), np.zeros(len(sentence.ends), np.float32)
        for end, meanings in terms:
            if (piece := next((index for index, reach in enumerate(sentence.ends) if reach > end), None)) is not None:
                links[:, piece], marks[piece] = self._table(meanings).max(axis=1), 1
        return {"links": links, "terms": marks}


def word_arrays(sentence: Sentence) -> Arrays:
    return {"words": sentence.vectors, "word_mask": np.ones(len(sentence.ends), bool)}


def stacked(rows: Sequence[Arrays]) -> dict[str, torch.Tensor]:
    """Each array is padded with zeros to the largest of its name."""
    batch = {}
    for name, first in rows[0].items():
        padded = np.zeros((len(rows), *map(max, zip(*(row[name].shape for row in rows), strict=True))), first.dtype)
        for index, row in enumerate(rows):
            padded[index][tuple(map(slice, row[name].shape))] = row[name]
        batch[name] = torch.from_numpy(padded).float() if padded.dtype == np.float16 else torch.from_numpy(padded)
    return batch
