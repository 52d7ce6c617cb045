"""Whether something is so, and which of several is."""

from collections.abc import Sequence
from dataclasses import replace

from scene_reasoning.query.grounding import conditions, space
from scene_reasoning.query.grounding.conditions import UNKNOWN
from scene_reasoning.query.grounding.evidence import require_a_comparison, require_a_look, require_the_right_place
from scene_reasoning.query.grounding.ranking import leads
from scene_reasoning.query.grounding.selection import NO, YES, Selector
from scene_reasoning.query.lexicon import SHAPE_STATES
from scene_reasoning.query.operations.results import Result, located, verdict, which_one
from scene_reasoning.query.program import ATTRIBUTES, DEGREES, EVENTS, PLACES, SAMES, SIDES, Condition, Declined, Program, Things
from scene_reasoning.query.speech import bare, be, comparative, describe, inventory, metres, phrase, the
from scene_reasoning.scene.english import listed
from scene_reasoning.scene.records import SceneObject


def _joint(selector: Selector, tests: Sequence[Condition], things: Sequence[SceneObject]) -> list[float]:
    return [min(each) for each in zip(*(selector.test(test, things) for test in tests), strict=True)]


def _all_alike(selector: Selector, kind: str, things: Sequence[SceneObject]) -> float:
    if len(things) < 2:
        raise Declined("not_seen", f"I have seen only one {things[0].label}.", tuple(things))
    return min(conditions.relation(kind, other, things[0], selector.index, selector.room) for other in things[1:])


def _occupancy(selector: Selector, place: SceneObject, test: Condition) -> str:
    """What keeps a place from being clear, or that nothing does. Empty for any other test."""
    kind = SHAPE_STATES[test.value] if test.kind == "state" else ""
    if kind not in ("clear", "blocked", "occupied"):
        return ""
    things = space.occupants(place, selector.index, selector.room, kind == "blocked")
    before = kind == "blocked" or space.is_passage(place, selector.index)
    holds = space.is_loose(place, selector.index) or selector.index.vocabulary.is_a(place.label, "sink")
    word = "in" if selector.index.zone_of(place) or (holds and not before) else "in front of" if before else "on"
    if not things:
        require_a_look(selector, place)
    if not things and any(selector.index.vocabulary.is_a(place.label, kind) for kind in ("seat", "bed")):
        selector.caveat("I do not keep track of people.")
    return f"I see {inventory(things, most=4) or 'nothing'} {word} {the(place)}"


def _instead(selector: Selector, thing: SceneObject, test: Condition) -> str:
    """What is so, after a "no"."""
    if test.kind == "state" and (said := _occupancy(selector, thing, test)):
        return said
    if test.kind in PLACES and not test.negated:
        return located(selector, thing)
    if test.kind in ATTRIBUTES - {"size"}:
        return f"the {thing.label} {be(thing)} {phrase(Condition(test.kind, value=getattr(thing, test.kind) or 'not known'))}"
    return f"{the(thing)} {be(thing)} {phrase(replace(test, negated=not test.negated))}"


def _change_fits(selector: Selector, tests: Sequence[Condition], found: Sequence[SceneObject]) -> list[float]:
    """One of a kind gone here and one new there, in one look, is one thing that perception did not know again."""
    history, period = selector.index.history, selector.period
    came = {event.change.snapshot for thing in found if thing.state != "gone" for event in history.of(thing, kind="added")}
    fits = []
    for thing, fit in zip(found, _joint(selector, tests, found), strict=True):
        if tuple(tests) == (Condition("moved"),) and fit < NO:
            # What has left its place was moved. What has just turned up may have come from a place not yet looked at.
            fit = 0.8 if thing.state == "gone" and history.of(thing, period) else UNKNOWN * bool(period.words and history.of(thing, period))
        elif thing.state == "gone" and any(event.change.snapshot in came for event in history.of(thing)[-1:]):
            fit = 0.0
        fits.append(fit)
    return fits


def _verify_change(selector: Selector, program: Program) -> Result:
    things, history, period = program.operands[0], selector.index.history, selector.period
    selector.referents(things, with_gone=True)
    matches = selector.presumed(things, with_gone=True)
    found = [thing for thing, score in matches if score >= 0.75 * matches[0].score]
    # What left before the period is beside the point, if there is anything else.
    found = [thing for thing in found if thing.state != "gone" or history.of(thing, period)] or found
    of_all = things.plural and any(test.kind in ("stayed", "stayed_on") for test in program.tests)
    score, thing = (min if of_all else max)(zip(_change_fits(selector, program.tests, found), found, strict=True), key=lambda pair: pair[0])
    events = [event for one in (found if score < NO else [thing]) for event in history.of(one, period)]
    if not events:
        require_a_comparison(selector, found)
    caption = max(events, key=lambda event: event.change.id).change.caption if events else ""
    said = caption[:1].lower() + caption[1:] or f"I have seen no change to {describe(things)} {period.words}".strip()
    return verdict(score, said, said, f"what happened to {the(thing)}", [thing])


