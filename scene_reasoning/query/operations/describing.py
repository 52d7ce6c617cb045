"""What an object is like, where it is, and how far."""

import math
from collections.abc import Callable
from dataclasses import replace

from scene_reasoning.query.grounding import conditions, events, space
from scene_reasoning.query.grounding.selection import YES, Match, Selector
from scene_reasoning.query.lexicon import is_room
from scene_reasoning.query.operations.results import Result, coordinates, grouped, located, one, place, which_one
from scene_reasoning.query.operations.summary import source_of
from scene_reasoning.query.program import VIEWER, Condition, Declined, Program, Things
from scene_reasoning.query.speech import MOST_NAMED, ago, bare, be, describe, metres, name, phrase, the
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import bottom, gap, radius
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import SceneObject

_SIDES: dict[str, tuple[Callable[[SceneObject], float], str]] = {
    "height": (lambda thing: thing.size[2], "tall"),
    "width": (lambda thing: max(thing.size[:2]), "wide"),
    "depth": (lambda thing: min(thing.size[:2]), "deep"),
    "length": (lambda thing: max(thing.size), "long"),
}


def attribute(selector: Selector, program: Program) -> Result:
    kind, things = program.operation, program.operands[0]
    found = selector.referents(things, with_gone=True)
    groups = grouped(found, lambda thing: getattr(thing, kind))
    if not groups:
        raise Declined("unsupported", f"I could not make out the {kind} of the {found[0].thing.label}.", (found[0].thing,))
    (value, most), made = next(iter(groups.items())), "made of " * (kind == "material")
    share = len(most) / sum(map(len, groups.values()))
    if share == 1 or (things.plural and share > 0.5):
        subject = f"the {most[0].label} {be(most[0])}" if len(most) == 1 else f"{'most of ' * (share < 1)}the {bare(things, True)} are"
        return Result(value, f"{subject} {made}{value}", most, share)
    if things.definite and not things.plural:
        raise which_one(selector, things, found)
    return Result(listed(groups), f"the {bare(things, True)} are {made}{listed(groups)}", [thing for thing, _ in found], 0.8)


def measure(selector: Selector, program: Program) -> Result:
    thing, floor = one(selector, program.operands[0], with_gone=True), selector.room.floor
    if program.operation == "elevation" and relations.on_floor(thing, floor):
        program = replace(program, operation="height")
    if program.operation == "elevation":
        if floor is None:
            raise Declined("not_seen", "I have not seen the floor, so I cannot measure from it.", (thing,))
        height = metres(max(bottom(thing) - floor, 0))
        return Result(height, f"{the(thing)} {be(thing)} about {height} above the floor", [thing])
    if program.operation == "size":
        sides = [*sorted(thing.size[:2], reverse=True), thing.size[2]]
        size = " x ".join(f"{side:.2f}" for side in sides) + " m"
        said = listed(f"{metres(side)} {word}" for side, word in zip(sides, ("long", "wide", "tall"), strict=True))
        return Result(size, f"what I saw of {the(thing)} is {said}", [thing])
    side, word = _SIDES[program.operation]
    return Result(metres(side(thing)), f"what I saw of {the(thing)} is {metres(side(thing))} {word}", [thing])


def portrait(selector: Selector, program: Program) -> Result:
    """All that the map holds about one object."""
    thing = one(selector, program.operands[0])
    looks = [word for word in (thing.shape, thing.material and f"made of {thing.material}") if word]
    said = listed([*looks, f"about {metres(max(thing.size))} at its longest"])
    return Result(name(thing), f"{located(selector, thing)}. It is {said}", [thing])


def distance(selector: Selector, program: Program) -> Result:
    first, second = (one(selector, things) for things in program.operands)
    if first.id == second.id:
        raise Declined("not_seen", f"I have seen only one {first.label}.", (first,))
    if second is selector.index.robot:
        length = metres(gap(first, replace(second, size=(0.0, 0.0, second.size[2]))))
        return Result(length, f"{the(first)} {be(first)} about {length} from me", [first])
    length, centres = metres(gap(first, second)), metres(math.dist(first.position, second.position))
    return Result(length, f"{the(first)} and {the(second)} are about {length} apart, or {centres} from center to center", [first, second])


