"""What the page shows, as JSON."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.errors import StoreError
from scene_reasoning.evaluation.figures import meaning, number
from scene_reasoning.evaluation.metrics import SIDES
from scene_reasoning.evaluation.outcome import Outcome, Row
from scene_reasoning.memory import SceneMemory
from scene_reasoning.outputs.report.album import Album
from scene_reasoning.scene.frame import SECOND, Array
from scene_reasoning.scene.keyframe import spread_views
from scene_reasoning.scene.level import level_from_map, levelled
from scene_reasoning.scene.places import moved_point
from scene_reasoning.scene.records import Change, Scene
from scene_reasoning.scene.relations import place_of
from scene_reasoning.scene.transforms import thin, transform

_MOST_POINTS, _MOST_VIEWS = 250_000, 200
_FULL_MAPS = 5
"""More stores than this on one page share the points of this many."""

Content = dict[str, Any]


class Scope(NamedTuple):
    """How much of a store goes on the page."""

    pictures: int
    at: int | None = None
    since: int | None = None
    points: int = _MOST_POINTS


def of_store(store: Path, settings: Settings, scope: Scope) -> Content:
    return {"title": store.name, "scenes": [_scene(store, settings, scope, ())], "evaluation": None}


def of_evaluation(outcome: Outcome, folder: Path, settings: Settings, pictures: int) -> Content:
    by_store: dict[str, list[Row]] = {}
    for row in outcome.rows:
        if row.store:
            by_store.setdefault(row.store, []).append(row)
    count = max(len(by_store), 1)
    scope, scenes, notes = Scope(pictures // count, points=_MOST_POINTS * _FULL_MAPS // max(count, _FULL_MAPS)), [], list(outcome.notes)
    for store, rows in by_store.items():
        try:
            scene = _scene(folder / store, settings, scope, rows)
        except StoreError as error:
            notes.append(f"The pictures and the map of {rows[0].recording} are left out. {error}")
            scene = {"mistakes": _mistakes(rows)}
        scenes.append(scene | {"name": f"{rows[0].recording} ({rows[0].captioner})", "settings": rows[0].settings})
    evaluation = {
        "figures": [[name, meaning(name)] for name in outcome.figure_names()],
        "totals": [_column(row, outcome) for row in outcome.totals],
        "rows": [_column(row, outcome) for row in outcome.rows] if len(outcome.rows) > len(outcome.totals) else [],
        "faults": [*outcome.errors, *outcome.misses()],
        "notes": notes,
        "version": {"made": outcome.made} | outcome.version,
    }
    names = list(dict.fromkeys(row.recording for row in outcome.rows))
    return {"title": f"Score of {names[0] if len(names) == 1 else f'{len(names)} recordings'}", "scenes": scenes, "evaluation": evaluation}


def _column(row: Row, outcome: Outcome) -> Content:
    targets = [(one.figure, str(one), one.met_by(row.figures.get(one.figure))) for one in outcome.targets if row.recording is None]
    figures = {name: number(value) for name, value in row.figures.items()}
    return {"recording": row.recording, "title": row.title, "figures": figures, "targets": targets, "failed": bool(row.errors)}


def _mistakes(rows: Sequence[Row]) -> list[Content]:
    """The engines of one captioner share all but their answers."""
    found = [mistake.copy() for row in rows[:1] for mistake in row.mistakes if "answer" not in mistake]
    return found + [mistake | {"engine": row.engine} for row in rows for mistake in row.mistakes if "answer" in mistake]


def _scene(store: Path, settings: Settings, scope: Scope, rows: Sequence[Row]) -> Content:
    with SceneMemory(store, settings, create=False) as memory:
        if not (scene := memory.scene(scope.at)):
            raise StoreError(f"The store {store} has no processed snapshot yet. Replay a bag into it, or wait for the nodes.")
        at, since = scene.snapshot.id, scope.since
        album, alerts, changes = Album(memory, at), memory.alerts(since, at), memory.changes(since, at)
        views = spread_views(album.keyframes, _MOST_VIEWS)
        points, colors = memory.cloud(at, {key.id for key in views})
        points, scene = transform(level_from_map(scene.snapshot), points), levelled(scene)
        # An object that stays gives its alert long after its change.
        wanted = {change.id for change in changes} | {alert.change for alert in alerts}
        changes = [change for change in scene.changes if change.id in wanted]
        pictured = {*_latest([change.id for change in changes], scope.pictures), *_latest([one.change for one in alerts], scope.pictures)}
        cameras = np.array([key.world_from_camera[:3, 3] for key in views]).reshape(-1, 3)
        return {
            "name": store.name,
            "began": scene.began / SECOND,
            "since": None if since is None else since / SECOND,
            "ended": scene.snapshot.stamp / SECOND,
            "snapshots": at,
            "summary": None if rows else memory.summary(since, at).to_json(),
            "warnings": memory.warning_counts(since, at),
            "changes": [_change(change, scene, album.of_change(change.id) if change.id in pictured else []) for change in changes],
            "unpictured": len(wanted - pictured),
            "watches": [watch.to_json() for watch in memory.watches()],
            "alerts": [alert.to_json() for alert in alerts],
            "objects": _objects(scene, changes, since, album, scope.pictures),
            "mistakes": [_illustrated(mistake, album, scene) for mistake in _mistakes(rows)],
            "pictures": album.pictures,
            "floor": scene.floor,
            "cameras": transform(scene.snapshot.map_from_world, cameras).round(2).tolist(),
            "cloud": _cloud(points, colors, settings.voxel, scope.points),
        }


def _latest(ids: list[int], most: int) -> list[int]:
    return ids[::-1][:most]


def _change(change: Change, scene: Scene, pictures: list[int]) -> Content:
    return change.to_json() | {"told": _told(scene, change.snapshot), "pictures": pictures}


def _told(scene: Scene, snapshot: int) -> float:
    return scene.steps[snapshot - 1][1] / SECOND


def _objects(scene: Scene, changes: Sequence[Change], since: int | None, album: Album, pictures: int) -> list[Content]:
    """Those that are there, and those that have gone in the page's period."""
    changed = {identity for change in changes for identity in (change.object, change.old_object)}
    gone, found = [thing for thing in scene.gone if since is None or thing.id in changed], []
    for index, thing in enumerate(sorted((*scene.objects, *gone), key=lambda thing: -thing.last_seen)):
        place = None if thing.state == "gone" else place_of(thing, scene.objects, scene.floor)
        found.append(thing.to_json() | {"picture": album.of_object(thing.id) if index < pictures else None, "place": place})
    return found


