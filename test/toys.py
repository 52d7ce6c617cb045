"""A pool of boxes that perception names rightly, for the question network's tests."""

import numpy as np

from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.records import COLORS, SceneObject
from scene_reasoning.training.vqa.pool import Item

SIZES = {
    **dict.fromkeys(("table", "desk", "sofa", "bed", "cabinet"), (1.2, 0.7, 0.7)),
    **dict.fromkeys(("chair", "stool", "armchair", "nightstand"), (0.45, 0.45, 0.6)),
    **dict.fromkeys(("mug", "cup", "bottle", "bowl", "book", "can", "lamp"), (0.1, 0.1, 0.12)),
}


def toy_pool():
    rng, items = np.random.default_rng(0), []
    for label, usual in SIZES.items():
        for color in ("red", "blue", "green", "white"):
            size = tuple((usual * rng.uniform(0.93, 1.07, 3)).tolist())
            looks = {"material": str(rng.choice(["wood", "metal"])), "shape": str(rng.choice(["round", "square"]))}
            truth = SceneObject(0, label, color, (0.0, 0.0, size[2] / 2), size, **looks)
            record = SceneObject(**vars(truth) | {"alternatives": ((label, 0.9), ("box", 0.1)), "embedding": rng.normal(0, 0.35, 8)})
            points = np.hstack([(rng.random((64, 3)) - (0.5, 0.5, 0)) * size, np.full((64, 3), 0.5)]).astype(np.float32)
            items.append(Item(f"{color} {label}", truth, [Body(record, points, np.array(COLORS) == color)]))
    return items
