"""Which of a view's nested masks are whole things: neither parts of one, nor several that touch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene_reasoning.perception.looks import Look
from scene_reasoning.perception.masks import overlaps
from scene_reasoning.perception.perceiver import Perceiver
from scene_reasoning.perception.segmenter import Proposal
from scene_reasoning.scene.view import View

FURNITURE = 0.6
"""Things longer than this many metres carry others."""


class Piece(NamedTuple):
    proposal: Proposal
    look: Look


def wholes(pieces: Sequence[Piece], view: View, perceiver: Perceiver) -> list[Look]:
    """The largest masks, with groups taken apart and with the things that lie on or in them."""
    if not pieces:
        return []
    pieces = sorted(pieces, key=lambda piece: -int(piece.look.mask.sum()))
    shared = overlaps([piece.look.mask for piece in pieces])
    areas = shared.diagonal()
    within = shared / areas[:, None]

    def children(parent: int) -> list[int]:
        """Its largest sub-masks that do not overlap one another."""
        found: list[int] = []
        for index in range(parent + 1, len(pieces)):
            if within[index, parent] > 0.75 and areas[index] < 0.75 * areas[parent] and within[index, found].sum() < 0.3:
                found.append(index)
        return found

    kept: list[int] = []
    groups: list[int] = []
    for index, piece in enumerate(pieces):
        around = [other for other in kept if within[index, other] > 0.3]
        if any(areas[index] > 0.6 * areas[other] and within[index, other] > 0.6 for other in kept + groups):
            continue
        if within[index, kept].sum() > 0.5 and not (
            around and all(_stands_apart(piece, pieces[other], view, perceiver) for other in around)
        ):
            continue
        parts = [other for other in children(index) if areas[other] > 0.15 * areas[index]]
        is_group = (
            len(parts) > 1 and areas[parts].sum() > 0.7 * areas[index] and _is_group(piece, [pieces[one] for one in parts], perceiver)
        )
        (groups if is_group else kept).append(index)
    return [pieces[index].look for index in kept]


def _unlike(first: Look, second: Look) -> float:
    """From 0, the same colours, to 1."""
    return float(1 - np.minimum(first.palette, second.palette).sum())


def _is_group(piece: Piece, parts: Sequence[Piece], perceiver: Perceiver) -> bool:
    first, second = parts[0].look, parts[1].look
    reach = sum(float(part.box[1][0]) for part in (first, second)) / 2
    if np.linalg.norm((first.box[0] - second.box[0])[:2]) > reach + 0.1 + 0.1 * piece.look.length:
        return True
    if not piece.proposal.boxed or min(first.length, second.length) < 0.04:
        return False
    if piece.look.length > FURNITURE:
        return False
    whole, names = perceiver.name(piece.look), [perceiver.name(look) for look in (first, second)]
    if any(name.roles["object"] - name.partial < 0.5 for name in names):
        return False
    plain = _unlike(first, second) > 0.7 and min(first.palette.max(), second.palette.max()) > 0.7
    differ = not perceiver.namer.related(names[0].noun.name, names[1].noun.name)
    return (plain and whole.confidence < 0.6) or (differ and min(name.fit for name in names) > whole.fit - 1)


def _stands_apart(piece: Piece, parent: Piece, view: View, perceiver: Perceiver) -> bool:
    """Whether a mask inside another is a thing of its own, lying on or in it."""
    look, base = piece.look, parent.look
    if piece.proposal.boxed and piece.proposal.stability < 0.95:
        return False
    if look.mask.sum() > 0.4 * base.mask.sum() or look.length > 0.7 * base.length or _unlike(look, base) < 0.5:
        return False
    if base.length > FURNITURE:
        return not piece.proposal.boxed
    away = (look.box[0] - view.pose[:3, 3])[:2]
    along = (base.points - look.box[0])[:, :2] @ (away / np.linalg.norm(away))
    if min(np.percentile(along, 95), -np.percentile(along, 5)) < 0.012 or look.length < 0.04:
        return False
    name, holder = perceiver.name(look), perceiver.name(base)
    return (
        name.roles["object"] - name.partial > 0.6
        and name.confidence > 0.3
        and not name.noun.holds
        and (holder.noun.holds or holder.confidence < 0.5)
    )
