"""Programs for the sentences that match a template of data/idioms.yaml: requests, summaries, states and free space.

A template must match the whole sentence, and each of its slots must parse as a description, so no word is passed over.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from scene_reasoning.query.grounding import uses
from scene_reasoning.query.lexicon import SHAPE_STATES, is_room
from scene_reasoning.query.parse import coverage, templates
from scene_reasoning.query.program import VIEWER, Condition, Declined, Program, Things, Time

Words: TypeAlias = dict[str, str]
"""What each slot of a template holds."""
Described: TypeAlias = dict[str, Things]
"""The slots `a`, `b` and `c`, parsed."""

_ANY = Things(definite=False)
_REFUSALS = {
    "people": "I do not keep track of people.",
    "chore": "I cannot do that myself. I can say where things are.",
    "route": "I do not plan routes. I can tell how wide the gap between two things is.",
}


def _plain(operation: str, _: Words, things: Described) -> Program:
    return Program(operation, tuple(things.values()) or (_ANY,))


def _states(words: Words) -> tuple[Condition, ...]:
    said = ["lying down"] if "fallen" in words else [words[slot] for slot in ("state", "other") if slot in words]
    return tuple(Condition("state" if state in SHAPE_STATES else "detail", value=state) for state in said)


def _has_state(words: Words, things: Described) -> Program:
    states = _states(words)
    if len(states) == 1 and not things["a"].definite:
        return Program("exist", (things["a"].that(*states),))
    return Program("verify" if len(states) == 1 else "choose", (things["a"],), states)


def _any(words: Words, things: Things, *conditions: Condition) -> Program:
    """Whether there are any such things, or which, or how many."""
    operation = "count" if "how" in words else "list" if "what" in words else "exist"
    return Program(operation, (replace(things, definite=False).that(*conditions),))


def _hazards(words: Words, things: Described) -> Program:
    within = [Condition("in", (place,)) for place in things.values()]
    return _any(words, _ANY, Condition("on", (Things("floor"),)), Condition("state", value="loose"), *within)


def _where(words: Words, things: Described) -> Program | None:
    """None for "can you find any mugs", which asks whether there are any."""
    return None if words["a"].startswith("any") else _plain("where", words, things)


def _describe(words: Words, things: Described) -> Program | None:
    """None for "describe the room" and "describe what is on the desk", which ask for a list."""
    return _plain("describe", words, things) if things["a"].noun and not is_room(things["a"].noun) else None


def _errand(words: Words, things: Described) -> Program | None:
    """None for "take me to the door", which asks the way."""
    return None if words["a"].split()[0] in ("me", "us") else _plain("errand", words, things)


def _back(words: Words, things: Described) -> Program:
    """Whether it is there, or if the sentence says since when, whether it has come since."""
    place = [Condition("held", (things["b"],))] if "b" in things else []
    if "last" in words:
        return Program("verify", (things["a"],), (Condition("put"), *place), time=Time("last", words["last"]))
    return Program("verify", (things["a"],), tuple(place)) if place else Program("exist", (things["a"],))


def _purpose(words: Words, _: Described) -> Program | None:
    purpose = {"hungry": "eat", "thirsty": "drink"}.get(words["use"], words["use"])
    program = Program("where", (_ANY.that(Condition("use", value=purpose)),))
    return program if uses.nouns_for(purpose) and not coverage.unused(["to", *purpose.split()], program) else None


_BUILDERS: dict[str, Callable[[Words, Described], Program | None]] = {
    "summary": lambda words, _: Program("changes", (_ANY,), time=Time("recent") if "away" in words else None),
    "missing": lambda words, _: replace(_any(words, _ANY, Condition("removed")), time=Time("ever")),
    "has_state": _has_state,
    "with_state": lambda words, things: _any({"what": ""} | words, things.get("a", _ANY), *_states(words)),
    "blocking": lambda words, things: _any(words, things.get("b", _ANY), Condition("blocking", (things["a"],))),
    "out_of_place": lambda words, _: Program("misplaced" if "what" in words else "out_of_place", (_ANY,)),
    "hazards": _hazards,
    "clear_floor": lambda words, things: replace(_hazards(words, things), operation="none"),
    "self": lambda *_: Program("where", (Things(VIEWER),)),
    "where": _where,
    "describe": _describe,
    "fit": lambda _, things: Program("fit", (things.get("a", _ANY), things["b"])),
    "errand": _errand,
    "back": _back,
    "purpose": _purpose,
}


def idiom(text: str, describe: Callable[[str], Things]) -> Program | None:
    """The program of the first template that fits. Raises Declined for a kind of sentence that the map cannot serve.

    `describe` parses a description, or raises Declined.
    """
    for key, listed in templates.section("idioms").items():
        for template in listed:
            if (words := templates.slots(f"<request> ({template})", text)) is None:
                continue
            if key in _REFUSALS:
                raise Declined("unsupported", _REFUSALS[key])
            try:
                things = {slot: describe(words[slot]) for slot in "abc" if slot in words}
            except Declined:
                continue
            if program := _BUILDERS.get(key, partial(_plain, key))(words, things):
                return program
    return None
