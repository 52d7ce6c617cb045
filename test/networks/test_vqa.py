from pathlib import Path

import numpy as np
import pytest
import torch
from toys import toy_pool

from scene_reasoning.errors import SettingsError
from scene_reasoning.networks.vqa.design import Card, Design
from scene_reasoning.networks.vqa.network import TransVQA3D
from scene_reasoning.networks.vqa.points import PointNet2, farthest
from scene_reasoning.query.network.language import Sentence
from scene_reasoning.training.recipes import read_recipe
from scene_reasoning.training.vqa.recipe import Data
from scene_reasoning.training.vqa.scans import PREDICATES
from scene_reasoning.training.vqa.sets import Batches
from scene_reasoning.training.vqa.simulated import room_scans

SMALL = {"width": 16, "edge_width": 8, "points": 16, "point_width": 4}
OURS = {"perception": True, "guided": True, "word_layers": 1}
NO_GRAPH = {"twinning": 0, "cross_attention": False}
DESIGNS = {
    "A": (NO_GRAPH | {"losses": ["answer"]}, {"answer"}),
    "B": (NO_GRAPH | {"losses": ["answer", "node"]}, {"answer", "node"}),
    "C": ({"losses": ["node", "edge"]}, {"node", "edge"}),
    "D": ({"top_view": True}, {"answer", "node", "edge"}),
    "E": ({"twinning": 0}, {"answer", "node", "edge"}),
    "F": ({"cross_attention": False}, {"answer", "node", "edge"}),
    "G": ({"layers": 4}, {"answer", "node", "edge"}),
    "I": ({"positions": False}, {"answer", "node", "edge"}),
    "ours": (OURS, {"answer", "node", "edge", "role"}),
    "l+lstm": ({"model": "l+lstm"}, {"answer"}),
    "l+transformer": ({"model": "l+transformer"}, {"answer"}),
}


@pytest.fixture(scope="module")
def scans():
    return [room_scans(toy_pool(), Data(points=16, rounds=1, things=(count, count)), "train", False, 0)[0] for count in (6, 11)]


def built(scans, design, size=64):
    answers = sorted({question.answer for scan in scans for question in scan.questions})
    classes, design = sorted({label for scan in scans for label in scan.labels if label}), Design(**SMALL | design)
    card = Card(design=design, answers=answers, classes=classes, predicates=PREDICATES, word_width=12, image_width=8 * design.perception)

    def sentence(text):
        ends = [index for index, letter in enumerate(text + " ") if letter in " ?"]
        return Sentence(np.random.default_rng(len(text)).normal(size=(len(ends), 12)).astype(np.float16), ends)

    torch.manual_seed(0)
    return TransVQA3D(card), Batches(scans, [[sentence(question.text) for question in scan.questions] for scan in scans], card, size)


@pytest.mark.parametrize("name", DESIGNS)
def test_each_design_has_its_losses_and_learns(scans, name):
    network, batches = built(scans, DESIGNS[name][0], 16)
    optimizer, batch, losses = torch.optim.Adam(network.parameters(), 3e-3), batches[0], []
    for _ in range(5):
        figures = network(batch)
        optimizer.zero_grad()
        figures["loss"].backward()
        optimizer.step()
        losses.append(figures["loss"].item())
    assert set(figures) - {"loss", "score"} == DESIGNS[name][1]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("name", ["D", "ours", "l+lstm", "l+transformer"])
def test_neither_padding_nor_any_truth_changes_an_answer(scans, name):
    network, together = built(scans, DESIGNS[name][0], 400)
    alone, truths = built(scans, DESIGNS[name][0], 1)[1], ("allowed", "classes", "predicates", "predicates_known", "roles", "roles_known")
    place = together.questions(0).index(alone.questions(0)[0])
    blind = {key: value for key, value in alone[0].items() if key not in truths}
    with torch.no_grad():
        assert torch.allclose(network.eval().predict(blind).answers[0], network.predict(together[0]).answers[place], atol=1e-4)


def test_an_answer_outside_the_pool_costs_nothing(scans):
    network, batches = built(scans, {"model": "l+lstm"})
    assert network(batches[0] | {"allowed": torch.zeros_like(batches[0]["allowed"])})["loss"] == 0


def test_without_perception_an_objects_name_and_looks_are_not_given(scans):
    batch = built(scans, {})[1][0]
    assert not batch["votes"].any() and not batch["class_votes"].any() and not batch["links"].any() and not batch["images"].numel()


def test_farthest_points_and_an_encoder_that_ignores_their_order():
    line = torch.tensor([[[x, 0.0, 0.0] for x in (0, 1, 10, 4, 9)]])
    assert farthest(line, 3).tolist() == [[0, 2, 3]]
    torch.manual_seed(0)
    network, clouds = PointNet2(64, True, 8, 16).eval(), torch.rand(2, 64, 6)
    assert torch.allclose(network(clouds), network(clouds[:, [0, *range(63, 0, -1)]]), atol=1e-5)


@pytest.mark.parametrize("path", sorted((Path(__file__).parents[2] / "training" / "vqa").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_recipe_reads(path):
    recipe = read_recipe(path)[1]
    assert recipe.network.points <= recipe.data.points
    if path.stem == "paper":
        assert recipe.network == Design(top_view=True) and recipe.pretraining.schedule == recipe.training.schedule


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"network.layers": 1}, "two or more"),
        ({"network.heads": 5}, "multiple of heads"),
        ({"training.schedule.mixed": True}, "one precision"),
    ],
)
def test_a_recipe_that_cannot_train_is_refused(change, message):
    with pytest.raises(SettingsError, match=message):
        read_recipe(Path(__file__).parents[2] / "training" / "vqa" / "shipped.yaml", change)
