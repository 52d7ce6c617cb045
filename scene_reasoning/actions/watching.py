"""Sets watches, and tests each change against them.

A rule picks objects by subject and place. An event is a change that takes an object into that set, or out of it.
Checking reads only the stored history, so it gives the same alerts however late, often or interrupted it runs.
"""

import json
import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np
from pydantic import TypeAdapter

from scene_reasoning.actions.rules import ANYTHING, Rule
from scene_reasoning.actions.teaching import noun_in
from scene_reasoning.query.parse.words import squeezed
from scene_reasoning.query.program import Declined
from scene_reasoning.query.speech import name, sentence
from scene_reasoning.scene.english import counted, listed
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.lessons import successors
from scene_reasoning.scene.records import Answer, Change, Scene, SceneObject, Watch
from scene_reasoning.scene.vocabulary import Vocabulary
from scene_reasoning.store.watches import NewAlert, Progress, WatchTables

Resolve: TypeAlias = Callable[[str, Scene | None, str], Answer]
"""From a description, a scene and a conversation to the objects meant."""

_READING = TypeAdapter(Rule)
_INDEFINITE = re.compile(r"(?:an?|any|some|another|anything)\b")
_DETERMINER = re.compile(r"^(?:the|my|our|your|this|that|an?|any|some|another) ")
_WHOLE_MAP = ("room", "house", "building", "scene", "map", "view", "sight", "place", "spot")
_ONE_PLACE = 2.5
"""Metres. A longer move has left its place, even if the new one has the same description, such as another desk."""


class _Waiting(NamedTuple):
    """An event that has yet to last as long as its rule asks."""

    event: int
    change: int
    object: int


def called(thing: SceneObject) -> str:
    """As the robot refers to it: "Mr Bear", or "the red mug"."""
    if not thing.name:
        return f"the {name(thing)}"
    return thing.name if not thing.name.islower() or "'" in thing.name or _DETERMINER.match(thing.name) else f"the {thing.name}"


def present(answer: Answer) -> list[SceneObject]:
    """The objects that a description fits now."""
    return [thing for thing in answer.objects if thing.state != "gone"] if answer.status in ("answered", "ambiguous") else []


