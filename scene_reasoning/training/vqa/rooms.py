"""Plain rooms: the pool's items where common sense puts them. The lists are model-written."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from scene_reasoning.scene.boxes import area, bottom, plan_gap, radius, top
from scene_reasoning.scene.records import Point, SceneObject
from scene_reasoning.training.vqa.pool import Item, Placed

_ROOMS = (
    ("table, kitchen cabinet, kitchen cabinet, refrigerator, sink, stove, trash can, stool, stool, cabinet, washing machine",
     "mug, cup, bowl, plate, bottle, can, pot, pan, frying pan, teapot, kettle, pitcher, jar, apple, banana, orange, lemon, pear, "
     "cereal box, box, toaster, microwave, coffee machine, blender, spoon, fork, knife, sponge, bucket"),
    ("desk, desk, table, cabinet, shelf, bookcase, trash can, plant, floor lamp, armchair, radiator",
     "laptop, computer, keyboard, book, mug, cup, bottle, lamp, headphones, printer, phone, camera, scissors, marker, speaker, "
     "backpack, box, bag, can, plant, fire extinguisher"),
    ("sofa, armchair, armchair, tv stand, cabinet, table, shelf, plant, floor lamp, piano, stool",
     "vase, book, bowl, candle, remote control, mug, cup, bottle, lamp, plant, picture frame, figurine, radio, teapot, ball, basket"),
    ("bed, nightstand, nightstand, dresser, desk, wardrobe, armchair, shelf, floor lamp, stool",
     "lamp, alarm clock, book, hat, teddy bear, stuffed animal, toy car, toy animal, toy dinosaur, building block, rubber duck, "
     "shoe, suitcase, backpack, bag, ball, basketball, headphones, dumbbell, cup"),
    ("table, desk, cabinet, shelf, shelf, stool, stool, trash can, sink, washing machine, toilet, bathtub",
     "hammer, screwdriver, drill, clamp, wrench, box, crate, can, bottle, bucket, helmet, shoe, basket, ball, fire extinguisher"),
)  # fmt: skip
"""The furniture and the small things of a kitchen, an office, a lounge, a bedroom and a utility room."""
_SUPPORTS = ("table", "coffee table", "desk", "cabinet", "kitchen cabinet", "nightstand", "dresser", "tv stand")
_BEFORE = {"table": "chair", "desk": "chair", "sofa": "coffee table"}
_OVER = {"sofa": "picture", "bed": "picture", "cabinet": "clock"}
_TRIES = 12


def overlap(first: SceneObject, second: SceneObject) -> bool:
    """Whether two boxes share space. Resting on each other does not count."""
    if min(top(first), top(second)) - max(bottom(first), bottom(second)) < 0.005:
        return False
    return math.dist(first.position[:2], second.position[:2]) < radius(first) + radius(second) and plan_gap(first, second) == 0


class _Builder:
    def __init__(self, pool: Sequence[Item], rng: random.Random, pieces: int) -> None:
        self.rng, self.half = rng, [rng.uniform(0.6, 0.85) * math.sqrt(pieces) + 0.4 for _ in range(2)]
        self.placed: list[Placed] = []
        self.kinds: dict[str, list[Item]] = defaultdict(list)
        for item in pool:
            self.kinds[item.truth.label].append(item)

    def pick(self, label: str | None) -> Item | None:
        return self.rng.choice(self.kinds[label]) if label in self.kinds else None

    def put(self, item: Item, spots: Iterable[tuple[float, float, float, float]]) -> SceneObject | None:
        """Puts an item at the first of the spots that is free. A spot is x, y, the height of the base, and a yaw."""
        for spot in spots:
            new = item.at(len(self.placed) + 1, *spot)
            if not any(overlap(new.truth, old.truth) for old in self.placed):
                self.placed.append(new)
                return new.truth
        return None

    def at_a_wall(self, item: Item) -> tuple[float, float, float, float]:
        wall, (width, depth, _) = self.rng.randrange(4), item.truth.size
        along = self.rng.uniform(-1, 1) * (self.half[wall % 2] - width / 2)
        return _spot((0.0, 0.0, 0.0), wall * math.pi / 2, along, self.half[1 - wall % 2] - depth / 2, 0.0)

    def on(self, item: Item, support: SceneObject | None) -> tuple[float, float, float, float]:
        """A random spot on a support, or on the floor if there is none."""
        reach = [side / 2 for side in support.size[:2]] if support else self.half
        along, across = (self.rng.uniform(-1, 1) * max(side - radius(item.truth), 0) for side in reach)
        centre, yaw, height = (support.position, support.yaw, top(support)) if support else ((0.0, 0.0, 0.0), 0.0, 0.0)
        return (*_spot(centre, yaw, along, across, height)[:3], self.rng.uniform(-math.pi, math.pi))

    def furnish(self, label: str) -> None:
        if not (item := self.pick(label)) or not (piece := self.put(item, (self.at_a_wall(item) for _ in range(_TRIES)))):
            return
        width, depth, _ = piece.size
        if before := self.pick(_BEFORE.get(label)):
            for along in self.rng.sample((-0.4, 0.0, 0.4), self.rng.randint(1, 3) if label == "table" else 1):
                across = -(depth + before.truth.size[1]) / 2 - self.rng.uniform(0.02, 0.4)
                self.put(before, [(*_spot(piece.position, piece.yaw, along * width, across, 0.0)[:3], piece.yaw + math.pi)])
        if self.rng.random() < 0.3 and (over := self.pick(_OVER.get(label))):
            self.put(over, [_spot(piece.position, piece.yaw, 0.0, depth / 2 - 0.03, top(piece) + self.rng.uniform(0.4, 0.7))])
        if label == "tv stand" and (screen := self.pick("television")):
            self.put(screen, [_spot(piece.position, piece.yaw, 0.0, 0.0, top(piece))])

    def scatter(self, label: str) -> None:
        if item := self.pick(label):
            tops = [one.truth for one in self.placed if one.truth.label in _SUPPORTS and top(one.truth) < 1.3]
            tops = [one for one in tops if min(one.size[:2]) > 1.6 * radius(item.truth)]
            low = not tops or self.rng.random() < (0.8 if max(item.truth.size) > 0.45 or label == "shoe" else 0.05)
            supports = [None] * _TRIES if low else self.rng.choices(tops, [area(one) + 0.3 for one in tops], k=_TRIES)
            self.put(item, (self.on(item, support) for support in supports))


def _spot(centre: Point, yaw: float, along: float, across: float, height: float) -> tuple[float, float, float, float]:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return centre[0] + along * cos - across * sin, centre[1] + along * sin + across * cos, height, yaw


def plain_room(pool: Sequence[Item], rng: random.Random, things: int) -> tuple[list[Placed], Point]:
    """A room with about `things` objects, several of them of one kind, and the position of the robot's camera."""
    furniture, small = (labels.split(", ") for labels in rng.choice(_ROOMS))
    pieces = max(2, round(things * 0.3))
    builder = _Builder(pool, rng, pieces)
    for label in [furniture[0], *rng.choices(furniture, k=pieces - 1)]:
        builder.furnish(label)
    strays = [label for label, items in builder.kinds.items() if max(items[0].truth.size) < 0.5]
    kinds = rng.choices([label for label in small if label in builder.kinds] or list(builder.kinds), k=max(2, things // 4))
    for label in rng.choices(kinds + rng.sample(strays, min(len(strays), 1)), k=max(0, things - len(builder.placed))):
        builder.scatter(label)
    x, y = (rng.uniform(-0.4, 0.4) * half for half in builder.half)
    return builder.placed, (x, y, rng.uniform(0.8, 1.5))