def _check_one_anchor(selector: Selector, thing: SceneObject, tests: Sequence[Condition]) -> None:
    """Next to one of two chairs is next to "the chair", but bigger than one of them is not bigger than it."""
    for test in tests:
        if test.kind in DEGREES | SAMES | SIDES and test.anchors and test.anchors[0].definite and not test.anchors[0].plural:
            rivals = [m for m in selector.known_anchors(test.anchors[0]) if m.score == 1 and m.thing.id != thing.id]
            fits = [conditions.relation(test.kind, thing, other, selector.index, selector.room) for other, _ in rivals]
            if fits and max(fits) > YES and min(fits) < NO:
                raise which_one(selector, test.anchors[0], rivals)


def verify(selector: Selector, program: Program) -> Result:
    things, tests = program.operands[0], program.tests
    if any(test.kind in EVENTS for test in tests):
        return _verify_change(selector, program)
    about_place = all(test.kind in PLACES for test in tests)
    try:
        found = selector.referents(things, with_gone=True)
    except Declined:
        # Seen since, but not there at the time asked about.
        if selector.room.moment is None or not about_place:
            raise
        later = Selector(selector.index, selector.index.now, selector.period).referents(things, with_gone=True)
        return Result("no", f"No, {the(later[0].thing)} {be(later[0].thing, True)} not there", [later[0].thing], 0.8)
    objects = [thing for thing, _ in found]
    if about_place and objects[0].state == "gone":
        return Result("no", f"No. {selector.departure(objects[0])}", objects[:1], 0.9)
    claim = listed(map(phrase, tests))
    if tests[0].kind in SAMES | {"beside", "near", "far"} and not tests[0].anchors:
        score = _all_alike(selector, tests[0].kind, objects)
        score, subject = 1 - score if tests[0].negated else score, f"the {bare(things, True)} are"
        return verdict(score, f"{subject} {claim}", f"{subject} {phrase(replace(tests[0], negated=not tests[0].negated))}", claim, objects)
    fits = _joint(selector, tests, objects)
    _check_one_anchor(selector, objects[0], tests)
    if not things.plural and not about_place and max(fits) > YES and min(fits) < NO:
        raise which_one(selector, things, found)
    score, thing = (min if things.plural else max)(zip(fits, objects, strict=True), key=lambda pair: pair[0])
    if selector.room.moment is not None and thing.first_seen > selector.room.moment and max(thing.size) < 0.8:
        raise Declined("not_seen", f"I had not yet seen {the(thing)}.", (thing,))
    subject = (
        f"{describe(things)} are" if things.plural and len(found) > 1 else f"{the(thing)} {be(thing, selector.room.moment is not None)}"
    )
    anchors = [match.thing for test in tests for anchor in test.anchors for match in selector.known_anchors(anchor) if match.score == 1]
    if anchors and all(anchor.id == thing.id for anchor in anchors):
        raise Declined("not_seen", f"Both descriptions fit only {the(thing)}.", (thing,))
    if score < NO:
        require_the_right_place(selector, thing, tests)
    so = _occupancy(selector, thing, tests[0]) or f"{subject} {claim}"
    result = verdict(score, so, _instead(selector, thing, tests[0]), f"whether {subject} {claim}", objects if things.plural else [thing])
    return result._replace(landmarks=anchors)


def _short(option: Condition, options: Sequence[Condition]) -> str:
    """The words that tell an option from the others."""
    if option.value:
        return option.value
    if len({other.anchors for other in options}) == 1:
        return (
            phrase(option)
            .removesuffix(" " + describe(option.anchors[0]) if option.anchors else "")
            .removeprefix("to the ")
            .removesuffix(" of")
            .removesuffix(" than")
        )
    return bare(option.anchors[0]) if option.anchors and option.kind in ("is", "nearest", "farthest") else phrase(option)


def _option_scores(selector: Selector, thing: SceneObject, options: Sequence[Condition]) -> list[float]:
    if options[0].kind == "state":
        # Of "empty or full", only the first can be seen, and it rules out the second.
        fits = [space.state(one.value, thing, selector.index, selector.room) if one.kind == "state" else None for one in options]
        return (
            [fit or 0.0 for fit in fits] if any(fit and fit > YES for fit in fits) else [selector.test(one, [thing])[0] for one in options]
        )
    ranked = [option.kind in ("nearest", "farthest") for option in options]
    if not any(ranked):
        return [selector.test(option, [thing])[0] for option in options]
    if not all(ranked):
        raise Declined("not_understood", "I did not understand what to compare.")
    return leads([selector.standings(option, [thing])[0] for option in options])