def _illustrated(mistake: Content, album: Album, scene: Scene) -> Content:
    """With its pictures, each under a word, and the places to mark on the map."""
    label, now, before = mistake["label"] or {}, mistake["snapshot"], mistake.get("before")
    if not 0 < (now or 0) <= scene.snapshot.id:
        return mistake
    pictures: list[tuple[str, int | None]] = []
    for change in mistake["changes"]:
        pictures += zip(("Before", "After"), album.of_change(change), strict=False)
    places = [label[key] for key in ("from", "to", "position") if label.get(key)]
    if mistake["kind"] == "missed":
        for side in SIDES[label["type"]]:
            place = {"from": "Its old place", "to": "Its new place"}[side]
            if label[side]:
                pictures += [(f"{place}, before", before and album.of_place(label[side], label["size"], now, before))]
                pictures += [(f"{place}, after", album.of_place(label[side], label["size"], now, now, onward=True))]
    elif label.get("position"):
        pictures.append(("Its place", album.of_place(label["position"], label["size"], now, now)))
    elif mistake.get("answer"):
        places = mistake["answer"]["positions"]
        pictures += [("The answer rests on this", album.of_place(place, 0.3, now, now)) for place in places[:4]]
    if not any(picture is not None for _, picture in pictures):
        pictures = [("The views before", before and album.of_step(before)), ("The views then", album.of_step(now))]
    shown = [(words, picture) for words, picture in pictures if picture is not None]
    return mistake | {"told": _told(scene, now), "pictures": shown, "places": list(_in_last_map(places, album, now, scene))}


def _in_last_map(places: Iterable[Any], album: Album, snapshot: int, scene: Scene) -> Iterable[Any]:
    return (moved_point(scene.snapshot.map_from_world @ album.world_from_map(snapshot), place) for place in places)


def _cloud(points: Array, colors: Array, spacing: float, most: int) -> Content:
    """Each coordinate is 16 bits of the longest side."""
    while len(points) > most:
        spacing *= max((len(points) / most) ** 0.5, 1.1)
        points, colors = points[kept := thin(points - points[0], spacing)], colors[kept]
    low = points.min(axis=0) if len(points) else np.zeros(3)
    unit = float((points - low).max(initial=1e-3)) / 65535
    packed = {"points": np.rint((points - low) / unit).astype("<u2"), "colors": colors.astype(np.uint8)}
    return {"low": low.tolist(), "unit": unit, "spacing": spacing} | {
        key: base64.b64encode(v.tobytes()).decode() for key, v in packed.items()
    }
