"""A bounding volume hierarchy over one model's triangles, and rays through it."""

import numpy as np
from numba import njit

from scene_reasoning.scene.frame import Array

_LEAF = 2
_DEPTH = 64
"""Enough for any mesh, because each split halves the triangles."""


@njit(cache=True)
def build(corners: Array) -> tuple[Array, Array, Array]:
    """Each node's box; its first child, 0 and the split's axis, or for a leaf its first triangle and their count; the triangles' order."""
    count = len(corners)
    order = np.arange(count)
    boxes = np.empty((2 * count, 6), np.float32)
    links = np.zeros((2 * count, 3), np.int32)
    links[0, 1] = count
    node, nodes = 0, 1
    while node < nodes:
        first, size = links[node, 0], links[node, 1]
        widest, axis = -1.0, 0
        for k in range(3):
            low, high, least, most = np.inf, -np.inf, np.inf, -np.inf
            for i in range(first, first + size):
                a, b, c = corners[order[i], 0, k], corners[order[i], 1, k], corners[order[i], 2, k]
                start, end = min(a, b, c), max(a, b, c)
                low, high, least, most = min(low, start), max(high, end), min(least, start + end), max(most, start + end)
            boxes[node, k], boxes[node, k + 3] = low - 1e-5, high + 1e-5
            if most - least > widest:
                widest, axis = most - least, k
        if size > _LEAF:
            held, middles = order[first : first + size].copy(), np.empty(size, np.float32)
            for i in range(size):
                a, b, c = corners[held[i], 0, axis], corners[held[i], 1, axis], corners[held[i], 2, axis]
                middles[i] = min(a, b, c) + max(a, b, c)
            for i, rank in enumerate(np.argsort(middles)):
                order[first + i] = held[rank]
            links[nodes, 0], links[nodes, 1] = first, size // 2
            links[nodes + 1, 0], links[nodes + 1, 1] = first + size // 2, size - size // 2
            links[node, 0], links[node, 1], links[node, 2] = nodes, 0, axis
            nodes += 2
        node += 1
    return boxes[:nodes], links[:nodes], order


@njit(cache=True, fastmath=True, error_model="numpy")
def trace(
    boxes: Array,
    links: Array,
    edges: Array,
    order: Array,
    model_from_rays: Array,
    rays: Array,
    window: Array,
    index: int,
    reach: Array,
    owner: Array,
    face: Array,
    weights: Array,
) -> None:
    """Casts a window (top, bottom, left, right) of rays from one origin, and records hits nearer than `reach`, in ray lengths."""
    m = model_from_rays
    ox, oy, oz = m[0, 3], m[1, 3], m[2, 3]
    stack = np.empty(_DEPTH, np.int32)
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            x, y, z = rays[row, column, 0], rays[row, column, 1], rays[row, column, 2]
            dx = m[0, 0] * x + m[0, 1] * y + m[0, 2] * z
            dy = m[1, 0] * x + m[1, 1] * y + m[1, 2] * z
            dz = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z
            # Fast maths assumes that nothing is infinite.
            ix = 1 / dx if abs(dx) > 1e-12 else 1e12
            iy = 1 / dy if abs(dy) > 1e-12 else 1e12
            iz = 1 / dz if abs(dz) > 1e-12 else 1e12
            best, top = reach[row, column], 1
            stack[0] = 0
            while top:
                top -= 1
                node = np.uint32(stack[np.uint32(top)])
                x0, x1 = (boxes[node, 0] - ox) * ix, (boxes[node, 3] - ox) * ix
                y0, y1 = (boxes[node, 1] - oy) * iy, (boxes[node, 4] - oy) * iy
                z0, z1 = (boxes[node, 2] - oz) * iz, (boxes[node, 5] - oz) * iz
                if max(min(x0, x1), min(y0, y1), min(z0, z1), 0.0) > min(max(x0, x1), max(y0, y1), max(z0, z1), best):
                    continue
                first, size, axis = links[node, 0], links[node, 1], links[node, 2]
                if size == 0:
                    backwards = (dx if axis == 0 else dy if axis == 1 else dz) < 0
                    stack[np.uint32(top)], stack[np.uint32(top + 1)] = first + 1 - backwards, first + backwards
                    top += 2
                for i in range(np.uint32(first), np.uint32(first + size)):
                    ax, ay, az = edges[i, 1, 0], edges[i, 1, 1], edges[i, 1, 2]
                    bx, by, bz = edges[i, 2, 0], edges[i, 2, 1], edges[i, 2, 2]
                    px, py, pz = dy * bz - dz * by, dz * bx - dx * bz, dx * by - dy * bx
                    determinant = ax * px + ay * py + az * pz
                    if abs(determinant) < 1e-14:
                        continue
                    sx, sy, sz = ox - edges[i, 0, 0], oy - edges[i, 0, 1], oz - edges[i, 0, 2]
                    u = (sx * px + sy * py + sz * pz) / determinant
                    if u < -1e-6 or u > 1 + 1e-6:
                        continue
                    qx, qy, qz = sy * az - sz * ay, sz * ax - sx * az, sx * ay - sy * ax
                    v, t = (dx * qx + dy * qy + dz * qz) / determinant, (bx * qx + by * qy + bz * qz) / determinant
                    if v >= -1e-6 and u + v <= 1 + 1e-6 and 0 < t < best:
                        best = t
                        reach[row, column], owner[row, column], face[row, column] = t, index, order[i]
                        weights[row, column, 0], weights[row, column, 1] = u, v
