"""The pose graph's tables."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from scene_reasoning.scene.frame import Pose
from scene_reasoning.store.codecs import pack_pose, skipping_damage, unpack_pose
from scene_reasoning.store.database import Database

Kind: TypeAlias = Literal["registration", "overlap", "odometry", "map"]
KINDS: tuple[Kind, ...] = ("registration", "overlap", "odometry", "map")


class Edge(NamedTuple):
    """A constraint between the nodes `a` and `b`."""

    kind: Kind
    a: int
    b: int
    a_from_b: Pose
    """A shift and a turn about the vertical: the mean of the measurements."""
    measurements: int
    stamp: int
    """Of the last measurement."""

    @property
    def key(self) -> tuple[Kind, int, int]:
        return self.kind, self.a, self.b


class GraphTables:
    """Reads and writes the edges, and the node on which each keyframe rides."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def members(self) -> dict[int, int]:
        return dict(self._database.rows("SELECT keyframe, node FROM graph_members ORDER BY keyframe"))

    def edges(self) -> list[Edge]:
        found = []
        for kind, a, b, pose, count, stamp in self._database.rows("SELECT kind, a, b, a_from_b, count, stamp FROM graph_edges"):
            with skipping_damage(f"the pose graph's edge from {a} to {b}"):
                found.append(Edge(KINDS[KINDS.index(kind)], a, b, unpack_pose(pose), max(1, count), stamp))
        return found

    def save(self, snapshot: int, members: Mapping[int, int], edges: Iterable[Edge], new_map: bool) -> None:
        """With `new_map`, the stored edges to the map frame are deleted first."""
        with self._database.transaction() as connection:
            if new_map:
                connection.execute("DELETE FROM graph_edges WHERE kind = 'map'")
            connection.executemany("REPLACE INTO graph_members VALUES (?, ?)", members.items())
            connection.executemany(
                """INSERT INTO graph_edges VALUES (?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET a_from_b = excluded.a_from_b, count = excluded.count, stamp = excluded.stamp""",
                [(*edge.key, pack_pose(edge.a_from_b), edge.measurements, edge.stamp, snapshot) for edge in edges],
            )
