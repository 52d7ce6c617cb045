"""From the regions of one pair of snapshots to its changes. A move is two regions, which the network is shown as one."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import torch

from scene_reasoning.networks.captioner.language import Statement, parse
from scene_reasoning.networks.captioner.network import ChangeNetwork
from scene_reasoning.scene.frame import Array

INPUTS = ("colors", "depths", "viewpoints", "points")
UNCHANGED = Statement("none")
_BATCH = 16
_ONE_PLACE = 0.3
"""Regions this near, in metres, that say no more than the first are pieces of one object."""


class Reading(NamedTuple):
    caption: str
    statement: Statement
    confidence: float
    """The network's probability that something changed."""
    source: int
    """The index of the region that shows the old state."""
    target: int


@torch.inference_mode()
def read(network: ChangeNetwork, inputs: Mapping[str, Array], centres: Array) -> list[Reading]:
    """Moves come first, and then the rest in the order of their regions. Each input is regions x (before, after) x ..."""
    if not len(centres):
        return []
    before, after = encode(network, inputs)
    singles: list[Reading] = []
    for one in _readings(network, before, after, [(index, index) for index in range(len(centres))]):
        if one.statement.type != "none" and not any(_repeats(one, other, centres) for other in singles):
            singles.append(one)
    gone, came = ([one.source for one in singles if one.statement.type == kind] for kind in ("remove", "add"))
    moves: list[Reading] = []
    spliced = _readings(network, before, after, list(product(gone, came)))
    for one in sorted(spliced, key=lambda one: float(np.linalg.norm(centres[one.source] - centres[one.target]))):
        if one.statement.type == "move" and all(one.source != other.source and one.target != other.target for other in moves):
            moves.append(one._replace(confidence=min(end.confidence for end in singles if end.source in (one.source, one.target))))
    return moves + [one for one in singles if all(one.source not in (move.source, move.target) for move in moves)]


def encode(network: ChangeNetwork, inputs: Mapping[str, Array]) -> tuple[torch.Tensor, torch.Tensor]:
    chunks = [torch.as_tensor(inputs[name], device=network.jet.device).flatten(0, 1).split(_BATCH) for name in INPUTS]
    sides = torch.cat([network.encode(dict(zip(INPUTS, chunk, strict=True))) for chunk in zip(*chunks, strict=True)])
    return sides[0::2], sides[1::2]


def _readings(network: ChangeNetwork, before: torch.Tensor, after: torch.Tensor, ends: list[tuple[int, int]]) -> list[Reading]:
    """Words that follow no template claim nothing."""
    if not ends:
        return []
    sources, targets = torch.tensor(ends).T
    context = network.context(before[sources], after[targets])
    found = zip(network.captions(context), network.probability(context, UNCHANGED).tolist(), ends, strict=True)
    return [Reading(words, said, 1 - same, *end) for words, same, end in found if (said := parse(words))]


def _repeats(one: Reading, other: Reading, centres: Array) -> bool:
    said = all(mine in ("", theirs) for mine, theirs in zip(one.statement[1:], other.statement[1:], strict=True))
    return said and bool(np.linalg.norm(centres[one.source] - centres[other.source]) < _ONE_PLACE)
