"""One thing in 3D, from one or more looks at it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scene_reasoning.perception.detections import Bits, Detection
from scene_reasoning.perception.outline import Outline
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import in_box, thin, upright_box

MOST_LOOKS, MOST_POINTS = 5, 800
LONG_MEMORY = 2.0
"""The most worth that past pictures keep against a new one."""


@dataclass(frozen=True, eq=False)
class Instance:
    looks: tuple[Detection, ...]
    """At its present place, the best first."""
    points: Array
    palette: Array
    embedding: Array
    """Two vectors, each a mean over the pictures that the encoder was shown: one with the surroundings, and one without."""
    worth: float
    """Of those pictures together."""

    @classmethod
    def of(cls, looks: Sequence[Detection]) -> "Instance":
        """At least one look has an embedding."""
        shown = [(look, vectors, look.worth * clarity) for look in looks for vectors, clarity in look.embeddings.values()]
        weights = [weight for *_, weight in shown]
        embedding = np.average([vectors for _, vectors, _ in shown], axis=0, weights=weights).astype(np.float32)
        palette = np.average([look.palette for look, *_ in shown], axis=0, weights=[look.worth for look, *_ in shown])
        return cls(_best(looks), _joined([look.points for look in _best(looks, len(looks))]), palette, embedding, sum(weights))

    def knowing(self, other: "Instance") -> "Instance":
        """This one, where it is now, with what the other's pictures taught about its appearance."""
        weights = [self.worth, min(other.worth, LONG_MEMORY)]
        embedding = np.average([self.embedding, other.embedding], axis=0, weights=weights).astype(np.float32)
        return replace(
            self, embedding=embedding, palette=np.average([self.palette, other.palette], axis=0, weights=weights), worth=sum(weights)
        )

    def joined(self, other: "Instance") -> "Instance":
        """With more of the same thing, at the same place."""
        return replace(other.knowing(self), looks=_best(self.looks + other.looks), points=_joined([self.points, other.points]))

    @cached_property
    def box(self) -> tuple[Array, Array, float]:
        return upright_box(self.points)

    @property
    def centre(self) -> Array:
        return self.box[0]

    @cached_property
    def length(self) -> float:
        return float(self.box[1].max())

    @property
    def cut(self) -> bool:
        return all(look.cut for look in self.looks)

    @property
    def vector(self) -> Array:
        """The one vector that is matched against words."""
        vector: Array = self.embedding[0]
        return vector

    def share_within(self, other: "Instance", margin: float) -> float:
        """The share of its points that lie in another's box."""
        return float(in_box(self.points, other.box, margin).mean())

    def pack(self) -> bytes:
        arrays = {"points": self.points, "palette": self.palette, "embedding": self.embedding, "worth": np.array(self.worth)}
        arrays["looks"] = np.array([(look.keyframe, look.worth, look.cut, look.apart, *look.outline) for look in self.looks])
        for index, look in enumerate(self.looks):
            arrays |= {f"mask{index}": look.mask, f"pixels{index}": np.array(look.pixels, np.int16)}
            arrays |= {f"points{index}": look.points, f"palette{index}": look.palette}
        np.savez_compressed(data := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        return data.getvalue()

    @classmethod
    def unpack(cls, data: bytes) -> "Instance":
        with np.load(io.BytesIO(data)) as file:
            looks = []
            for index, (keyframe, worth, cut, apart, *rim) in enumerate(file["looks"].tolist()):
                mask, (rows, columns), points, palette = (file[f"{name}{index}"] for name in ("mask", "pixels", "points", "palette"))
                looks.append(
                    Detection(int(keyframe), Bits(mask), (rows, columns), points, palette, worth, bool(cut), Outline(*rim), bool(apart))
                )
            return cls(tuple(looks), file["points"], file["palette"], file["embedding"], float(file["worth"]))


def _best(looks: Sequence[Detection], most: int = MOST_LOOKS) -> tuple[Detection, ...]:
    return tuple(sorted(looks, key=lambda look: -look.worth)[:most])


def _joined(clouds: Sequence[Array]) -> Array:
    points = np.concatenate(clouds)
    points = points[thin(points, max(0.005, float(np.ptp(points, axis=0).max()) / 40))]
    return points[np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).astype(np.intp)]