def _winner(scores: Sequence[float]) -> int | None:
    best, second = sorted(scores, reverse=True)[:2]
    return scores.index(best) if best > 0.3 and best - second > 0.12 else None


def choose(selector: Selector, program: Program) -> Result:
    things, options = program.operands[0], program.tests
    found = selector.referents(things, with_gone=not any(option.kind in PLACES for option in options))
    scores = [_option_scores(selector, thing, options) for thing, _ in found[:20]]
    winners = {_winner(each) for each in scores} - {None}
    thing = found[0].thing
    if len(winners) > 1:
        raise which_one(selector, things, found)
    best = winners.pop() if winners else None
    if best is None and max(scores[0]) < NO and options[0].kind not in ("material", "shape", "state"):
        return Result("neither", f"Neither: {_instead(selector, thing, options[0])}", [thing], 0.7)
    if best is None:
        raise Declined("ambiguous", f"I cannot tell whether {the(thing)} {be(thing)} {listed(map(phrase, options), 'or')}.", (thing,))
    said = f"{the(thing)} {be(thing)} {phrase(options[best])}" + f": {metres(max(thing.size))} at its longest" * (
        options[best].kind == "size"
    )
    if options[best].kind == "color" and max(each[best] for each in scores) < YES:
        said = f"the {thing.label} looks {thing.color} to me, which is nearer to {options[best].value}"
    return Result(_short(options[best], options), said, [thing for thing, _ in found], max(each[best] for each in scores))


def _contest(selector: Selector, program: Program) -> tuple[list[SceneObject], list[float]]:
    """An object for each operand, and the degree to which it is the one that the test picks."""
    if len(program.operands) < 2 or not program.tests:
        raise Declined("not_understood", "I did not understand what to compare.")
    test = program.tests[0]
    rivals = [selector.referents(things, with_gone=test.kind in EVENTS) for things in program.operands]
    # "The round table or the table" are two things, even if both fit the second.
    taken = {found[0].thing.id for found in rivals if len(found) == 1}
    rivals = [[match for match in found if len(found) == 1 or match.thing.id not in taken] or found for found in rivals]

    each_of = [[thing for thing, _ in found] for found in rivals]
    standings = [selector.standings(test, things) if test.is_superlative else _joint(selector, program.tests, things) for things in each_of]
    best = [max(each) if test.kind == "nearest" or not test.is_superlative else each[0] for each in standings]
    first = best.index(max(best))
    if test.is_superlative and test.kind != "nearest":
        for i, (things, found) in enumerate(zip(program.operands, rivals, strict=True)):
            others = max(value for j, value in enumerate(best) if j != i)
            if any((value > others) != (i == first) for value in standings[i][1:]) and not things.plural:
                raise which_one(selector, things, found)
    objects = [found[each.index(value)].thing for found, each, value in zip(rivals, standings, best, strict=True)]
    return objects, leads(best) if test.is_superlative else best


def pick(selector: Selector, program: Program) -> Result:
    objects, scores = _contest(selector, program)
    best, claim = _winner(scores), listed(map(comparative if len(objects) == 2 else phrase, program.tests))
    if best is None:
        raise Declined("ambiguous", f"I cannot tell which is {claim}: {listed(map(the, objects), 'or')}.", tuple(objects))
    winner = Things(program.operands[best].noun or objects[best].label, program.operands[best].conditions)
    same_noun = sum(things.noun == winner.noun for things in program.operands) > 1
    answer = objects[best].name or bare(
        winner if same_noun else replace(winner, conditions=tuple(c for c in winner.conditions if c.kind in ATTRIBUTES))
    )
    return Result(
        answer, f"{the(objects[best])} {be(objects[best])} {claim}", [objects[best], *objects[:best], *objects[best + 1 :]], scores[best]
    )


def outdo(selector: Selector, program: Program) -> Result:
    """Whether the first operand is the one that the test picks."""
    objects, scores = _contest(selector, program)
    said = [f"{the(thing)} {be(thing)} {comparative(program.tests[0])}" for thing in objects]
    return verdict(scores[0], said[0], said[1], f"whether {said[0]}", objects)


def prefer(selector: Selector, program: Program) -> Result:
    """Whether the operand is nearer to (or farther from) the test's first anchor than its second."""
    options = tuple(replace(test, anchors=(anchor,)) for test in program.tests for anchor in test.anchors)
    if len(options) < 2:
        raise Declined("not_understood", "I did not understand what to compare.")
    found = choose(selector, replace(program, tests=options))
    answer = "yes" if found.answer == _short(options[0], options) else "no"
    return found._replace(answer=answer, sentence=f"{answer.capitalize()}, {found.sentence}")