def direction(selector: Selector, program: Program) -> Result:
    robot = selector.index.robot
    first, second = (one(selector, things) for things in program.operands)
    right, behind = conditions.offset(first, second, robot)
    side = ("right" if right > 0 else "left") if abs(right) > 0.7 * abs(behind) else "behind" if behind > 0 else "front"
    stacked = [
        kind for kind in ("on", "in", "under", "above") if conditions.relation(kind, first, second, selector.index, selector.room) > 0.75
    ]
    kind = stacked[0] if stacked and second is not robot else side
    selector.used_sides |= kind == side
    said = phrase(Condition(kind, (program.operands[1],)))
    return Result(kind, f"{the(first)} {be(first)} {said}", [first], landmarks=[second])


def _asked_place(selector: Selector, thing: SceneObject, asked: Condition) -> str | None:
    """For "what is it on?", "what is it next to?" and "which room is it in?"."""
    room, hint = selector.room, asked.anchors[0].noun if asked.anchors else ""
    if is_room(hint):
        if not thing.zone:
            raise Declined("unsupported", f"It is in no named zone, but {located(selector, thing)}.", (thing,))
        return f"in the {thing.zone}"
    if asked.kind in ("on", "in", "at", "hanging"):
        carriers, fits = room.supports(thing), selector.index.nouns.fits(hint)
        below = next((below for below in carriers if fits.get(below.base.id, 0) > YES), None)
        if below and below.base.label == thing.label:
            return f"{below.word} {the(below.base)}"
        return f"{below.word} the {below.base.label}" if below else place(selector, thing)
    others = [
        other
        for other in room.neighbours(thing)
        if conditions.relation(asked.kind, thing, other, selector.index, room) > YES and not room.is_stacked(thing, other)
    ]
    if not others:
        raise Declined("not_seen", f"I see nothing that {the(thing)} {be(thing)} {phrase(replace(asked, anchors=()))}.", (thing,))
    return phrase(Condition(asked.kind, (Things(min(others, key=lambda other: conditions.distance(thing, other)).label),)))


def _sureness(where: str) -> float:
    """Low for what is left to say when nothing is known to carry a thing."""
    return 0.6 if where.startswith(("near ", "at ", "on the wall")) else 1.0


def _former_place(selector: Selector, things: Things) -> Result:
    found = selector.referents(things, with_gone=True)
    left = [(event, thing) for thing, _ in found for event in selector.index.history.of(thing) if event.source]
    if not left:
        thing = found[0].thing
        if len(found) > 1 or selector.index.history.of(thing):
            raise Declined("not_seen", f"I have not seen {describe(things)} anywhere else.", tuple(thing for thing, _ in found))
        return Result(
            place(selector, thing) or coordinates(thing), f"{located(selector, thing)}, and I have never seen it anywhere else", [thing]
        )
    event, thing = max(left, key=lambda pair: pair[0].change.id)
    before = events.placed(thing, event.source) or thing
    said = source_of(selector, thing, event) or coordinates(before)
    return Result(
        said,
        f"{the(thing)} {be(thing, True)} {said} until {ago(selector.index.calendar.now - event.change.earliest)}",
        [before],
        _sureness(said),
    )


def _zone_place(selector: Selector, area: SceneObject) -> Result:
    robot = selector.index.robot
    large = [thing for thing in selector.room.around(area, radius(area) + 1) if max(thing.size) > conditions.LARGE]
    landmark = min(large, key=lambda thing: math.dist(thing.position[:2], area.position[:2]), default=None)
    said = f"near the {landmark.label}" if landmark else coordinates(area)
    away = "and I am in it" if gap(area, robot) == 0 else f"about {metres(gap(area, robot))} from me"
    return Result(said, f"{the(area)} {be(area)} {said}, {away}", landmarks=[landmark] if landmark else [])


