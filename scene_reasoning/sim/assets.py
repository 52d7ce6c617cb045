"""Models from a folder of GLB files with a catalog.csv."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from scene_reasoning.config import expanded
from scene_reasoning.errors import ModelError
from scene_reasoning.scene.frame import Array
from scene_reasoning.sim.mesh import Mesh, Paint, join
from scene_reasoning.sim.model import Model

_COLUMNS = ("file", "kind", "class", "colour", "material", "size_x", "size_y", "size_z")
_QUARTERS = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]])


@dataclass(frozen=True)
class Asset:
    """A row of the catalogue. Its file is read when `model` is first used."""

    path: Path
    kind: str
    label: str
    color: str | None
    material: str | None
    longest_side: float

    @cached_property
    def model(self) -> Model:
        return Model(self.label, load_mesh(self.path), self.color, self.material)


def read_catalog(folder: str | Path) -> list[Asset]:
    path = expanded(folder) / "catalog.csv"
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [[row[column] for column in _COLUMNS] for row in csv.DictReader(file, restval="")]
        return [
            Asset(path.parent / name, kind, label, color or None, material or None, max(map(float, size)))
            for name, kind, label, color, material, *size in rows
        ]
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}. Name a folder of GLB models with a catalog.csv.") from None
    except (KeyError, ValueError) as error:
        raise ModelError(f"{path} must be UTF-8 with the columns {', '.join(_COLUMNS)}, and sizes in metres: {error}") from None


def load_mesh(path: Path) -> Mesh:
    """A GLB file in metres with z up."""
    import trimesh

    try:
        parts = trimesh.load_scene(path).dump()
        return join(*map(_part, parts)).grounded()
    except (OSError, ValueError, LookupError) as error:
        raise ModelError(f"Cannot load {path} as a GLB model: {error}") from None


def _part(part: Any) -> Mesh:
    material = getattr(part.visual, "material", None)
    factor, image = getattr(material, "baseColorFactor", None), getattr(material, "baseColorTexture", None)
    tint = 255 * (np.ones(3) if factor is None else factor[:3] / 255) ** (1 / 2.2)
    # Files split vertices along the texture's seams, which would show as creases.
    vertices, welded = np.unique(np.asarray(part.vertices), axis=0, return_inverse=True)
    faces = welded.reshape(-1)[part.faces]
    if image is None or part.visual.uv is None:
        return Mesh.of(vertices, faces, np.zeros((*faces.shape, 2)), Paint(tint, gloss=0.1))
    rgba = np.asarray(image.convert("RGBA"))
    mesh = Mesh.of(vertices, faces, np.asarray(part.visual.uv)[part.faces], Paint(tint, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), gloss=0.05))
    clear = rgba[..., 3] < 128
    # A texture that is see-through all over is glass, which is drawn solid.
    return _cut_out(mesh, clear) if getattr(material, "alphaMode", None) in ("MASK", "BLEND") and 0 < clear.mean() < 1 else mesh


def _cut_out(mesh: Mesh, clear: Array) -> Mesh:
    """Leaves and meshwork lose their transparent parts here, so that rays need no alpha test."""
    arrays = [mesh.corners, mesh.normals, mesh.uv]
    while 0 < len(arrays[0]) < 8000:
        arrays = [np.hstack([a, (a + np.roll(a, -1, axis=1)) / 2])[:, _QUARTERS].reshape(-1, *a.shape[1:]) for a in arrays]
    columns, rows = np.floor(arrays[2].mean(axis=1) * (clear.shape[1], -clear.shape[0])).astype(int).T
    corners, normals, uv = (a[~clear[rows % clear.shape[0], columns % clear.shape[1]]] for a in arrays)
    return Mesh(corners, normals, uv, np.zeros(len(uv), np.int32), mesh.paints)
