"""From the regions of one pair of snapshots to its changes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment

from scene_reasoning.networks.captioner.language import Statement, parse
from scene_reasoning.networks.captioner.network import INPUTS, ChangeNetwork
from scene_reasoning.scene.frame import Array

UNCHANGED = Statement("none")
_BATCH = 16
_ALIKE = 0.2
"""The least Bhattacharyya coefficient of a move's two ends. In validation, 99 % of true pairs exceed it, and 2 % of false ones."""
_ONE_PLACE = 0.3
"""A region within this many metres of an earlier one is a piece of the same object, if its caption names nothing new."""


class Reading(NamedTuple):
    """One change that the network found."""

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
    context, singles = network.context(before, after), list[Reading]()
    for index, (words, same) in enumerate(zip(network.captions(context), network.probability(context, UNCHANGED).tolist(), strict=True)):
        # A caption that fits no template counts as no change.
        one = Reading(words, parse(words) or UNCHANGED, 1 - same, index, index)
        if one.statement != UNCHANGED and not any(_repeats(one, other, centres) for other in singles):
            singles.append(one)
    moves = _moves(network, singles, before, after)
    return moves + [one for one in singles if all(one.source not in (move.source, move.target) for move in moves)]


def encode(network: ChangeNetwork, inputs: Mapping[str, Array]) -> tuple[torch.Tensor, torch.Tensor]:
    chunks = [torch.as_tensor(inputs[name], device=network.jet.device).flatten(0, 1).split(_BATCH) for name in INPUTS]
    sides = torch.cat([network.encode(dict(zip(INPUTS, chunk, strict=True))) for chunk in zip(*chunks, strict=True)])
    return sides[0::2], sides[1::2]


def _moves(network: ChangeNetwork, singles: Sequence[Reading], before: torch.Tensor, after: torch.Tensor) -> list[Reading]:
    """Pairs removals with additions by Hungarian assignment, on the overlap of their distributions over the known objects."""
    gone, came = ([one for one in singles if one.statement.type == kind] for kind in ("remove", "add"))
    then, now = (network.thing(side)[:, 1:].softmax(dim=1).sqrt() for side in (before, after))
    overlap = (then @ now.T).cpu().numpy()[[one.source for one in gone]][:, [one.target for one in came]]
    moves = []
    for row, column in zip(*linear_sum_assignment(np.where(overlap > _ALIKE, overlap, 0), maximize=True), strict=True):
        if overlap[row, column] > _ALIKE:
            old, new = gone[row], came[column]
            thing = network.blueprint.things[int((then[old.source] * now[new.target]).argmax())]
            said = Statement("move", thing, thing)
            moves.append(Reading(said.captions()[0], said, min(old.confidence, new.confidence), old.source, new.target))
    return moves


def _repeats(one: Reading, other: Reading, centres: Array) -> bool:
    said = all(mine in ("", theirs) for mine, theirs in zip(one.statement[1:], other.statement[1:], strict=True))
    return said and bool(np.linalg.norm(centres[one.source] - centres[other.source]) < _ONE_PLACE)
