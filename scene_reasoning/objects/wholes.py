"""Which of a view's nested masks are whole things: neither parts of one, nor several that touch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.objects.perceiver import Perceiver
from scene_reasoning.perception.detections import Detection, lift
from scene_reasoning.perception.masks import overlaps
from scene_reasoning.perception.models import Proposal
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import COLORS

FURNITURE = 0.6
"""Things longer than this many metres carry others."""
_VIVID = [COLORS.index(name) for name in ("red", "orange", "yellow", "green", "blue", "purple", "pink")]


class Piece(NamedTuple):
    proposal: Proposal
    look: Detection


def wholes(pieces: Sequence[Piece], view: View, perceiver: Perceiver) -> list[Detection]:
    """The largest masks, with groups taken apart and with the things that lie on or in them."""
    if not pieces:
        return []
    pieces = sorted(pieces, key=lambda piece: -np.count_nonzero(piece.look.mask))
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
        is_group = bool(parts) and _is_group(piece, [pieces[one] for one in parts], areas[parts].sum() / areas[index], perceiver)
        piece.look.apart = within[index, groups].sum() > 0.5
        (groups if is_group else kept).append(index)
    looks = []
    for index in kept:
        look = pieces[index].look
        # A table's mask often takes in what stands on it.
        if look.length > FURNITURE and (
            carried := [pieces[one].look.wide_mask for one in kept if one > index and within[one, index] > 0.5]
        ):
            look = lift(view, look.mask & ~np.logical_or.reduce(carried), pieces[index].proposal.score) or look
            look.outline = pieces[index].look.outline
        looks.append(look)
    return looks


def _unlike(first: Detection, second: Detection) -> float:
    """From 0, the same colours, to 1."""
    return float(1 - np.minimum(first.palette, second.palette).sum())


def _is_group(piece: Piece, parts: Sequence[Piece], share: float, perceiver: Perceiver) -> bool:
    """`share` is how much of the piece its parts fill."""
    looks = [part.look for part in parts[:2]]
    pair = len(looks) == 2 and share > 0.7
    if (
        pair
        and np.linalg.norm((looks[0].box[0] - looks[1].box[0])[:2])
        > sum(look.box[1][0] for look in looks) / 2 + 0.1 + 0.1 * piece.look.length
    ):
        return True
    if piece.look.length > FURNITURE:
        return pair and _unlike(*looks) > 0.6 and _are_two(looks, perceiver)
    if not piece.proposal.boxed:
        return False
    if pair and _unlike(*looks) > 0.7 and min(look.palette[_VIVID].max() for look in looks) > 0.6:
        whole = perceiver.name(piece.look)
        if whole.fit < -2.5 and (whole.confidence < 0.6 or piece.look.outline.solidity < 0.88):
            return True
    if piece.look.outline.solidity > 0.9 or not (own := [part.look for part in parts[:2] if not part.proposal.boxed]):
        return False
    whole = perceiver.name(piece.look)
    return any(
        name.fit > whole.fit and name.confidence - name.partial > 0.4 and not perceiver.namer.related(name.noun.name, whole.noun.name)
        for name in map(perceiver.name, own)
    )


def _are_two(looks: Sequence[Detection], perceiver: Perceiver) -> bool:
    """Such as a television and its stand."""
    first, second = map(perceiver.name_alone, looks)
    return min(first.confidence, second.confidence) > 0.5 and not perceiver.namer.related(first.noun.name, second.noun.name)


def _stands_apart(piece: Piece, parent: Piece, view: View, perceiver: Perceiver) -> bool:
    """Whether a mask inside another is a thing of its own, lying on or in it."""
    look, base = piece.look, parent.look
    if np.count_nonzero(look.mask) > 0.4 * np.count_nonzero(base.mask) or look.length > 0.7 * base.length:
        return False
    if base.length > FURNITURE:
        juts = look.outline.ahead > 0.2
        return (juts or not piece.proposal.boxed) and _unlike(look, base) > (0.3 if juts else 0.5)
    return (not piece.proposal.boxed or piece.proposal.stability > 0.95) and lies_in(look, base, view.pose[:3, 3], perceiver)


def lies_in(look: Detection, base: Detection, camera: Array, perceiver: Perceiver) -> bool:
    """Whether one look shows a thing in an open container, such as fruit in a bowl, and not a label or a lid."""
    if _unlike(look, base) < 0.4 or look.outline.solidity < 0.8 or not 0.035 < look.length < 0.7 * base.length:
        return False
    away = (look.box[0] - camera)[:2]
    along = (base.points - look.box[0])[:, :2] @ (away / np.linalg.norm(away))
    if min(np.percentile(along, 95), -np.percentile(along, 5)) < 0.012:
        return False
    name, holder = perceiver.name_alone(look), perceiver.name(base)
    contents = sum(chance for word, chance in name.alternatives if not perceiver.namer.vocabulary[word].holds)
    return (name.roles["object"] - name.partial) * contents > 0.4 and holder.noun.holds
