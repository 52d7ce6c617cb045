"""An object's body, read from the store."""

import numpy as np
from PIL.ImageColor import getrgb

from scene_reasoning.objects.instances import Instance
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.records import COLORS, Scene, SceneObject
from scene_reasoning.scene.transforms import transform

_RGB = np.array([getrgb(name) for name in COLORS]) / 255


def stored_body(thing: SceneObject, scene: Scene) -> Body:
    """The store keeps a palette in place of each point's colour, so every point gets the mean. A pruned object is one point."""
    if not (packed := scene.body(thing.id)):
        points, palette = np.array([thing.position]), np.array([float(name == thing.color) for name in COLORS])
    else:
        instance = Instance.unpack(packed)
        points, palette = transform(scene.snapshot.map_from_world, instance.points), instance.palette
    return Body(thing, np.hstack([points, np.tile(palette @ _RGB, (len(points), 1))]).astype(np.float32), palette)