class Watcher:
    """Any thread or process may check. The store keeps one alert for each watch and event."""

    def __init__(self, tables: WatchTables, scene_at: Callable[[int], Scene], resolve: Resolve, nouns: Vocabulary) -> None:
        self._tables, self._scene_at, self._resolve, self._nouns = tables, scene_at, resolve, nouns
        self._turn = threading.Lock()

    def add(self, text: str, rule: Rule, scene: Scene | None, zones: Sequence[str], conversation: str) -> tuple[Watch, list[SceneObject]]:
        """The watch, with remarks on how things stand added to its sentence, and its objects. Raises Declined if it could never fire."""
        zone_named = {squeezed(_DETERMINER.sub("", zone.lower())): zone for zone in zones}.get
        if rule.events == ("changes",) and not rule.place and zone_named(squeezed(_DETERMINER.sub("", rule.subject))):
            rule = replace(rule, subject=ANYTHING, place=rule.subject)
        place = _DETERMINER.sub("", re.sub("^(?:its|their) ", "", rule.place))
        if zone := zone_named(squeezed(place)):
            rule = replace(rule, relation="in", place=place, zone=zone)
        elif place in _WHOLE_MAP:
            moved = place in ("place", "spot") and rule.events == ("leaves",) and not rule.seconds
            rule = replace(rule, relation="", place="", events=("moves",) if moved else rule.events)
        unseen_place = self._check_place(rule, scene) if rule.place and not rule.zone else ""
        remarks = [unseen_place]
        things: list[SceneObject] = []
        if rule.subject != ANYTHING:
            answer = self._resolve(rule.subject, scene, conversation)
            if answer.status in ("not_understood", "unsupported"):
                raise Declined(answer.status, answer.sentence)
            if not self._is_known(rule.subject, answer.objects) and (_INDEFINITE.match(rule.subject) or not answer.objects):
                raise Declined("not_understood", f'I know no object called "{rule.subject}", so I cannot watch for it.')
            if not _INDEFINITE.match(rule.subject):
                things = list(answer.objects)
                remarks += [] if things else [f"I have not seen {rule.subject} yet."]
        if things and unseen_place and "leaves" in rule.events:
            # The map lacks the place, so the object could never be seen to leave it. The user knows where it is, and any move counts.
            rule = replace(rule, relation="", place="", events=rule.events if rule.seconds else ("moves",))
        if scene and things:
            inside = self._in_place(rule, scene)
            if rule.events == ("leaves",):
                things = [thing for thing in things if thing.id in inside] or things
            if rule.events == ("leaves",) and inside.isdisjoint(thing.id for thing in things):
                remarks.append("It is not there now.")
            if rule.events == ("arrives",) and not inside.isdisjoint(thing.id for thing in things):
                remarks.append("It is there now.")
            rule = replace(rule, objects=tuple(sorted(thing.id for thing in things)))
        at = scene.snapshot.id if scene else 0
        watch = self._tables.add(" ".join(text.split()), _worded(rule, things), _READING.dump_json(rule).decode(), at)
        return replace(watch, sentence=" ".join(filter(None, [watch.sentence, *remarks]))), things

    def _is_known(self, description: str, things: Sequence[SceneObject]) -> bool:
        """Whether a description is built on a noun of the vocabulary, or on what one of its objects is called."""
        if any(squeezed(word.lower()) in squeezed(description) for thing in things for word in (thing.name, thing.label) if word):
            return True
        words = re.split(r" (?:on|in|at|near|by|next|under|with|that|which|of|to) ", description)[0].split()
        return words[0] == ANYTHING or bool(noun_in(" ".join(words), self._nouns))

    def _check_place(self, rule: Rule, scene: Scene | None) -> str:
        """Returns a remark if the place has not been seen."""
        if _DETERMINER.sub("", rule.place) in ("floor", "ground", "wall"):
            return ""
        things = present(self._resolve(rule.place, scene, ""))
        noun = self._nouns.get(rule.place.split()[-1])
        if not self._is_known(rule.place, things) or (not things and noun and noun.role != "object"):
            raise Declined("not_understood", f'I know no zone or object called "{rule.place}". Add it to the zones in the places file.')
        return "" if things else f"I have not seen {rule.place} yet."

    def check(self, at: int) -> None:
        """Brings every watch up to a processed snapshot. It writes only when something has happened."""
        with self._turn:
            progress, alerts = {}, list[NewAlert]()
            standing = [(watch, reading, stored) for watch, reading, stored in self._tables.standing() if stored.snapshot < at]
            # Most steps change nothing, and need no scene but the last.
            changes = self._scene_at(at).changes if standing else ()
            undone = cache(self._undone)
            for watch, reading, stored in standing:
                rule = _READING.validate_json(reading)
                known = None if stored.waiting is None else [_Waiting(*one) for one in json.loads(stored.waiting)]
                waiting = self._already(rule, stored.snapshot) if known is None else list(known)
                new = changes[bisect_right(changes, stored.snapshot, key=lambda change: change.snapshot) :]
                for number, step in groupby(new, lambda change: change.snapshot):
                    alerts += self._ripened(watch, rule, waiting, number - 1)
                    alerts += self._step(watch, rule, waiting, list(step), undone(number), self._scene_at(number))
                alerts += self._ripened(watch, rule, waiting, at)
                if new or waiting != (known or []) or (known is None and rule.seconds):
                    progress[watch] = Progress(at, json.dumps(waiting))
            if progress:
                self._tables.advance(progress, alerts)

    def _undone(self, number: int) -> Scene:
        """A snapshot's scene with its changes taken back. Unlike the scene before, it holds what was first noticed by its absence."""
        scene = self._scene_at(number)
        things = {thing.id: thing for thing in (*scene.objects, *scene.gone)}
        before = {thing.id: thing for thing in scene.objects}
        for change in reversed(scene.changes[bisect_left(scene.changes, number, key=lambda change: change.snapshot) :]):
            before.pop(change.object, None)
            if change.source and (old := things.get(change.old_object or change.object)):
                support = None if change.type == "move" else old.support
                before[old.id] = replace(old, position=change.source, state="present", support=support, zone=change.source_zone)
        return replace(scene, objects=list(before.values()), gone=[thing for thing in scene.gone if thing.id not in before])

    def _subjects(self, rule: Rule, scene: Scene) -> set[int]:
        """The ids of the objects present that the rule is about."""
        if rule.subject == ANYTHING:
            return {thing.id for thing in scene.objects}
        if not rule.objects:
            return {thing.id for thing in present(self._resolve(_DETERMINER.sub("a ", rule.subject), scene, ""))}
        heirs = successors(scene.changes)
        meant = {heirs.get(identity, identity) for identity in rule.objects}
        # An object that comes back is not always recognised, so a newcomer of its kind and colour stands in while it is away.
        away = [thing for thing in scene.gone if thing.id in meant]
        return {
            thing.id
            for thing in scene.objects
            if thing.id in meant
            or any((thing.label, thing.color) == (old.label, old.color) and thing.first_seen > old.last_seen for old in away)
        }

    def _in_place(self, rule: Rule, scene: Scene) -> set[int]:
        if not rule.place:
            return {thing.id for thing in scene.objects}
        if rule.zone:
            zone = scene.outlines.get(rule.zone)
            inside = zone.holds(np.array([thing.position for thing in scene.objects]).reshape(-1, 3)) if zone else ()
            return {thing.id for thing, held in zip(scene.objects, inside, strict=False) if held}
        relations = [rule.relation] if rule.relation else ["on", "in"]
        return {thing.id for word in relations for thing in present(self._resolve(f"anything {word} {rule.place}", scene, ""))}

    def _members(self, rule: Rule, scene: Scene) -> set[int]:
        return (subjects := self._subjects(rule, scene)) and subjects & self._in_place(rule, scene)

    def _already(self, rule: Rule, at: int) -> list[_Waiting]:
        """What was put in place before a watch with a duration was set, and is still there."""
        if not (at and rule.seconds and rule.events == ("arrives",)):
            return []
        scene = self._scene_at(at)
        members, last = self._members(rule, scene), {change.object: change for change in scene.changes}
        return [_Waiting(change.supersedes or change.id, change.id, identity) for identity, change in last.items() if identity in members]

    def _step(
        self, watch: int, rule: Rule, waiting: list[_Waiting], changes: Sequence[Change], before: Scene, after: Scene
    ) -> Iterator[NewAlert]:
        """The alerts of one snapshot's changes. Events that must last go into `waiting`, and those that have ended are taken out."""
        were, are = self._members(rule, before), self._members(rule, after)
        for change in changes:
            old = change.old_object or change.object
            was, now = change.source is not None and old in were, change.target is not None and change.object in are
            far = bool(change.source and change.target and np.linalg.norm(np.subtract(change.source, change.target)) > _ONE_PLACE)
            stayed = was and now and change.type == "move" and not (far and rule.place and not rule.zone)
            happened = {
                "leaves": was and not stayed,
                "arrives": now and not stayed,
                "moves": was,
                "replaced": was and change.type == "replace",
                "changes": was or now,
            }
            event = change.supersedes or change.id
            if rule.events == ("arrives",):
                waiting[:] = [one for one in waiting if one.event != event and (one.object != old or stayed)]
            elif happened["arrives"]:
                waiting[:] = [one for one in waiting if one.object != change.object and not rule.objects]
            if any(happened[kind] for kind in rule.events):
                if rule.seconds:
                    waiting.append(_Waiting(event, change.id, change.object if rule.events == ("arrives",) else old))
                else:
                    yield _alert(watch, event, change, after, "")

    def _ripened(self, watch: int, rule: Rule, waiting: list[_Waiting], at: int) -> Iterator[NewAlert]:
        """Takes out of `waiting` what has lasted long enough by a snapshot. An object that stays must have been seen to."""
        for one in list(waiting):
            changes = self._scene_at(at).changes
            index = bisect_left(changes, one.change, key=lambda change: change.id)
            if index == len(changes) or (change := changes[index]).id != one.change:
                waiting.remove(one)
                continue

            def lasted(number: int, identity: int = one.object, since: int = change.latest) -> bool:
                scene = self._scene_at(number)
                seen = next((thing.last_seen for thing in scene.objects if thing.id == identity), since)
                return (seen if rule.events == ("arrives",) else scene.snapshot.stamp) - since >= rule.seconds * SECOND

            if lasted(at):
                waiting.remove(one)
                first = bisect_left(range(at), True, change.snapshot, key=lasted)
                state = "It has been there" if rule.events == ("arrives",) else "I have not seen it back"
                yield _alert(watch, one.event, change, self._scene_at(first), f" {state} for {_duration(rule.seconds)}.")


