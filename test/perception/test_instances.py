import numpy as np
import pytest
from stage import Stage

from scene_reasoning.geometry.view import View
from scene_reasoning.objects.instances import Instance
from scene_reasoning.perception.detections import lift
from scene_reasoning.scene.transforms import transform


@pytest.fixture(scope="module")
def seen():
    """A view of a bottle, and the mask of all that rises over the table there."""
    stage = Stage()
    bottle = stage.put("green", "bottle", 0, 0)
    frame = stage.frame(0)
    view = View(frame, frame.map_from_camera, 6.0, keyframe=7)
    offsets = transform(view.pose, view.points) - bottle.centre
    mask = (np.hypot(offsets[..., 0], offsets[..., 1]) < 0.08) & (offsets[..., 2] > 0.02 - bottle.model.size[2] / 2) & view.solid
    return view, mask, bottle


def test_a_mask_is_lifted_to_where_the_thing_stands(seen):
    view, mask, bottle = seen
    detection = lift(view, mask)
    assert detection.box[0] == pytest.approx(bottle.centre, abs=0.04)
    assert detection.length == pytest.approx(bottle.model.size[2], abs=0.06)
    assert not detection.truncated


def test_a_mask_with_no_depth_has_no_place(seen):
    view, mask, _ = seen
    assert lift(view, mask & ~view.solid) is None


def test_an_instance_is_stored_whole(seen):
    view, mask, _ = seen
    detection = lift(view, mask, wholeness=0.75)
    instance = Instance.of([detection]).shown(np.random.default_rng(0).normal(size=(2, 8)), 1.0)
    stored = Instance.unpack(instance.pack())
    (kept,) = stored.detections
    assert (kept.keyframe, kept.quality, kept.truncated, kept.wholeness) == (7, detection.quality, False, 0.75)
    assert np.array_equal(kept.mask, mask) and np.array_equal(kept.pixels, detection.pixels)
    assert np.array_equal(stored.points, instance.points) and np.array_equal(stored.embedding, instance.embedding)
