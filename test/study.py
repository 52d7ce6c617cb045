"""A study with a known history, for questions. The robot stands at the origin and looks along +y, so +x is to its right."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Change, Scene, SceneObject, Snapshot

HOUR = 3600 * SECOND
FIRST = int(datetime(2026, 3, 4, 11, 30).timestamp()) * SECOND
VISITS = [(FIRST + n * HOUR, FIRST + n * HOUR + 40 * SECOND) for n in range(4)]
POSE = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 1.2], [0, 0, 0, 1]])


def box(id, label, color, x, y, base, size, material=None, shape=None, **facts):
    facts = {"first_seen": VISITS[0][1], "last_seen": VISITS[-1][1]} | facts
    return SceneObject(id, label, color, (x, y, base + size[2] / 2), size, material=material, shape=shape, **facts)


def scene_of(objects, **facts):
    facts = {"floor": 0.0, "began": FIRST, "steps": VISITS} | facts
    return Scene(Snapshot(len(VISITS), *VISITS[-1], POSE, np.eye(4)), objects, **facts)


def study():
    """Visit 2: the bear arrives. Visit 3: the red mug goes from the desk to the cabinet, and the backpack leaves.
    Visit 4: a teapot replaces the vase."""
    mug = box(5, "mug", "red", 2.1, 3, 0.9, (0.1, 0.08, 0.1), "ceramic", "cylindrical")
    bear = box(12, "teddy bear", "pink", -2.6, 2.9, 0.45, (0.25, 0.2, 0.3), "fabric", first_seen=VISITS[1][1])
    teapot = box(13, "teapot", "blue", 1.75, 3, 0.9, (0.22, 0.15, 0.16), "ceramic", "round", first_seen=VISITS[3][1])
    backpack = box(20, "backpack", "orange", 1, 1.5, 0, (0.3, 0.25, 0.45), "fabric", state="gone", last_seen=VISITS[1][1])
    vase = box(21, "vase", "yellow", 1.75, 3, 0.9, (0.12, 0.12, 0.3), "glass", state="gone", last_seen=VISITS[2][1])
    objects = [
        box(1, "desk", "brown", 0, 3, 0, (1.6, 0.8, 0.75), "wood", "rectangular", zone="work corner"),
        box(2, "cabinet", "white", 2, 3, 0, (0.9, 0.45, 0.9), "wood", "rectangular"),
        box(3, "sofa", "blue", -2.2, 3, 0, (1.9, 0.9, 0.85), "fabric", "rectangular"),
        box(4, "laptop", "gray", 0, 2.85, 0.75, (0.34, 0.24, 0.2), "metal", "rectangular", zone="work corner"),
        mug,
        box(6, "mug", "white", -0.35, 2.85, 0.75, (0.1, 0.08, 0.1), "ceramic", "cylindrical", zone="work corner"),
        box(7, "bowl", "green", 0.55, 2.85, 0.75, (0.22, 0.22, 0.09), "ceramic", "round"),
        box(8, "apple", "red", 0.55, 2.85, 0.77, (0.08, 0.08, 0.08), None, "round"),
        box(9, "trash can", "black", 0.4, 3.1, 0, (0.25, 0.25, 0.35), "plastic", "cylindrical"),
        box(10, "chair", "black", -0.3, 2.1, 0, (0.45, 0.45, 0.9), "plastic", last_seen=VISITS[1][1]),
        box(11, "picture", "yellow", -2.2, 3.5, 1.3, (0.8, 0.03, 0.6), "paper", "rectangular"),
        bear,
        teapot,
    ]

    def change(id, visit, type, thing, source, target, caption):
        return Change(
            id, visit + 1, type, thing.id, thing.label, thing.color, source, target, caption, 0.9, VISITS[visit - 1][1], VISITS[visit][1]
        )

    swap = change(4, 3, "replace", teapot, vase.position, teapot.position, "The yellow vase was replaced by a blue teapot.")
    changes = [
        change(1, 1, "add", bear, None, bear.position, "A pink teddy bear was added on the sofa."),
        change(2, 2, "move", mug, (-0.65, 3.2, 0.8), mug.position, "The red mug was moved from the desk to the cabinet."),
        change(3, 2, "remove", backpack, backpack.position, None, "The orange backpack was removed from the floor."),
        replace(swap, old_object=vase.id, old_label=vase.label, old_color=vase.color),
    ]
    return scene_of(objects, gone=[backpack, vase], changes=changes, zones=["work corner"])