def _alert(watch: int, event: int, change: Change, scene: Scene, more: str) -> NewAlert:
    names = [thing.name for thing in (*scene.objects, *scene.gone) if thing.id in (change.object, change.old_object) and thing.name]
    words = "".join(f"{one[0].upper()}{one[1:]}: " for one in names[:1]) + change.caption + more
    return NewAlert(scene.snapshot.id, change.id, watch, event, words, scene.snapshot.stamp)


def _duration(seconds: float) -> str:
    unit, size = next(pair for pair in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)) if round(seconds) % pair[1] == 0)
    return counted(round(seconds) // size, unit)


def _worded(rule: Rule, things: Sequence[SceneObject]) -> str:
    """The rule as it was understood."""
    subject = (
        called(things[0]) if len(things) == 1 else f'any of {len(things)} objects that fit "{rule.subject}"' if things else rule.subject
    )
    place = f"the zone {rule.zone}" if rule.zone else rule.place
    at = f" {rule.relation or 'on or in'} {place}" if place else ""
    verbs = {
        "leaves": (f"is no longer{at}" if rule.relation not in ("", "on", "in") else f"leaves {place}") if place else "is gone",
        "arrives": f"is put{at}" if place else "is back" if things else "appears",
        "moves": f"is moved or taken{at and ' while' + at}",
        "replaced": f"is replaced{at}",
        "changes": f"arrives, moves or leaves{at}",
    }
    lasting = rule.seconds and f" and stays {'there' if rule.events == ('arrives',) else 'away'} for {_duration(rule.seconds)}"
    return sentence(f"I will tell you if {subject} {listed([verbs[event] for event in rule.events], 'or')}{lasting or ''}")
