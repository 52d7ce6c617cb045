"""The pose graph. A node is a submap: a keyframe, with those that were registered to it from nearby and move with it.

Its edges are registrations between submaps, odometry from each submap to the next one seen, and each submap's pose in the robot's map.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from scene_reasoning.geometry.registration import MOST_SHIFT, MOST_TURN, within_error
from scene_reasoning.localization.optimization import WINDOW, optimized
from scene_reasoning.localization.planar import ARMS, blended, footprint
from scene_reasoning.scene.frame import SECOND, Array, Pose
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.transforms import inverse, separation, transform
from scene_reasoning.store.graph import Edge, GraphTables, Kind

MAP = 0
"""The node of the robot's map frame, as it has been since it last jumped."""
SUBMAP = 1.0
"""A submap's radius, in metres."""
INDEPENDENT = 60 * SECOND
"""Measurements that are closer in time share their errors, and count once."""
LEAST_MOVE = 0.02
"""A submap stays where it is unless the optimum would move what it sees by this many metres."""


class PoseGraph:
    """Collects constraints, and says how each keyframe must move to satisfy them."""

    def __init__(self, tables: GraphTables, header: Callable[[int], Keyframe], keyframes: Iterable[int]) -> None:
        self._tables, self._header, self._members = tables, header, tables.members()
        keys = (header(node) for node in sorted(set(self._members.values())))
        self._poses = {key.id: footprint(key.world_from_camera) for key in keys if key.camera}
        self._members = {keyframe: node for keyframe, node in self._members.items() if node in self._poses}
        self._edges = {edge.key: edge for edge in tables.edges() if self._poses.keys() >= {edge.a, edge.b} - {MAP}}
        self._new_members: dict[int, int] = {}
        self._new_edges: set[tuple[Kind, int, int]] = set()
        self._new_map = False
        self._connected: set[int] | None = None
        for keyframe in sorted(set(keyframes) - self._members.keys()):
            self._adopt(header(keyframe))

    def save(self, snapshot: int) -> None:
        """Call `saved` once the transaction has been committed."""
        self._tables.save(snapshot, self._new_members, (self._edges[key] for key in sorted(self._new_edges)), self._new_map)

    def saved(self) -> None:
        self._new_members, self._new_edges, self._new_map = {}, set(), False

    def node_of(self, keyframe: int) -> int | None:
        return self._members.get(keyframe)

    def pose(self, node: int) -> Pose:
        """`world_from_node`."""
        return self._poses[node]

    def add(self, key: Keyframe, matched: int | None, kind: Kind | None) -> int:
        """Takes in a new keyframe, which fitted the submap `matched` by a constraint of this kind. Returns its node."""
        pose = footprint(key.world_from_camera)
        if matched and kind == "registration" and math.dist(pose[:3, 3], self._poses[matched][:3, 3]) <= SUBMAP:
            self.join(key.id, matched)
            return matched
        self._poses[key.id] = pose
        self.join(key.id, key.id)
        if matched and kind:
            self.measure(kind, matched, key.id, inverse(self._poses[matched]) @ pose, key.stamp)
        return key.id

    def join(self, keyframe: int, node: int) -> None:
        self._members[keyframe] = self._new_members[keyframe] = node

    def measure(self, kind: Kind, a: int, b: int, a_from_b: Pose, stamp: int) -> bool:
        """Adds a measurement to an edge's average. One that contradicts the average replaces it. True if it counted."""
        if a > b:
            a, b, a_from_b = b, a, inverse(a_from_b)
        edge = Edge(kind, a, b, a_from_b, 1, int(stamp))
        if (old := self._edges.get(edge.key)) is None:
            self._connected = None
        elif within_error(old.a_from_b, a_from_b):
            if stamp - old.stamp < INDEPENDENT:
                return False
            count = old.measurements + 1
            edge = edge._replace(a_from_b=blended(old.a_from_b, a_from_b, 1 / min(count, WINDOW)), measurements=count)
        self._edges[edge.key] = edge
        self._new_edges.add(edge.key)
        return True

    def in_map(self, node: int) -> Pose | None:
        """`map_from_node`, if the submap has been seen since the map frame last jumped."""
        return edge.a_from_b if (edge := self._edges.get(("map", MAP, node))) else None

    def seen_in_map(self, node: int) -> int | None:
        """When that pose was last measured."""
        return edge.stamp if (edge := self._edges.get(("map", MAP, node))) else None

    def drop_map(self) -> None:
        """Deletes the edges to the map frame, which no longer hold after it has jumped."""
        self._edges = {key: edge for key, edge in self._edges.items() if edge.kind != "map"}
        self._new_edges &= self._edges.keys()
        self._new_map, self._connected = True, None

    def is_strained(self, node: int, world_from_map: Pose) -> bool:
        """Whether a submap is further from its average pose in the map than noise explains. It is tested ever more seldom."""
        edge = self._edges["map", MAP, node]
        if WINDOW % edge.measurements and edge.measurements % WINDOW:
            return False
        distance, angle = separation(world_from_map @ edge.a_from_b, self._poses[node])
        # The limit starts at the error of one pose, and falls a little faster than the noise of an average does.
        return bool(max(distance / MOST_SHIFT, angle / MOST_TURN) > min(edge.measurements, WINDOW) ** -0.75)

    def is_floating(self, node: int) -> bool:
        """Whether no chain of edges ties a submap to the map frame, so that it may be anywhere."""
        return node not in self._component()

    def floating(self) -> list[int]:
        """The keyframes of the floating submaps, the newest first."""
        if len(connected := self._component()) > len(self._poses):
            return []
        return sorted((keyframe for keyframe, node in self._members.items() if node not in connected), reverse=True)

    def map_points(self) -> tuple[Array, Array, Array]:
        """Points round the submaps that have an edge to the map frame: in the map (N x 3), in the world, and their weights."""
        edges = sorted((edge for edge in self._edges.values() if edge.kind == "map"), key=lambda edge: edge.b)
        poses = np.array([(edge.a_from_b, self._poses[edge.b]) for edge in edges]).transpose(1, 0, 2, 3)
        in_map, in_world = (ARMS @ poses[..., :3, :3].swapaxes(-1, -2) + poses[..., None, :3, 3]).reshape(2, -1, 3)
        return in_map, in_world, np.repeat([min(edge.measurements, WINDOW) / len(ARMS) for edge in edges], len(ARMS))

    def corrections(self, world_from_map: Pose) -> dict[int, Pose]:
        """Optimises what is tied to the map frame, with its oldest submap fixed. Returns `new_world_from_old_world` by keyframe."""
        if len(nodes := self._component() - {MAP}) < 2:
            return {}
        edges = [self._edges[key] for key in sorted(self._edges) if key[2] in nodes]
        best = optimized({MAP: world_from_map} | {node: self._poses[node] for node in nodes}, edges, min(nodes))
        moves = {
            node: best[node] @ inverse(self._poses[node])
            for node in nodes
            if np.linalg.norm(transform(best[node] - self._poses[node], ARMS), axis=1).max() >= LEAST_MOVE
        }
        return {keyframe: moves[node] for keyframe, node in self._members.items() if node in moves}

    def follow(self, moved: Iterable[int]) -> None:
        """Reads the poses of the nodes again, after these keyframes have moved."""
        self._poses |= {node: footprint(self._header(node).world_from_camera) for node in moved if node in self._poses}

    def _component(self) -> set[int]:
        if self._connected is None:
            nodes = np.array([MAP, *sorted(self._poses)])
            ends = np.searchsorted(nodes, np.array([key[1:] for key in self._edges], int).reshape(-1, 2).T).astype(np.int32)
            _, labels = connected_components(coo_matrix((np.ones(ends.shape[1]), ends), (len(nodes), len(nodes))), directed=False)
            self._connected = set(nodes[labels == labels[0]].tolist())
        return self._connected

    def _adopt(self, key: Keyframe) -> None:
        """Ties a keyframe without a node, as in stores of formats 1 and 2, to the nearest submap."""
        nearest = min(self._poses, key=lambda node: math.dist(self._poses[node][:3, 3], key.world_from_camera[:3, 3]), default=None)
        if key.camera:
            self.add(key, nearest, "registration")
