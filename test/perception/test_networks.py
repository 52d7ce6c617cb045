"""The ONNX graphs give what transformers gives, and int8 stays close to that on any processor."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from stage import SMALL, Stage
from transformers import Sam2Model, SiglipVisionConfig, SiglipVisionModel

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.perception.backends import sam2, session, siglip
from scene_reasoning.perception.backends.graph import quantize
from scene_reasoning.perception.backends.loading import model_versions
from scene_reasoning.perception.backends.pretrained import CONFIG, WEIGHTS, fetch
from scene_reasoning.perception.models import Crop

SETTINGS = Settings(device="cpu", threads=1)


@pytest.fixture(scope="module")
def picture():
    stage = Stage(SMALL)
    stage.put("blue", "teapot", 0, 0)
    return stage.frame(0).color[:224, 48:272]


@pytest.fixture(scope="module")
def crops(picture):
    masks = np.zeros((2, *picture.shape[:2]), bool)
    masks[0, 60:120, 80:150] = masks[1, 150:200, 20:60] = True
    return [Crop(SimpleNamespace(picture=picture), mask, 1.7) for mask in masks]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "onnx"


@pytest.fixture
def tiny(tmp_path, cache):
    """An image tower with random weights, as settings and as transformers runs it."""
    from safetensors.torch import save_file

    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "patch_size": 14}
    model, folder = SiglipVisionModel(SiglipVisionConfig(**sizes)).eval(), tmp_path / "model"
    folder.mkdir()
    save_file({f"vision_model.{key.removeprefix('vision_model.')}": value for key, value in model.state_dict().items()}, folder / WEIGHTS)
    (folder / CONFIG).write_text(json.dumps({"vision_config": sizes}))
    return SimpleNamespace(settings=SETTINGS.model_copy(update={"naming_model": str(folder)}), model=model, folder=folder)


@torch.inference_mode()
def test_masks_are_those_of_transformers(picture, cache, monkeypatch):
    # At this size the coarser levels need padding to fill their windows, as they do at the real one.
    side, model, shape = 256, Sam2Model.from_pretrained(fetch(SETTINGS.segmenter_model)), (64, 64)
    monkeypatch.setattr(sam2, "SIDE", side)
    model.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
    model.prompt_encoder.image_embedding_size, model.prompt_encoder.input_image_size = (side // 16,) * 2, side
    window = SimpleNamespace(picture=np.pad(picture, [(16, 16), (16, 16), (0, 0)], "edge"))
    embedded = model.get_image_embeddings(torch.tensor((window.picture - sam2.MEAN) / sam2.SPREAD).permute(2, 0, 1)[None])
    pixels, boxes = np.array([[25, 32], [7, 5]]), np.array([[25, 17, 40, 33]])
    expected = (
        model(image_embeddings=embedded, input_points=torch.tensor(4 * pixels[None, :, None, ::-1] + 2.0)),
        model(image_embeddings=embedded, input_boxes=torch.tensor(4.0 * boxes[None]), multimask_output=False),
    )
    masks = [sam2._without_specks(mask.numpy()) for one in expected for mask in (one.pred_masks > 0).reshape(-1, *shape)]
    scores = torch.cat([one.iou_scores.ravel() for one in expected]).tolist()
    assert 0.01 < np.mean(masks) < 0.9
    for exact, wrong_pixels, score_error in [(True, 1e-4, 1e-3), (False, 0.01, 0.1)]:
        ours = sam2.Sam2Segmenter(SETTINGS, exact)
        features = ours.encode(window)
        found = ours.around(features, pixels, shape) + ours.within(features, boxes, shape)
        assert np.mean(np.not_equal([one.mask for one in found], masks)) < wrong_pixels
        assert [one.score for one in found] == pytest.approx(scores, abs=score_error)


@torch.inference_mode()
def test_a_crop_has_the_vector_that_transformers_gives(tiny, crops):
    pixels = torch.tensor(siglip.crop(crops[0].view.picture, *crops[0][1:])[..., :3]).permute(2, 0, 1)[None] / 255 * 2 - 1
    theirs = torch.nn.functional.normalize(tiny.model(pixel_values=pixels, interpolate_pos_encoding=True).pooler_output)[0].numpy()
    assert siglip.SiglipEmbedder(tiny.settings, exact=True).embed(crops)[0, 0] == pytest.approx(theirs, abs=1e-4)


def test_int8_keeps_the_real_models_vectors_alone_and_in_a_batch(crops, cache):
    quantised = siglip.SiglipEmbedder(SETTINGS)
    together = quantised.embed(crops)
    assert (together[1] == quantised.embed(crops[1:])[0]).all()
    assert (together[0] * together[1]).sum(axis=1).max() < 0.95
    assert (together * siglip.SiglipEmbedder(SETTINGS, exact=True).embed(crops)).sum(axis=2).min() > 0.995


def test_no_two_neighbouring_products_overflow_16_bits():
    weight = np.random.default_rng(0).standard_t(3, (64, 4000)).astype(np.float32)
    weight[:, 0], weight[:, 1] = 0, 1
    levels, steps = quantize(weight)
    pairs = levels.astype(int).reshape(32, 2, -1)
    assert 255 * max(pairs.clip(0).sum(axis=1).max(), (-pairs).clip(0).sum(axis=1).max()) < 2**15
    assert (np.abs(levels * steps - weight) <= 0.501 * steps).all()


def test_a_graph_is_written_once_and_again_if_damaged(tiny, crops, cache, monkeypatch):
    write, written = siglip._write, []
    monkeypatch.setattr(siglip, "_write", lambda *arguments: written.append(1) or write(*arguments))
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: siglip.SiglipEmbedder(tiny.settings).embed(crops), range(3))
    assert len(written) == 1
    [file] = cache.glob("*.onnx")
    file.write_bytes(file.read_bytes()[:2000])
    others.append(siglip.SiglipEmbedder(tiny.settings).embed(crops))
    assert len(written) == 2
    assert all((one == first).all() for one in others)


def test_an_unwritable_cache_is_only_a_warning(tiny, crops, cache, caplog):
    cache.parent.write_text("a file in the way")
    assert siglip.SiglipEmbedder(tiny.settings).embed(crops).shape == (2, 2, 48)
    assert "Cannot write" in caplog.text


def test_versions_follow_the_contents_and_not_the_name(tiny, tmp_path, monkeypatch):
    before, copy = model_versions(tiny.settings), shutil.copytree(tiny.folder, tmp_path / "copy")
    copied = tiny.settings.model_copy(update={"naming_model": str(copy)})
    assert model_versions(copied) == before
    (copy / CONFIG).write_text(json.dumps({"vision_config": {"num_attention_heads": 4}}))
    assert model_versions(copied)[1] != before[1]
    monkeypatch.setattr(session, "REVISION", 0)
    assert not set(model_versions(tiny.settings)) & set(before)


def test_a_wrong_model_or_device_is_explained(tiny):
    with pytest.raises(ModelError, match="another kind of model"):
        sam2.Sam2Segmenter(Settings(segmenter_model=str(tiny.folder)))
    with pytest.raises(ModelError, match="set device to auto"):
        siglip.SiglipEmbedder(tiny.settings.model_copy(update={"device": "cuda:99"}))


def test_specks_leave_a_mask_and_sizeable_pieces_stay():
    mask = np.zeros((40, 60), bool)
    mask[5:15, 5:15] = mask[20:24, 40:44] = True
    specked = mask.copy()
    specked[30:33, 10:13] = True
    assert (sam2._without_specks(specked) == mask).all()
    assert not sam2._without_specks(np.zeros((4, 4), bool)).any()
