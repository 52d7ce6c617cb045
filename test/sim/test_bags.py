import json
from dataclasses import replace

import numpy as np
import pytest

from scene_reasoning import sim
from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors import read_frames
from scene_reasoning.sim.mesh import pose


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("cameras", [1, 2])
def test_frames_come_back_from_a_bag(tmp_path, compressed, cameras):
    frames = [replace(frame, map_from_odom=pose((1, 2, 0), 0.5)) for frame in sim.tiny().frames(0)]
    if cameras == 2:
        frames = [replace(frame, camera=f"ceiling{k}", map_from_odom=None) for k, frame in enumerate(frames)]
    read = list(read_frames(sim.write_bag(tmp_path / "bag", frames, compressed, compressed), Settings()))
    assert len({frame.camera for frame in read}) == cameras
    for wrote, got in zip(frames, read, strict=True):
        assert (got.stamp, got.intrinsics) == (wrote.stamp, wrote.intrinsics)
        assert np.allclose(got.map_from_camera, wrote.map_from_camera)
        assert cameras == 2 or np.allclose(got.map_from_odom, wrote.map_from_odom)
        assert np.allclose(got.depth, wrote.depth, atol=1e-4)
        assert np.abs(got.color.astype(int) - wrote.color).mean() <= 3 * compressed


def test_a_recording_has_a_bag_for_each_visit_and_is_never_overwritten(tmp_path):
    bags = sim.write_recording(tmp_path / "tiny", sim.tiny(), jpeg=True, compressed_depth=True)
    truth = json.loads((tmp_path / "tiny/truth.json").read_text())
    assert [bag.name for bag in bags] == truth["visits"] == ["visit1", "visit2", "visit3"]
    assert (truth["changes"][0]["names"], truth["changes"][0]["colors"]) == (["mug", "cup"], ["red"])
    with pytest.raises(SensorError, match="visit1 exists already"):
        sim.write_recording(tmp_path / "tiny", sim.tiny())