def _own_place(selector: Selector) -> Result:
    robot = selector.index.robot
    large = [thing for thing in selector.room.objects if max(thing.size) > conditions.LARGE]
    landmark = min(large, key=lambda thing: gap(thing, robot), default=None)
    said = f"near the {landmark.label}" if landmark else coordinates(robot)
    return Result(said, f"at my latest look I was {said}", confidence=0.8, landmarks=[landmark] if landmark else [])


def where(selector: Selector, program: Program) -> Result:
    """The place of each operand."""
    each = [_where(selector, replace(program, operands=(things,))) for things in program.operands]
    objects, landmarks = ([thing for result in each for thing in getattr(result, part)] for part in ("objects", "landmarks"))
    said = ", and ".join(result.sentence for result in each)
    return Result(listed(result.answer for result in each), said, objects, min(result.confidence for result in each), landmarks)


def errand(selector: Selector, program: Program) -> Result:
    """For "put the mug on the table": where the thing is, and where its destination is."""
    thing, destination = (_where(selector, replace(program, operands=(things,))) for things in program.operands)
    said = f"I cannot carry things myself, but {thing.sentence}, and {destination.sentence}"
    return thing._replace(sentence=said, landmarks=[*destination.objects, *destination.landmarks])


def _landmark(selector: Selector, thing: SceneObject, where: str) -> SceneObject | None:
    """Something to find a thing by, once its place has been said. What shares its surface is best."""
    room = selector.room
    others = [other for other in room.neighbours(thing) if not room.is_stacked(thing, other) and not where.endswith(other.label)]
    bases = [below.base.id for below in room.supports(thing)]
    beside = [other for other in others if gap(thing, other) < 0.5 and (below := room.support(other)) and below.base.id in bases]
    return relations.landmark_for(thing, beside) or relations.landmark_for(thing, others)


def _where(selector: Selector, program: Program) -> Result:
    things, time = program.operands[0], program.time and program.time.kind
    if things.noun == VIEWER:
        return _own_place(selector)
    if time in ("before", "was"):
        return _former_place(selector, things)
    found = selector.referents(things, with_gone=time == "seen")
    moment = selector.room.moment
    if selector.index.zone_of(found[0].thing):
        return _zone_place(selector, found[0].thing)
    if moment is not None and all(thing.first_seen > moment and max(thing.size) < 0.8 for thing, _ in found):
        raise Declined("not_seen", f"I had not yet seen {describe(things)}.")
    if not things.definite and not things.plural:
        found = [min(found, key=lambda match: gap(match.thing, selector.index.robot) - 20 * match.score)]
    asked = program.tests[0] if program.tests else None
    shown: list[Match] = found[: 5 * MOST_NAMED]
    groups = grouped(shown, lambda thing: (_asked_place(selector, thing, asked) if asked else place(selector, thing)) or coordinates(thing))
    if len(groups) > 1 and not things.plural:
        raise which_one(selector, things, found)
    objects = [thing for thing, _ in found]
    said = listed(list(groups)[:MOST_NAMED])
    if len(found) > 1:
        return Result(said, f"the {bare(things, True)} {'were' if moment else 'are'} {said}", objects)
    thing = objects[0]
    landmark = _landmark(selector, thing, said) if said.startswith(("on ", "in ")) else None
    word = "under" if landmark and relations.under(thing, landmark) > YES else "near"
    parts = [the(thing), be(thing, moment is not None), said, f"{word} the {landmark.label}" if landmark else ""]
    zone = thing.zone and said != f"in the {thing.zone}" and f", in the {thing.zone}"
    if not things.noun and not things.ids and not space.is_loose(thing, selector.index):
        # "Where can I sit?" asks for the chair, and not for what the chair stands on.
        said = f"the {thing.label}"
    return Result(said, " ".join(filter(None, parts)) + (zone or ""), objects, _sureness(said))
