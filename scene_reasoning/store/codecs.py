"""How poses and records are stored. Every key is spelt out here, so that renaming a field cannot change the format."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np

from scene_reasoning.scene.frame import Intrinsics, Pose
from scene_reasoning.scene.records import Change, SceneObject

log = logging.getLogger(__name__)

# fmt: off
OBJECT_KEYS = (
    "id", "label", "color", "position", "size", "yaw", "first_seen", "last_seen", "state", "confidence", "material", "shape",
    "alternatives", "support",
)
CHANGE_KEYS = (
    "id", "snapshot", "type", "object", "label", "color", "source", "target", "caption", "confidence", "earliest", "latest", "engine",
    "source_place", "target_place", "old_object", "old_label", "old_color", "supersedes", "zone", "source_zone", "size",
)
# fmt: on
_STORED_ELSEWHERE = ("embedding", "zone", "name")
assert {one.name for one in fields(SceneObject)} == {*OBJECT_KEYS, *_STORED_ELSEWHERE}, "List each field of SceneObject in store/codecs.py"
assert {one.name for one in fields(Change)} == set(CHANGE_KEYS), "List each field of Change in store/codecs.py"


@contextmanager
def skipping_damage(what: str) -> Iterator[None]:
    """Leaves the block with a warning if what it decodes is damaged."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError):
        report_damage(what)


@lru_cache(maxsize=1024)
def report_damage(what: str) -> None:
    """Warns once for each thing."""
    log.warning("The store is damaged, and goes on without %s. Check the disk.", what)


def pack_pose(pose: Pose) -> bytes:
    return pose.astype("<f8").tobytes()


def unpack_pose(data: bytes) -> Pose:
    pose = np.frombuffer(data, "<f8").reshape(4, 4).copy()
    x, y, z, last = pose.tolist()
    if not (abs(sum(value * value for value in x[:3] + y[:3] + z[:3]) - 3) < 0.01 and abs(x[3] + y[3] + z[3]) < 1e9 and last[3] > 0.99):
        raise ValueError("not a rigid transform")
    return pose


def pack_calibration(intrinsics: Intrinsics, shape: tuple[int, ...]) -> str:
    return json.dumps([*map(float, (intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy)), *shape])


def unpack_calibration(text: str) -> tuple[Intrinsics, tuple[int, int]]:
    fx, fy, cx, cy, rows, columns = json.loads(text)
    return Intrinsics(fx=fx, fy=fy, cx=cx, cy=cy), (rows, columns)


def pack_object(thing: SceneObject) -> tuple[str, bytes]:
    """The record, and the embedding."""
    return json.dumps({key: getattr(thing, key) for key in OBJECT_KEYS}), np.asarray(thing.embedding, "<f4").tobytes()


def unpack_object(record: str, embedding: bytes) -> SceneObject:
    values = _values(record)
    values["alternatives"] = tuple(map(tuple, values["alternatives"]))
    return SceneObject(**values, embedding=np.frombuffer(embedding, "<f4"))


def pack_change(change: Change) -> str:
    return json.dumps({key: getattr(change, key) for key in CHANGE_KEYS})


def unpack_change(record: str) -> Change:
    return Change(**_values(record))


def _values(record: str) -> dict[str, Any]:
    """A key that an older format lacks takes the field's default."""
    return {key: tuple(value) if isinstance(value, list) else value for key, value in json.loads(record).items()}
