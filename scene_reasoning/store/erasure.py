"""Takes things out of stored images: people, ignored zones, and whole images."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import reduce

import numpy as np

from scene_reasoning.geometry.covisibility import in_sight
from scene_reasoning.scene.frame import Frame
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.store.codecs import skipping_damage, unpack_change
from scene_reasoning.store.images import pack_color, pack_depth, unpack_color, unpack_depth, without_person
from scene_reasoning.store.snapshots import Snapshots, checksum

VISIBLE = 60
"""A pixel that changes by less than this, of 255, was blank already but for JPEG's ringing."""


def blank_keyframes(snapshots: Snapshots, keyframes: Iterable[int], blanked: Callable[[Frame, Keyframe], Frame]) -> list[int]:
    """Replaces the keyframes' images by what `blanked` leaves of them. Returns those that lost something.

    The pictures of changes that may have been cut from those are deleted.
    """
    with snapshots.database.erasing() as connection:
        touched = [one for one in keyframes if snapshots.box(one) is not None and _blank(connection, snapshots, one, blanked)]
        delete_pictures(connection, snapshots, touched)
    return touched


def blank_people(snapshots: Snapshots, masks: Sequence[tuple[int, bytes]]) -> None:
    """Blanks each packed mask in its keyframe."""

    def blanked(frame: Frame, key: Keyframe) -> Frame:
        return reduce(without_person, (mask for keyframe, mask in masks if keyframe == key.id), frame)

    blank_keyframes(snapshots, sorted({keyframe for keyframe, _ in masks}), blanked)


def _blank(connection: sqlite3.Connection, snapshots: Snapshots, keyframe: int, blanked: Callable[[Frame, Keyframe], Frame]) -> bool:
    key, color, depth = snapshots.keyframe(keyframe)
    before = Frame(key.camera, key.stamp, unpack_color(color), unpack_depth(depth), key.intrinsics, key.map_from_camera)
    if not before.color.any() and not before.depth.any():
        # They are too damaged to tell what they still show.
        delete_images(connection, [keyframe])
        return True
    after = blanked(before, key)
    if np.array_equal(before.depth, after.depth) and np.abs(before.color.astype(np.int16) - after.color).max() < VISIBLE:
        return False
    images = pack_color(after.color), pack_depth(after.depth)
    connection.execute("UPDATE images SET color = ?, depth = ?, checksum = ? WHERE keyframe = ?", (*images, checksum(*images), keyframe))
    return True


def delete_images(connection: sqlite3.Connection, keyframes: Iterable[int]) -> None:
    """The keyframes keep their poses, but are no longer evidence."""
    for keyframe in keyframes:
        connection.execute("DELETE FROM keyframe_places WHERE id = ?", (keyframe,))
        for table in ("images", "passers", "unblanked"):
            connection.execute(f"DELETE FROM {table} WHERE keyframe = ?", (keyframe,))


def delete_pictures(connection: sqlite3.Connection, snapshots: Snapshots, keyframes: Collection[int]) -> None:
    """Deletes the pictures of every change that may have been cut from one of these keyframes."""
    if not keyframes:
        return
    first = min(snapshots.header(keyframe).snapshot for keyframe in keyframes)
    query = "SELECT id, record FROM changes WHERE snapshot >= ? AND id IN (SELECT change FROM pictures)"
    for identity, record in connection.execute(query, (first,)).fetchall():
        shown = True
        with skipping_damage(f"change {identity}"):
            change = unpack_change(record)
            ends = np.array([end for end in (change.source, change.target) if end]).reshape(-1, 3)
            keys = (snapshots.header(keyframe, change.snapshot) for keyframe in keyframes)
            shown = any(key.snapshot <= change.snapshot and in_sight(ends, key).any() for key in keys)
        if shown:
            connection.execute("DELETE FROM pictures WHERE change = ?", (identity,))
