"""A snapshot in the formats of other tools."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from scene_reasoning.errors import SettingsError, StoreError
from scene_reasoning.files import atomic_write, writing
from scene_reasoning.memory import SceneMemory
from scene_reasoning.query.grounding.conditions import REACH
from scene_reasoning.scene import relations
from scene_reasoning.scene.boxes import radius
from scene_reasoning.scene.frame import SECOND, Array
from scene_reasoning.scene.level import levelled
from scene_reasoning.scene.records import Scene

_RELATIONS = {"above": relations.above, "under": relations.under, "beside": relations.beside, "near": relations.near}
_REACH = max(REACH.values())
"""No relation holds between footprints further apart than this, in metres."""


def export(memory: SceneMemory, folder: Path, at: int | None, parts: Sequence[str] = ()) -> Iterator[Path]:
    """Writes some of `PARTS`, by default all. Yields each file or folder once it is whole."""
    if unknown := [part for part in parts if part not in PARTS]:
        raise SettingsError(f"'{unknown[0]}' cannot be exported. Choose from {', '.join(PARTS)}.")
    if not (scene := memory.scene(at)):
        raise StoreError("The store has no processed snapshot yet. Replay a bag into it, or wait for the nodes.")
    with writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        chosen = [PARTS[part] for part in dict.fromkeys(parts or PARTS)]
        if taken := [name for name, _ in chosen if (folder / name).exists()]:
            raise SettingsError(f"{folder / taken[0]} exists already. Name a new folder.")
        for name, write in chosen:
            # A part that is cut short must not pass for a whole one, nor block the next try.
            with atomic_write(folder / name, private=True) as draft:
                write(memory, scene, draft)
            yield folder / name


def _records(points: Array, kind: Any, colors: Array) -> bytes:
    """Points that are far from the map's origin come as float64, and stay so."""
    records = np.empty(len(points), [("position", f"<f{points.itemsize}", 3), ("color", *kind)])
    records["position"], records["color"] = points, colors
    return records.tobytes()


def _ply(memory: SceneMemory, scene: Scene, path: Path) -> None:
    points, colors = memory.cloud(scene.snapshot.id)
    kind = "double" if points.itemsize == 8 else "float"
    fields = [f"property {kind} {axis}" for axis in "xyz"] + [f"property uchar {color}" for color in ("red", "green", "blue")]
    head = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}", *fields, "end_header", ""]
    path.write_bytes("\n".join(head).encode() + _records(points, ("u1", 3), colors))


def _pcd(memory: SceneMemory, scene: Scene, path: Path) -> None:
    """The colour is 0x00RRGGBB in the bits of a float, as PCL's PointXYZRGB has it."""
    points, colors = memory.cloud(scene.snapshot.id)
    fields = ["VERSION 0.7", "FIELDS x y z rgb", f"SIZE {3 * f'{points.itemsize} '}4", "TYPE F F F F", "COUNT 1 1 1 1"]
    head = [*fields, f"WIDTH {len(points)}", "HEIGHT 1", "VIEWPOINT 0 0 0 1 0 0 0", f"POINTS {len(points)}", "DATA binary", ""]
    path.write_bytes("\n".join(head).encode() + _records(points, ("<u4",), colors.astype(np.uint32) @ [1 << 16, 1 << 8, 1]))


def _keyframes(memory: SceneMemory, scene: Scene, folder: Path) -> None:
    for kind in ("color", "depth"):
        (folder / kind).mkdir(parents=True)
    entries, lines = [], ["# timestamp tx ty tz qx qy qz qw"]
    for key in memory.keyframes(scene.snapshot.id):
        files = {"color": f"color/{key.id:06}.jpg", "depth": f"depth/{key.id:06}.png"}
        for name, data in zip(files.values(), memory.images(key.id), strict=True):
            (folder / name).write_bytes(data)
        pose = scene.snapshot.map_from_world @ key.world_from_camera
        lens = {"width": key.shape[1], "height": key.shape[0], **key.intrinsics._asdict()}
        head = {"id": key.id, "snapshot": key.snapshot, "camera": key.camera, "stamp": key.stamp / SECOND}
        entries.append(head | files | lens | {"map_from_camera": pose.tolist()})
        numbers = (*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat())
        lines.append(" ".join([f"{key.stamp // SECOND}.{key.stamp % SECOND:09}", *(f"{value:.6f}" for value in numbers)]))
    (folder / "trajectory.txt").write_text("\n".join(lines) + "\n")
    _write(folder / "keyframes.json", scene, depth_unit=0.001, keyframes=entries)


def _graph(memory: SceneMemory, scene: Scene, path: Path) -> None:
    objects, gone = ([thing.to_json() for thing in things] for things in (scene.objects, scene.gone))
    edges = [dict(zip(("subject", "relation", "object"), edge, strict=True)) for edge in _edges(levelled(scene))]
    _write(path, scene, floor=scene.floor, zones=list(scene.zones), objects=objects, relations=edges, gone=gone)


def _edges(scene: Scene) -> Iterator[tuple[int, str, int]]:
    things = scene.objects
    tree, widest = KDTree(np.array([thing.position[:2] for thing in things]).reshape(-1, 2)), max(map(radius, things), default=0)
    for thing in things:
        around = tree.query_ball_point(thing.position[:2], radius(thing) + widest + _REACH, return_sorted=True)
        others = [things[index] for index in around if things[index] is not thing]
        if support := relations.support_of(thing, others, scene.floor):
            yield thing.id, support.word, support.base.id
        yield from ((thing.id, word, other.id) for other in others for word, degree in _RELATIONS.items() if degree(thing, other) > 0.5)


def _changes(memory: SceneMemory, scene: Scene, path: Path) -> None:
    _write(path, scene, changes=[change.to_json() for change in scene.changes])


def _write(path: Path, scene: Scene, **content: Any) -> None:
    path.write_text(json.dumps({"snapshot": scene.snapshot.id, "stamp": scene.snapshot.stamp / SECOND, **content}, indent=1) + "\n")


PARTS: dict[str, tuple[str, Callable[[SceneMemory, Scene, Path], None]]] = {
    "ply": ("cloud.ply", _ply),
    "pcd": ("cloud.pcd", _pcd),
    "keyframes": ("keyframes", _keyframes),
    "graph": ("scene_graph.json", _graph),
    "changes": ("changes.json", _changes),
}
