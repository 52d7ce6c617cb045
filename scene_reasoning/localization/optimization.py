"""Pose graph optimisation in x, y, z and yaw, by SciPy's sparse nonlinear least squares."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from scene_reasoning.localization.planar import level_pose
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.transforms import heading, inverse, separation
from scene_reasoning.store.graph import Edge

DEVIATIONS = {"registration": (0.015, 0.5), "overlap": (0.06, 2.0), "odometry": (0.04, 1.0), "map": (0.05, 2.0)}
"""The standard deviation of one measurement of each kind, in metres and degrees."""
DRIFT = 0.03, 0.1
"""What each metre between two nodes adds to that of odometry."""
WINDOW = 16
"""An edge is a moving average over about this many measurements."""
OUTLIER = 3.0
"""Beyond this many standard deviations, an edge pulls no harder (a soft L1 loss)."""


def optimized(poses: Mapping[int, Pose], edges: Sequence[Edge], fixed: int) -> dict[int, Pose]:
    """The level poses that best satisfy the edges of a connected graph, while one node stays where it is."""
    # The import is slow, and most runs never close a loop.
    from scipy.optimize import least_squares

    nodes = [fixed, *sorted(poses.keys() - {fixed})]
    index = {node: place for place, node in enumerate(nodes)}
    a, b = np.array([(index[edge.a], index[edge.b]) for edge in edges]).T
    measured, weights = _parameters([edge.a_from_b for edge in edges]), 1 / np.array([_deviations(edge) for edge in edges])
    start = _parameters(_along_tree([poses[node] for node in nodes], edges, a, b))

    def predicted(steps: Array) -> tuple[Array, Array, Array]:
        """Each edge's `a_from_b` as the nodes have it, and the cosine and sine of a's yaw."""
        state = start + np.vstack([np.zeros(4), steps.reshape(-1, 4)])
        (x, y, z, yaw), cos, sin = (state[b] - state[a]).T, np.cos(state[a, 3]), np.sin(state[a, 3])
        return np.column_stack([cos * x + sin * y, cos * y - sin * x, z, yaw]), cos, sin

    def residuals(steps: Array) -> Array:
        errors = predicted(steps)[0] - measured
        errors[:, 3] = (errors[:, 3] + np.pi) % (2 * np.pi) - np.pi
        flat: Array = (errors * weights).ravel()
        return flat

    def jacobian(steps: Array) -> Array:
        (relative, cos, sin), one = predicted(steps), np.ones(len(a))
        by_b = [(0, 0, cos), (0, 1, sin), (1, 0, -sin), (1, 1, cos), (2, 2, one), (3, 3, one)]
        by_a = [*((row, column, -value) for row, column, value in by_b), (0, 3, relative[:, 1]), (1, 3, -relative[:, 0])]
        entries = [(row, 4 * ends + column, value) for ends, side in ((a, by_a), (b, by_b)) for row, column, value in side]
        rows = np.concatenate([4 * np.arange(len(a)) + row for row, _, _ in entries])
        values = np.concatenate([value * weights[:, row] for row, _, value in entries])
        matrix: Array = coo_matrix((values, (rows, np.concatenate([one[1] for one in entries]))), (4 * len(a), start.size)).tocsr()[:, 4:]
        return matrix

    steps = least_squares(
        residuals, np.zeros(start.size - 4), jacobian, x_scale="jac", loss="soft_l1", f_scale=OUTLIER, ftol=1e-4, max_nfev=40
    ).x
    state = start + np.vstack([np.zeros(4), steps.reshape(-1, 4)])
    return {node: level_pose(row[:3], row[3]) for node, row in zip(nodes, state, strict=True)}


def _parameters(poses: Sequence[Pose]) -> Array:
    return np.array([(*pose[:3, 3], heading(pose)) for pose in poses])


def _deviations(edge: Edge) -> Array:
    distance = float(np.linalg.norm(edge.a_from_b[:3, 3])) if edge.kind == "odometry" else 0.0
    metres, degrees = (np.array(DEVIATIONS[edge.kind]) + distance * np.array(DRIFT)) / np.sqrt(min(edge.measurements, WINDOW))
    return np.array([metres, metres, metres, np.radians(degrees)])


def _along_tree(poses: list[Pose], edges: Sequence[Edge], a: Array, b: Array) -> list[Pose]:
    """The initial guess: measurements chained from node 0 along the spanning tree of the edges that already fit best.

    A part of the map that was stored under another origin thus starts in the right place, however far it has to turn.
    """
    best: dict[tuple[int, int], tuple[float, Pose]] = {}
    for edge, one, other in zip(edges, a.tolist(), b.tolist(), strict=True):
        distance, angle = separation(poses[one] @ edge.a_from_b, poses[other])
        if (cost := 1 + distance + np.radians(angle)) < best.get((one, other), (np.inf,))[0]:
            best[one, other], best[other, one] = (cost, edge.a_from_b), (cost, inverse(edge.a_from_b))
    costs = coo_matrix(([cost for cost, _ in best.values()], np.array(list(best), np.int32).T), (len(poses), len(poses)))
    order, parents = breadth_first_order(minimum_spanning_tree(costs), 0, directed=False)
    chained = list(poses)
    for node in order[1:].tolist():
        chained[node] = chained[parents[node]] @ best[parents[node], node][1]
    return chained
