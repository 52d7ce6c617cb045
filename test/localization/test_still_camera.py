"""Things that can move never move the camera."""

from dataclasses import replace

import numpy as np
import pytest
from stage import SMALL, Stage, fuse, opened

from scene_reasoning.sensors import read_frames
from scene_reasoning.sim.furniture import FURNITURE
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.render import Lens, look_at


@pytest.mark.parametrize(("seed", "lens"), [(0, SMALL), (1, SMALL), (2, Lens())])
def test_a_pushed_chair_before_a_plain_wall_is_no_bump(seed, lens, tmp_path):
    stage, view = Stage(lens), look_at(np.array([0.3, 1.0, 1.3]), np.array([0.3, -2, 0.8]))
    chair = stage.home.new(FURNITURE["chair"].make("chair", np.random.default_rng(seed), "black"), np.eye(4))
    with opened(tmp_path) as memory:
        for seconds, x in ((0, 1.3), (20, 1.0)):
            stage.home.put(replace(chair, world_from_model=pose((x, -1.3, 0), np.pi)))
            assert fuse(memory, stage.frame(seconds, pose=view)).warnings == ()


@pytest.mark.parametrize("scene", ["tabletop_a", "tabletop_d", "tabletop_f"])
def test_printed_boxes_moved_on_a_plain_table_are_no_bump(recordings, scene, tmp_path):
    with opened(tmp_path) as memory:
        steps = [fuse(memory, *read_frames(bag, memory.settings)) for bag in sorted((recordings / scene).glob("visit*"))]
    assert [step.warnings for step in steps] == [()] * len(steps)
