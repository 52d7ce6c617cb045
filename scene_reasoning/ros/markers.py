"""What RViz draws. Markers carry the time 0, which RViz reads as now, so that they show for a bag from any year."""

import itertools
import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from scene_reasoning.ros.conversions import Fields, header, point
from scene_reasoning.scene.frame import SECOND, Array
from scene_reasoning.scene.records import Answer, Change, Scene, SceneObject

_Color = tuple[float, float, float]

CHANGE_COLORS: dict[str, _Color] = {
    "add": (0.1, 0.8, 0.3),
    "remove": (0.95, 0.2, 0.2),
    "move": (0.2, 0.55, 1.0),
    "replace": (1.0, 0.6, 0.1),
}
_ARROW, _CUBE, _LINE_LIST, _TEXT = 0, 1, 5, 9
_DELETE, _DELETE_ALL = 2, 3
_GROUPS = ("objects", "labels", "changes", "arrows", "captions")
_STATE_COLORS: dict[str, _Color] = {"present": (0.85, 0.85, 0.85), "unconfirmed": (0.45, 0.45, 0.45)}
_ANSWER_COLOR: _Color = (1.0, 0.95, 0.1)
_ANSWER_SECONDS = 60
_RECENT = 600 * SECOND
_MOST_CHANGES = 10
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_EDGES = [corner for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1 for corner in (a, b)]


def recent_changes(scene: Scene) -> list[Change]:
    """The last few changes of the last ten minutes, and in any case all of this snapshot's."""
    latest = [change for change in scene.changes[-_MOST_CHANGES:] if change.latest >= scene.snapshot.stamp - _RECENT]
    own = list(itertools.takewhile(lambda change: change.snapshot == scene.snapshot.id, reversed(scene.changes)))[::-1]
    return max(own, latest, key=len)


def scene_markers(scene: Scene, frame: str) -> Fields:
    """Labelled boxes, and the recent changes with their captions. The first markers clear those before, but not the answer's."""
    markers = [{"header": header(frame, 0), "ns": group, "id": -1, "action": _DELETE_ALL} for group in _GROUPS]
    for index, (state, color) in enumerate(_STATE_COLORS.items()):
        things = [thing for thing in scene.objects if thing.state == state]
        if things:
            markers.append(_boxes(frame, "objects", index, things, color, 0.004))
        markers += [_text(frame, "labels", thing.id, thing.label, _above(thing, 0.04), color, 0.05) for thing in things]
    known = {thing.id: thing for thing in (*scene.gone, *scene.objects)}
    for change in recent_changes(scene):
        color, thing = CHANGE_COLORS[change.type], known.get(change.object)
        place = change.target or change.source or (0.0, 0.0, 0.0)
        size, yaw = (thing.size, thing.yaw) if thing else ((0.1, 0.1, 0.1), 0.0)
        box = _marker(frame, "changes", change.id, _CUBE, color, [side + 0.02 for side in size], alpha=0.5)
        box["pose"] = {"position": point(place), "orientation": {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}}
        markers += [box, _text(frame, "captions", change.id, change.caption, np.add(place, (0, 0, size[2] / 2 + 0.25)), color, 0.07)]
        if change.type == "move":
            markers.append(_marker(frame, "arrows", change.id, _ARROW, color, (0.02, 0.06, 0.08)))
            markers[-1]["points"] = [point(change.source), point(change.target)]
    return {"markers": markers}


def answer_markers(answer: Answer, frame: str) -> Fields:
    """The objects behind an answer, and its sentence above them. They take the place of the last answer's."""
    if not answer.objects:
        return {"markers": [{"header": header(frame, 0), "ns": "answer", "id": index, "action": _DELETE} for index in (0, 1)]}
    markers = [
        _boxes(frame, "answer", 0, answer.objects, _ANSWER_COLOR, 0.015),
        _text(frame, "answer", 1, textwrap.shorten(answer.sentence, 200), _above(answer.objects[0], 0.55), _ANSWER_COLOR, 0.07),
    ]
    return {"markers": [marker | {"lifetime": {"sec": _ANSWER_SECONDS}} for marker in markers]}


def _marker(frame: str, group: str, index: int, kind: int, color: _Color, scale: Sequence[float], alpha: float = 1.0) -> Fields:
    looks = {"color": dict(zip("rgba", (*color, alpha), strict=True)), "scale": point(scale), "pose": {"orientation": {"w": 1.0}}}
    return {"header": header(frame, 0), "ns": group, "id": index, "type": kind, "frame_locked": True, **looks}


def _boxes(frame: str, group: str, index: int, things: Iterable[SceneObject], color: _Color, width: float) -> Fields:
    points: list[Fields] = []
    for thing in things:
        cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
        corners = (_CORNERS * thing.size) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + thing.position
        points += map(point, corners[_EDGES].tolist())
    return _marker(frame, group, index, _LINE_LIST, color, (width, 0, 0)) | {"points": points}


def _text(frame: str, group: str, index: int, text: str, position: Array, color: _Color, height: float) -> Fields:
    # RViz 2 takes the width of a space from scale.x, and its font has only ASCII.
    marker = _marker(frame, group, index, _TEXT, color, (0.4 * height, 0, height))
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    marker["text"] = textwrap.fill(plain.encode("ascii", "replace").decode(), 32)
    marker["pose"]["position"] = point(position)
    return marker


def _above(thing: SceneObject, gap: float) -> Array:
    return np.add(thing.position, (0, 0, thing.size[2] / 2 + gap))
