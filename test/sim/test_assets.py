from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from scene_reasoning import sim
from scene_reasoning.errors import ModelError
from scene_reasoning.sim.assets import load_mesh
from scene_reasoning.sim.scenarios.ceiling import floor_objects

SHARED = Path(__file__).parents[3] / "shared/assets"
CATALOG = "file,kind,class,colour,material,size_x,size_y,size_z\r\nbrick.glb,object,brick,red,,0.2,0.1,0.05\r\n"


def test_a_model_is_grounded_and_its_linear_colour_becomes_srgb(tmp_path):
    brick = trimesh.creation.box((0.2, 0.1, 0.05))
    brick.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.PBRMaterial(baseColorFactor=(0.216, 0, 0, 1)))
    brick.export(tmp_path / "brick.glb")
    (tmp_path / "catalog.csv").write_text(CATALOG, encoding="utf-8-sig")
    [asset] = sim.read_catalog(tmp_path)
    assert (asset.model.label, asset.model.color, asset.model.material) == ("brick", "red", None)
    assert np.allclose(asset.model.mesh.bounds, [(-0.1, -0.05, 0), (0.1, 0.05, 0.05)])
    assert np.allclose(asset.model.mesh.paints[0].rgb, (128, 0, 0), atol=2)
    with pytest.raises(ModelError, match="has 1 objects"):
        sim.ceiling(0, [asset])


def test_transparent_parts_are_cut_away(tmp_path):
    rgba = np.full((8, 8, 4), 255, np.uint8)
    rgba[:4, :, 3] = 0
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], float)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(rgba), alphaMode="MASK")
    visual = trimesh.visual.TextureVisuals(uv=corners[:, ::2], material=material)
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual).export(tmp_path / "leaf.glb")
    mesh = load_mesh(tmp_path / "leaf.glb")
    assert mesh.bounds[1, 2] == mesh.uv[..., 1].max() == pytest.approx(0.5)


def test_a_faulty_folder_is_refused_by_name(tmp_path):
    with pytest.raises(ModelError, match=r"Cannot read .*catalog\.csv"):
        sim.read_catalog(tmp_path)
    for faulty in (CATALOG.replace("class", "name"), CATALOG.replace("0.05", "tall")):
        (tmp_path / "catalog.csv").write_text(faulty)
        with pytest.raises(ModelError, match="with the columns"):
            sim.read_catalog(tmp_path)
    (tmp_path / "catalog.csv").write_text(CATALOG)
    for content in (None, b"", b"not a model at all, only some text"):
        if content is not None:
            (tmp_path / "brick.glb").write_bytes(content)
        with pytest.raises(ModelError, match=r"Cannot load .*brick\.glb"):
            assert sim.read_catalog(tmp_path)[0].model


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/assets is absent")
def test_the_shared_models_have_their_catalogued_size():
    assets = floor_objects(sim.read_catalog(SHARED))
    assert len(assets) >= 85
    for asset in assets[::15]:
        assert asset.model.size.max() == pytest.approx(asset.longest_side, abs=0.002)
