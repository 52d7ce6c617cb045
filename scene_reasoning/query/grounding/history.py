"""The changes of each object, and the objects as they stood earlier."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from scene_reasoning.query.times import ALWAYS, Period
from scene_reasoning.scene.records import Change, Point, SceneObject


class Event(NamedTuple):
    """A change as it touched one object: a replace removes one and adds another."""

    kind: Literal["add", "remove", "move"]
    source: Point | None
    target: Point | None
    change: Change


_KINDS = {"added": {"add"}, "put": {"add", "move"}, "removed": {"remove"}, "moved": {"move"}}


class History:
    """The change log, indexed by object."""

    def __init__(self, changes: Iterable[Change]) -> None:
        changes = list(changes)
        explained = {change.supersedes for change in changes}
        self.changes = [change for change in changes if change.id not in explained]
        self._events: dict[int, list[Event]] = defaultdict(list)
        for change in self.changes:
            if change.type != "replace":
                self._events[change.object].append(Event(change.type, change.source, change.target, change))
                continue
            self._events[change.object].append(Event("add", None, change.target, change))
            if change.old_object is not None:
                self._events[change.old_object].append(Event("remove", change.source, None, change))

    def of(self, thing: SceneObject, period: Period = ALWAYS, kind: str = "changed") -> list[Event]:
        """Oldest first. `kind` is `added`, `put`, `removed`, `moved` or `replaced`; any other word takes them all."""
        events = [event for event in self._events.get(thing.id, ()) if period.start < event.change.latest <= period.end]
        if kind == "replaced":
            return [event for event in events if event.kind == "remove" and event.change.type == "replace"]
        return [event for event in events if event.kind in _KINDS[kind]] if kind in _KINDS else events

    def rewound(self, things: Iterable[SceneObject], moment: int) -> list[SceneObject]:
        """Those that were there at a moment, each where it was. They keep today's names, which are the best known."""
        found = []
        for thing in things:
            following = next((event for event in self._events.get(thing.id, ()) if event.change.latest > moment), None)
            if following is None and thing.state != "gone":
                found.append(thing)
            elif following is None and moment <= thing.last_seen:
                # It went without a caption, as a muted thing does.
                found.append(replace(thing, state="present"))
            elif following and following.source:
                found.append(replace(thing, position=following.source, state="present", support=None))
        return found
