"""Turns one model's hits into colour."""

import math

from numba import njit

from scene_reasoning.scene.frame import Array


@njit(cache=True, fastmath=True, error_model="numpy")
def shade(
    normals: Array,
    uv: Array,
    paint: Array,
    tints: Array,
    layouts: Array,
    texels: Array,
    camera_from_model: Array,
    rays: Array,
    window: Array,
    index: int,
    depth: Array,
    owner: Array,
    face: Array,
    weights: Array,
    lamps: Array,
    sway: Array,
    up: Array,
    sunlit: Array,
    color: Array,
    facing: Array,
) -> None:
    """Lights each hit by the nearest lamp and by ambient light that is brighter from above. Vectors are in the camera's frame."""
    m = camera_from_model
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            if owner[row, column] != index:
                continue
            f, b, c = face[row, column], weights[row, column, 0], weights[row, column, 1]
            a = 1 - b - c
            x = a * normals[f, 0, 0] + b * normals[f, 1, 0] + c * normals[f, 2, 0]
            y = a * normals[f, 0, 1] + b * normals[f, 1, 1] + c * normals[f, 2, 1]
            z = a * normals[f, 0, 2] + b * normals[f, 1, 2] + c * normals[f, 2, 2]
            nx, ny, nz = (
                m[0, 0] * x + m[0, 1] * y + m[0, 2] * z,
                m[1, 0] * x + m[1, 1] * y + m[1, 2] * z,
                m[2, 0] * x + m[2, 1] * y + m[2, 2] * z,
            )
            rx, ry, d = rays[row, column, 0], rays[row, column, 1], depth[row, column]
            along = nx * rx + ny * ry + nz
            scale = (-1.0 if along > 0 else 1.0) / math.sqrt(x * x + y * y + z * z + 1e-12)
            nx, ny, nz = nx * scale, ny * scale, nz * scale
            shrink = 1 / math.sqrt(rx * rx + ry * ry + 1)
            towards = -along * scale * shrink
            facing[row, column] = towards

            lx, ly, lz, squared = 0.0, 0.0, 0.0, 1e12
            for k in range(len(lamps)):
                x, y, z = lamps[k, 0] - rx * d, lamps[k, 1] - ry * d, lamps[k, 2] - d
                if x * x + y * y + z * z < squared:
                    lx, ly, lz, squared = x, y, z, x * x + y * y + z * z
            lx, ly, lz = lx + sway[0], ly + sway[1], lz + sway[2]
            squared = lx * lx + ly * ly + lz * lz + 1e-12
            near = 1 / math.sqrt(squared)
            direct, lit = max((nx * lx + ny * ly + nz * lz) * near, 0.0), sunlit[row, column]
            ambient = 0.40 + 0.13 * (nx * up[0] + ny * up[1] + nz * up[2])
            light = math.sqrt(ambient + 0.85 * direct * lit / (1 + 0.12 * squared))

            p = paint[f]
            mirrored = max(2 * direct * towards + (lx * rx + ly * ry + lz) * near * shrink, 0.0)
            shine = 255 * tints[p, 3] * (lit * mirrored**24 + 0.25 * (1 - towards) ** 3)

            offset, height, width = layouts[p, 0], layouts[p, 1], layouts[p, 2]
            u = a * uv[f, 0, 0] + b * uv[f, 1, 0] + c * uv[f, 2, 0]
            v = -(a * uv[f, 0, 1] + b * uv[f, 1, 1] + c * uv[f, 2, 1])
            u, v = max((u - math.floor(u)) * width - 0.5, 0.0), max((v - math.floor(v)) * height - 0.5, 0.0)
            left, top = int(u), int(v)
            right, u, v = min(left + 1, width - 1), u - left, v - top
            upper, lower = offset + top * width, offset + min(top + 1, height - 1) * width
            for k in range(3):
                above = texels[upper + left, k] * (1 - u) + texels[upper + right, k] * u
                below = texels[lower + left, k] * (1 - u) + texels[lower + right, k] * u
                color[row, column, k] = (above + (below - above) * v) * tints[p, k] * light + shine
