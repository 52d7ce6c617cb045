"""A labelled mesh, the recipe for one, and one that stands somewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.mesh import Mesh, Vector, moved
from scene_reasoning.sim.paints import RGB
from scene_reasoning.sim.render import Instance


@dataclass(frozen=True, eq=False)
class Model:
    """A mesh with its true label and attributes. The mesh is centred in x and y, stands on z = 0 and faces -y."""

    label: str
    mesh: Mesh
    color: str | None = None
    material: str | None = None
    shape: str | None = None
    supports: bool = False
    """Whether things may be put on its top."""

    @property
    def size(self) -> Array:
        return self.mesh.bounds[1] - self.mesh.bounds[0]

    @property
    def radius(self) -> float:
        """The radius of the circle that holds its footprint."""
        return float(np.hypot(*self.size[:2])) / 2


class Kind(NamedTuple):
    """A recipe. `build` takes the main colour, and `colors` lists those that suit it."""

    build: Callable[[Vector, Generator], Mesh]
    colors: str
    material: str | None = None
    shape: str | None = None
    supports: bool = False
    colored: bool = True
    """False where the colour applies only to a minor part, such as a frame, so the model has no true colour."""

    def make(self, label: str, rng: Generator, color: str | None = None) -> Model:
        color = color or str(rng.choice(self.colors.split()))
        mesh = self.build(np.multiply(RGB[color], rng.uniform(0.94, 1.04)), rng)
        return Model(label, mesh.grounded(), color if self.colored else None, self.material, self.shape, self.supports)


@dataclass(frozen=True, eq=False)
class Thing:
    """One object at one place. When it is moved, a new `Thing` takes over its id."""

    id: int
    model: Model
    world_from_model: Pose

    @property
    def instance(self) -> Instance:
        return Instance(self.model.mesh, self.world_from_model, self.id)

    @property
    def base(self) -> Array:
        return self.world_from_model[:3, 3]

    @property
    def centre(self) -> Array:
        return moved(self.world_from_model, self.model.mesh.bounds.mean(axis=0))
