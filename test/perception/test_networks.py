"""The tuned forward passes give what transformers gives, also in batches."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from stage import SMALL, Stage
from transformers import Sam2Model, SiglipVisionModel

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends import pretrained, siglip
from scene_reasoning.perception.backends.sam2 import _without_specks
from scene_reasoning.perception.backends.sam_forward import Sam
from scene_reasoning.perception.models import Crop

SETTINGS = Settings(device="cpu", threads=1)


@pytest.fixture(scope="module")
def picture():
    stage = Stage(SMALL)
    stage.put("blue", "teapot", 0, 0)
    return stage.frame(0).color[:224, 48:272]


@torch.inference_mode()
def test_masks_are_those_of_transformers(picture):
    # At this size the coarser levels need padding to fill their windows, as they do at the real one.
    side, model = 256, pretrained.load(Sam2Model, SETTINGS.segmenter_model, SETTINGS)
    model.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
    pixels = torch.nn.functional.interpolate(torch.tensor(picture).permute(2, 0, 1)[None] / 64 - 2, side).to(model.dtype)
    embedded, sam = model.get_image_embeddings(pixels), Sam(model, side)
    points, boxes = torch.tensor([[128.0, 100], [20, 30]]), torch.tensor([[100.0, 70, 160, 130]])
    expected = (
        model(image_embeddings=embedded, input_points=points[None, :, None]),
        model(image_embeddings=embedded, input_boxes=boxes[None], multimask_output=False),
    )
    features = sam.encode(pixels)
    for prompts, theirs in zip((points, boxes), expected, strict=True):
        logits, scores = sam.decode(features, prompts)
        assert 0.01 < (logits > 0).float().mean() < 0.9
        assert ((logits > 0) == (theirs.pred_masks[0] > 0)).float().mean() > 0.999
        assert (scores - theirs.iou_scores[0]).abs().max() < 0.02


def test_a_crop_has_the_same_vectors_alone_and_in_a_batch_as_in_transformers(picture):
    masks = np.zeros((2, *picture.shape[:2]), bool)
    masks[0, 60:120, 80:150] = masks[1, 150:200, 20:60] = True
    crops, ours = [Crop(SimpleNamespace(picture=picture), mask, 1.7) for mask in masks], siglip.SiglipEmbedder(SETTINGS)
    together = ours.embed(crops)
    assert (together[1] * ours.embed(crops[1:])[0]).sum(axis=1).min() > 0.9995
    assert (together[0] * together[1]).sum(axis=1).max() < 0.95
    model = pretrained.load(SiglipVisionModel, SETTINGS.naming_model, SETTINGS)
    pixels = (torch.tensor(siglip.crop(picture, masks[0], 1.7)[..., :3]).permute(2, 0, 1)[None] / 255 * 2 - 1).to(model.dtype)
    theirs = model(pixel_values=pixels, interpolate_pos_encoding=True).pooler_output[0].float().numpy()
    assert together[0, 0] @ theirs / np.linalg.norm(theirs) > 0.9995


def test_specks_leave_a_mask_and_sizeable_pieces_stay():
    mask = np.zeros((40, 60), bool)
    mask[5:15, 5:15] = mask[20:24, 40:44] = True
    specked = mask.copy()
    specked[30:33, 10:13] = True
    assert (_without_specks(specked) == mask).all()
    assert not _without_specks(np.zeros((4, 4), bool)).any()
