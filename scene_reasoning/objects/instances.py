"""One thing in 3D, from one or more detections of it, and how it is stored."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from scene_reasoning.perception.detections import Bits, Detection
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import in_box, thin, upright_box

MOST_DETECTIONS, MOST_POINTS = 5, 800
LONG_MEMORY = 2.0
"""The most weight that past pictures keep against new ones."""
SURFACE, LEVEL_WITHIN = (0.35, 0.6), 0.03
"""The least width and length of a surface, and how far its points stray in height, in metres."""
SMALL = 0.3
"""A thing up to this many metres long keeps the points of its best view, since errors of pose would smear it."""
_STORED = np.dtype([("keyframe", "<i8"), ("quality", "<f8"), ("truncated", "?"), ("wholeness", "<f8")])
_ASSUMED_WHOLENESS = 0.8
"""Of detections in stores of formats 1 and 2, which have none."""


@dataclass(frozen=True, eq=False)
class Instance:
    """The detections of one thing at one place, with its merged points and its appearance."""

    detections: tuple[Detection, ...]
    """The best first."""
    points: Array
    """N x 3, in the world."""
    palette: Array
    embedding: Array
    """2 x D, each a mean over the pictures that the embedder was shown: one with the surroundings, and one without."""
    weight: float
    """The quality of those pictures together. 0 until it has been shown one, and `embedding` is then zero too."""

    @classmethod
    def of(cls, detections: Sequence[Detection]) -> "Instance":
        ranked = _best(detections, len(detections))
        palette = np.average([one.palette for one in ranked], axis=0, weights=[one.quality for one in ranked])
        return cls(_best(ranked), _joined([one.points for one in ranked]), palette, np.zeros((2, 1), np.float32), 0.0)

    def shown(self, vectors: Array, weight: float) -> "Instance":
        """With one more picture's 2 x D vectors."""
        embedding = (self.weight * self.embedding + weight * vectors) / (self.weight + weight)
        return replace(self, embedding=embedding.astype(np.float32), weight=self.weight + weight)

    def knowing(self, other: "Instance") -> "Instance":
        """This one, where it is now, with what the other's pictures taught about its appearance."""
        weights = [self.weight, min(other.weight, LONG_MEMORY)]
        if not weights[1]:
            return self
        return replace(self.shown(other.embedding, weights[1]), palette=np.average([self.palette, other.palette], axis=0, weights=weights))

    def joined(self, other: "Instance") -> "Instance":
        """With more of the same thing, at the same place."""
        palette = np.average([self.palette, other.palette], axis=0, weights=[self.quality, other.quality])
        detections, points = _best(self.detections + other.detections), _joined([self.points, other.points])
        small, large = sorted((self.length, other.length))
        together = {one.keyframe for one in self.detections} & {one.keyframe for one in other.detections}
        if not (together or self.truncated or other.truncated) and large < min(SMALL, 1.6 * small):
            points = max(self, other, key=lambda one: one.detections[0].quality).points
        return replace(other.knowing(self), detections=detections, points=points, palette=palette)

    @cached_property
    def box(self) -> tuple[Array, Array, float]:
        return upright_box(self.points)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    @property
    def centre(self) -> Array:
        return self.box[0]

    @cached_property
    def length(self) -> float:
        return float(self.box[1].max())

    @cached_property
    def is_surface(self) -> bool:
        """Whether most of it is one level plane, wide enough to put things on."""
        heights = self.points[:, 2]
        level = np.abs(heights - np.median(heights)) < LEVEL_WITHIN
        return bool(level.mean() > 0.5 and (np.sort(self.box[1][:2]) > SURFACE).all())

    @property
    def quality(self) -> float:
        return sum(one.quality for one in self.detections)

    @property
    def wholeness(self) -> float:
        return max(one.wholeness for one in self.detections)

    @property
    def truncated(self) -> bool:
        return all(one.truncated for one in self.detections)

    @property
    def vector(self) -> Array:
        """The one vector that is matched against words."""
        vector: Array = self.embedding[0]
        return vector

    def share_within(self, other: "Instance", margin: float) -> float:
        """The share of its points that lie in another's box."""
        return float(in_box(self.points, other.box, margin).mean())

    def pack(self) -> bytes:
        arrays = {"points": self.points, "palette": self.palette, "embedding": self.embedding, "worth": np.array(self.weight)}
        arrays["detections"] = np.array([(one.keyframe, one.quality, one.truncated, one.wholeness) for one in self.detections], _STORED)
        for index, one in enumerate(self.detections):
            arrays |= {f"mask{index}": one.mask, f"pixels{index}": np.array(one.pixels, np.int16)}
            arrays |= {f"points{index}": one.points, f"palette{index}": one.palette}
        np.savez_compressed(data := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        return data.getvalue()

    @classmethod
    def unpack(cls, data: bytes) -> "Instance":
        with np.load(io.BytesIO(data)) as file:
            # Formats 1 and 2 have `looks`, whose first three columns mean the same.
            rows = (
                file["detections"] if "detections" in file else np.array([(*row[:3], _ASSUMED_WHOLENESS) for row in file["looks"]], _STORED)
            )
            detections = []
            for index, row in enumerate(rows):
                mask, pixels, points, palette = (file[f"{name}{index}"] for name in ("mask", "pixels", "points", "palette"))
                facts = {name: row[name].item() for name in _STORED.names or ()}
                detections.append(Detection(bits=Bits(mask), pixels=(pixels[0], pixels[1]), points=points, palette=palette, **facts))
            return cls(tuple(detections), file["points"], file["palette"], file["embedding"], float(file["worth"]))


def distance(first: Instance, second: Instance) -> float:
    return math.dist(first.centre.tolist(), second.centre.tolist())


def _best(detections: Sequence[Detection], most: int = MOST_DETECTIONS) -> tuple[Detection, ...]:
    return tuple(sorted(detections, key=lambda one: -one.quality)[:most])


def _joined(clouds: Sequence[Array]) -> Array:
    points = np.concatenate(clouds)
    points = points[thin(points, max(0.005, float(np.ptp(points, axis=0).max()) / 40))]
    return points[np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).astype(np.intp)]
