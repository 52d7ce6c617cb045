import subprocess
import sys

import numpy as np
import pytest

from scene_reasoning.scene.records import COLORS, MATERIALS, SHAPES
from scene_reasoning.sim.furniture import FURNITURE
from scene_reasoning.sim.mesh import Mesh, Paint, pose
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.render import Instance, Lens, look_at, pixel_rays, render
from scene_reasoning.sim.sensor import mislocated, noisy_depth, pose_error
from scene_reasoning.sim.shapes import box, panel, sheet

LENS = Lens(160, 120, 130.0)
LAMPS = [(0, 0, 2.4)]


def test_depth_and_ids_are_those_of_the_nearest_surface():
    wall, crate = Instance(panel(20, 20, Paint()), pose((0, 3, -10))), Instance(box(0.4, 0.4, 0.4, Paint()), pose((0, 2, -0.2)), 7)
    view = render([wall, crate], LAMPS, look_at((0, 0, 0), (0, 1, 0)), LENS)
    assert np.allclose(view.depth, np.where(view.ids == 7, 1.8, 3), atol=1e-5)
    assert (view.ids == 7).sum() == 28 * 28


def test_the_tree_finds_the_hits_that_testing_every_triangle_finds():
    rng = np.random.default_rng(0)
    corners = rng.uniform(-1, 1, (60, 1, 3)) + rng.uniform(-0.6, 0.6, (60, 3, 3)) + (0, 0, 0.8)
    mesh = Mesh.of(corners.reshape(-1, 3), np.arange(180).reshape(-1, 3), np.zeros((60, 3, 2)), Paint())
    lens = Lens(40, 30, 20.0)
    rays, nearest = pixel_rays(lens), np.full((30, 40), np.inf)
    for a, b, c in corners:
        shares = rays @ np.linalg.inv(np.stack([a, b, c]))
        nearest = np.where((shares >= 0).all(axis=-1), np.minimum(nearest, 1 / shares.sum(axis=-1)), nearest)
    depth = render([Instance(mesh, pose(), 1)], LAMPS, np.eye(4), lens).depth
    assert np.isfinite(nearest).mean() > 0.5
    assert np.allclose(depth, np.nan_to_num(nearest, posinf=0), atol=1e-4)


def test_a_texture_is_upright_and_not_mirrored():
    texture = np.zeros((8, 8, 3), np.uint8)
    texture[:4, :4, 0] = 255
    view = render([Instance(panel(2, 2, Paint(texture=texture)), pose((0, 2, -1)))], LAMPS, look_at((0, 0, 0), (0, 1, 0)), LENS)
    assert (view.color[[30, 30, 90, 90], [50, 110, 50, 110], 0] > 100).tolist() == [True, False, False, False]


def test_things_cast_shadows():
    floor, roof = Instance(sheet(9, 9, Paint()), pose()), Instance(sheet(0.3, 0.3, Paint()), pose((0, 0, 1.8)), 1)
    lit, shaded = (render(scene, LAMPS, look_at((0, -2, 1), (0, 0, 0)), LENS).color[60, 80, 0] for scene in ([floor], [floor, roof]))
    assert shaded < 0.8 * lit


def test_depth_noise_is_unbiased_grows_with_range_and_leaves_holes():
    deviations = []
    for metres in (1, 3):
        view = render([Instance(panel(20, 20, Paint()), pose((0, metres, -10)))], LAMPS, look_at((0, 0, 0), (0, 1, 0)), Lens())
        depth = noisy_depth(view, np.random.default_rng(0))
        assert depth.dtype == np.float32
        assert 0 < (depth == 0).mean() < 0.02
        assert depth[depth > 0].mean() == pytest.approx(metres, abs=0.002)
        deviations.append(depth[depth > 0].std())
    assert deviations == pytest.approx([0.0025, 0.015], rel=0.2)


def test_pose_error_has_the_size_asked_for():
    rng = np.random.default_rng(0)
    poses = np.array([mislocated(np.eye(4), pose_error(rng, 0.05, 2)) for _ in range(1000)])
    degrees = np.degrees(np.arccos((np.trace(poses[:, :3, :3], axis1=1, axis2=2) - 1) / 2))
    assert np.sqrt([np.mean(np.sum(poses[:, :3, 3] ** 2, axis=1)), np.mean(degrees**2)]) == pytest.approx([0.05, 2], rel=0.06)


@pytest.mark.parametrize(("label", "kind"), (ON_TABLES | ON_FLOORS | FURNITURE).items())
def test_each_kind_stands_on_its_origin_and_has_known_attributes(label, kind):
    model = kind.make(label, np.random.default_rng(0))
    low, high = model.mesh.bounds
    assert np.allclose([low[2], *(low + high)[:2]], 0)
    assert 0.05 < model.size.max() < 2.2
    assert np.allclose(np.linalg.norm(model.mesh.normals, axis=-1), 1)
    assert set(kind.colors.split()) <= set(COLORS)
    assert kind.material in (*MATERIALS, None)
    assert kind.shape in (*SHAPES, None)


def test_rendering_needs_no_ros_bags_meshes_or_torch():
    code = "import sys; from scene_reasoning import sim; next(sim.tiny().frames(0)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numba" in loaded
    assert not {"rclpy", "rosbags", "trimesh", "torch", "open3d"} & set(loaded)
