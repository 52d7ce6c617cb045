"""Makes a store smaller by deleting pictures. Objects, changes and snapshots stay."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.store.database import Database
from scene_reasoning.store.snapshots import Snapshots

_IMAGES = ("DELETE FROM images WHERE keyframe = ?", "DELETE FROM keyframe_places WHERE id = ?", "DELETE FROM passers WHERE keyframe = ?")


def prune(database: Database, at: int, needed: Collection[int], size: int | None) -> None:
    """Deletes what is least missed first, until the store takes at most `size` bytes. With no size, only outdated keyframes go.

    `at` is the last snapshot processed, and `needed` are the keyframes by which its objects are known.
    """
    outdated, others = _keyframes(Snapshots(database), at, needed)
    bodies = "SELECT rowid FROM objects o WHERE length(body) AND snapshot < (SELECT max(snapshot) FROM objects WHERE id = o.id)"
    pictures = "SELECT change FROM pictures WHERE change IN (SELECT id FROM changes WHERE snapshot < ?) ORDER BY change"
    stages: list[tuple[Sequence[str], Sequence[int]]] = [(_IMAGES, outdated)]
    if size is not None:
        stages += [
            (["UPDATE objects SET body = NULL WHERE rowid = ?"], [one for (one,) in database.rows(bodies)]),
            (["DELETE FROM pictures WHERE change = ?"], [one for (one,) in database.rows(pictures, (at,))]),
            (_IMAGES, others),
        ]
    for statements, ids in stages:
        for one in ids:
            if size is not None and database.size() <= size:
                return
            # One at a time, so that a disk with little room can take the commit and the nodes do not wait.
            with database.transaction() as connection:
                for statement in statements:
                    connection.execute(statement, (one,))
            database.flush()


def _keyframes(snapshots: Snapshots, at: int, needed: Collection[int]) -> tuple[list[int], list[int]]:
    """Those that may go, the longest unseen first: the outdated ones, and the rest.

    Of each viewpoint, the first is what later poses are aligned to, and the last two are what changes are told against.
    """
    withdrawn, viewpoints = set(snapshots.withdrawn(0, at)), defaultdict[tuple[int, ...], list[Keyframe]](list)
    keys = sorted(snapshots.kept(at, seen_by=snapshots.latest()), key=lambda key: (key.seen, key.id))
    for key in keys:
        if key.id not in withdrawn:
            viewpoints[key.viewpoint].append(key)
    useful = {key.id for group in viewpoints.values() for key in (min(group, key=lambda key: key.id), *group[-2:])}
    spare = [key.id for key in keys if key.id not in needed and key.seen < at]
    return [one for one in spare if one not in useful], [one for one in spare if one in useful]
