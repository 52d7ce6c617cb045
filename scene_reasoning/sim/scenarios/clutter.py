"""A crowded surface: things touch, hide one another and are stacked, several change at once, and the furniture beside them is pushed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sim.assets import Asset
from scene_reasoning.sim.furniture import FURNITURE
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.mesh import moved, pose
from scene_reasoning.sim.model import Model, Thing
from scene_reasoning.sim.objects import ON_TABLES
from scene_reasoning.sim.people import PERSON, person, random_looks
from scene_reasoning.sim.render import Hits, Instance, look_at
from scene_reasoning.sim.scenario import Scenario, Shot, Visit

Camera: TypeAlias = Literal["close", "alternating", "robot", "room"]
"""`close` is still, and the surface fills its view. `alternating` takes turns between two poses 40 degrees apart. `robot` has three
views a visit with errors of pose, and `room` has those from across the room."""
CAMERAS: tuple[Camera, ...] = ("close", "alternating", "robot", "room")

_SURFACES = ("table", "table", "table", "desk", "coffee table", "cabinet", "sofa", "kitchen cabinet", "dresser")
_STANDING = (*_SURFACES, "chair", "armchair", "stool", "shelf", "bookshelf", "nightstand", "plant", "trash can", "fridge", "lamp")
_TIPPED = ("box", "cereal box", "book", "can", "cup", "bowl", "block")
"""These also rest on their sides, or upside down."""
_VIVID = ("red", "orange", "yellow", "green", "blue")
_FOOTPRINT = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 5)] * 2), axis=-1).reshape(-1, 2)
_SKY = 30.0
"""Rays from this high are as good as vertical."""


class Clutter:
    """A room with one piece of furniture that carries things, at the wall at +y."""

    def __init__(self, rng: Generator, assets: Sequence[Asset] = (), spread: float = 0.2) -> None:
        """`spread` is the standard deviation of where things are put, in metres."""
        self.rng, self._assets, self._spread, self.room = rng, assets, spread, Room(0, 0, 5, 5)
        self.home = Home([self.room], rng)
        model = self._furniture(_SURFACES, tallest=1.0)
        self.surface = self.home.put(self.home.new(model, self.room.along(0) @ pose((0, -model.size[1] / 2 - rng.choice([0.03, 0.5]), 0))))
        picture = self._furniture(("picture", "clock"))
        self.home.put(self.home.new(picture, self.room.along(0, rng.uniform(-1, 1)) @ pose((0, -0.02, rng.uniform(1.1, 1.4)))))
        for side in (-1, 1):
            edge = model.size[0] / 2
            while edge < 1.7:
                other = self._furniture(_STANDING)
                offset = side * (edge + rng.choice([0.01, 0.1, 0.4]) + other.size[0] / 2)
                self.home.put(self.home.new(other, self.room.along(0, offset) @ pose((0, -other.size[1] / 2 - 0.03, 0))))
                edge = abs(offset) + other.size[0] / 2
        seat = self._furniture(("chair",))
        beside = (rng.choice([-1, 1]) * (model.size[0] / 2 + 0.15), -model.size[1] / 2 - seat.radius - 0.1, 0)
        self.chair = self.home.put(self.home.new(seat, self.surface.world_from_model @ pose(beside, rng.uniform(2, 4.3))))
        self.loose: list[Thing] = []

    def _furniture(self, labels: Sequence[str], tallest: float = 2.2) -> Model:
        while True:
            label = str(self.rng.choice(labels))
            pool = [asset for asset in self._assets if asset.kind == "furniture" and asset.label == label and asset.longest_side < 2.2]
            if pool and (label not in FURNITURE or self.rng.random() < 0.7):
                model = pool[self.rng.integers(len(pool))].model
            elif label in FURNITURE and (self._assets or label != "sofa"):
                model = FURNITURE[label].make(label, self.rng)
            else:
                continue
            if model.size[2] <= tallest:
                return model

    def draw(self) -> Model:
        """A portable thing unlike those in the room. A third of a catalogue's are printed boxes."""
        used, boxes = [thing.model.mesh for thing in self.loose], self.rng.random() < 0.3
        pool = [one for one in self._assets if one.kind == "object" and 0.05 < one.longest_side < 0.4 and (one.label == "box" or not boxes)]
        model = pool[self.rng.integers(len(pool))].model if pool else self.home.draw(ON_TABLES)
        return self.draw() if model.mesh in used else model

    def drop(self, model: Model, suits: Callable[[Thing], bool] = lambda thing: True) -> Thing | None:
        """A thing that rests at a random place on the surface or on what stands there. It is not yet put down."""
        for _ in range(40):
            tip = self.rng.choice([0, 90, 90, 180] if model.label in _TIPPED else [0])
            tilted = np.eye(4)
            tilted[:3, :3] = Rotation.from_euler(self.rng.choice(["x", "y"]), tip, degrees=True).as_matrix()
            low, high = np.sort(moved(tilted, model.mesh.bounds), axis=0)
            place = pose((*(self.surface.base[:2] + self.rng.normal(0, self._spread, 2) * (1.3, 0.7)), 0), self.rng.uniform(-np.pi, np.pi))
            heights = self._heights(moved(place, np.pad(_FOOTPRINT * (high - low)[:2], ((0, 0), (0, 1)))))
            resting = heights > heights.max() - 0.02
            if resting.mean() > 0.4 and resting[len(resting) // 2] and heights.max() > 0.2:
                centred = pose((*-(low + high)[:2] / 2, heights.max() - low[2]))
                if suits(thing := self.home.new(model, place @ centred @ tilted)):
                    return thing
        return None

    def _heights(self, points: Array) -> Array:
        """Of the topmost surface over each point of the floor."""
        sky = np.array([*points.mean(axis=0)[:2], _SKY])
        hits = Hits((points - sky)[None].astype(np.float32), 1.0)
        for thing in self.home.things:
            hits.add(thing.model.mesh, pose(-sky) @ thing.world_from_model, np.array([0, 1, 0, len(points)]), 0)
        heights: Array = (1 - hits.reach[0]) * _SKY
        return heights

    def add(self) -> None:
        if thing := self.drop(self.draw()):
            self.loose.append(self.home.put(thing))

    def disturb(self, count: int) -> None:
        """Takes some things from the top, puts most of them back elsewhere, brings new ones and pushes the chair."""
        taken: list[Thing] = []
        for thing in map(self.loose.copy().__getitem__, self.rng.permutation(len(self.loose))):
            if len(taken) < count and not any(_carries(thing, other) for other in self.loose):
                self.loose.remove(thing)
                self.home.take(thing)
                taken.append(thing)
        for old in taken:
            if self.rng.random() < 0.6 and (new := self.drop(old.model)):
                self.loose.append(self.home.put(replace(new, id=old.id)))
            elif self.rng.random() < 0.8:
                self.add()
        if push := self.rng.choice([0, 0.05, 0.35]):
            shift = pose((np.sign(self.chair.base[0]) * push * 0.7, -push * 0.7, 0))
            self.chair = self.home.put(replace(self.chair, world_from_model=shift @ self.chair.world_from_model))

    def repaint(self) -> None:
        """Swaps up to two vivid things for ones of the same shape in other colours, so that depth shows no change."""
        for old in [thing for thing in self.loose if thing.model.color in _VIVID][:2]:
            paints = tuple(
                replace(one, rgb=np.roll(one.rgb, 1), texture=None if one.texture is None else np.roll(one.texture, 1, axis=2))
                for one in old.model.mesh.paints
            )
            model = replace(old.model, mesh=replace(old.model.mesh, paints=paints), color=None)
            self.home.take(old)
            self.loose[self.loose.index(old)] = self.home.put(self.home.new(model, old.world_from_model))

    def bystander(self) -> Instance:
        """Someone who stands at the front corner where the chair is not."""
        corner = self.surface.base + (self.surface.model.size / 2 + 0.25) * (-np.sign(self.chair.base[0]), -1, 0)
        return Instance(person(random_looks(self.rng), 0.0), pose(corner, self.rng.uniform(-np.pi, np.pi)), PERSON)

    def view(self, degrees: float, distance: float, height: float, aside: float = 0.0) -> Pose:
        """Of the surface's top, from `degrees` round from its front, and `height` metres above it."""
        top = self.surface.base + np.array([0, 0, min(self.surface.model.size[2], 0.8)])
        eye = top + np.array([distance * np.sin(np.radians(degrees)), -distance * np.cos(np.radians(degrees)), height])
        return look_at(eye, top + np.array([aside, 0, 0]))


def _carries(base: Thing, thing: Thing) -> bool:
    return bool(thing.centre[2] > base.centre[2] + 0.02 and np.hypot(*(thing.centre - base.centre)[:2]) < base.model.size.max() / 2 + 0.03)


def clutter(seed: int, assets: Sequence[Asset] | None = None, camera: Camera | None = None, visits: int = 3) -> Scenario:
    """Without `camera`, the seeds take turns among the four. Without `assets`, things are procedural."""
    rng, camera = np.random.default_rng(seed), camera or CAMERAS[seed % len(CAMERAS)]
    stage = Clutter(rng, assets or (), spread=rng.uniform(0.1, 0.2) if camera == "close" else rng.uniform(0.15, 0.3))
    for _ in range(rng.integers(5, 15)):
        stage.add()
    turn, height = rng.uniform(-20, 20), rng.uniform(0.45, 0.8)
    distance = rng.uniform(*{"close": (0.55, 0.9), "room": (2.0, 3.2)}.get(camera, (0.9, 1.5)))
    looks = []
    for number in range(visits):
        if number:
            if seed % 5 == 4:
                stage.repaint()
            stage.disturb(int(rng.integers(2, 5)))
        if camera in ("close", "alternating"):
            views = [stage.view(turn + (40 * (number % 2) - 20) * (camera == "alternating"), distance, height)]
        else:
            aside = 0.3 * distance
            views = [stage.view(side * 28 + rng.normal(0, 6), distance, height, rng.uniform(-aside, aside)) for side in (-1, 0, 1)]
        people = (stage.bystander(),) if rng.random() < 0.15 else ()
        looks.append(Visit([Shot(60.0 * number + 3 * index, view, stage.home.things, people) for index, view in enumerate(views)]))
    return Scenario("clutter", seed, stage.home, looks, pose_error=(0.03, 1.0) if camera in ("robot", "room") else None, faulty=True)
