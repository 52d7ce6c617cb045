"""The before and after pictures of a change."""

import cv2
import numpy as np

from scene_reasoning.change.events import Sighting
from scene_reasoning.objects.links import Links
from scene_reasoning.perception.detections import Detection
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import project

WIDTH, HEIGHT = 320, 240


def with_it(sighting: Sighting, links: Links) -> Array:
    return _framed(sighting.body.detections[0], sighting.body.detections[0].keyframe, links)


def without_it(sighting: Sighting, links: Links) -> Array:
    """Its place at the other time, or gray if that was never seen."""
    if not sighting.evidence.views:
        return np.full((HEIGHT, WIDTH, 3), 128, np.uint8)
    clearest = sighting.evidence.clearest
    return _framed(clearest.detection, clearest.keyframe.id, links)


def _framed(detection: Detection, keyframe: int, links: Links) -> Array:
    """A keyframe around a detection's place, which is outlined."""
    picture, key = links.cache.view(keyframe).picture.copy(), links.cache.header(keyframe)
    rows, columns, inside = project(links.carried(detection, keyframe), key.intrinsics, key.shape)
    if inside.any():
        left, top, right, bottom = (
            int(columns[inside].min()) - 8,
            int(rows[inside].min()) - 8,
            int(columns[inside].max()) + 8,
            int(rows[inside].max()) + 8,
        )
        cv2.rectangle(picture, (left, top), (right, bottom), (255, 200, 0), 2)
        scale = min(max(2 * (right - left) / WIDTH, 2 * (bottom - top) / HEIGHT, 0.6), key.shape[1] / WIDTH, key.shape[0] / HEIGHT)
        width, height = int(WIDTH * scale), int(HEIGHT * scale)
        x, y = (
            np.clip((left + right - width) // 2, 0, key.shape[1] - width),
            np.clip((top + bottom - height) // 2, 0, key.shape[0] - height),
        )
        picture = picture[y : y + height, x : x + width]
    return cv2.resize(picture, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
