"""Prepositional attachment. In "the mug on the desk by the lamp", either the desk or the mug is by the lamp."""

from dataclasses import replace

from scene_reasoning.query.program import PLACES, Condition, Things


def _links(things: Things) -> list[Condition]:
    return [condition for condition in things.conditions if condition.anchors and condition.kind != "is"]


def _without(things: Things, *dropped: Condition) -> Things:
    return replace(things, conditions=tuple(condition for condition in things.conditions if condition not in dropped))


def raised(things: Things, link: Condition) -> Things | None:
    """With the last link of this link's anchor moved up to the things themselves."""
    if len(link.anchors) != 1 or not (inner := _links(link.anchors[0])):
        return None
    return _without(things, link).that(replace(link, anchors=(_without(link.anchors[0], inner[-1]),)), inner[-1])


def others(things: Things) -> list[Things]:
    links = _links(things)
    found = [raised(things, links[-1])] if links else []
    if len(links) > 1 and len(links[-2].anchors) == 1 and links[-1].kind in PLACES:
        found.append(_without(things, *links[-2:]).that(replace(links[-2], anchors=(links[-2].anchors[0].that(links[-1]),))))
    return [reading for reading in found if reading]
