from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh

from scene_reasoning.errors import ModelError, SettingsError
from scene_reasoning.evaluation.captions import caption_scores
from scene_reasoning.networks.captioner.language import Statement
from scene_reasoning.networks.captioner.network import ChangeNetwork, load_network
from scene_reasoning.sim.assets import load_mesh
from scene_reasoning.sim.objects import ON_TABLES
from scene_reasoning.sim.scenarios.ceiling import Studio
from scene_reasoning.training.captioning.data import differences, make_shard, read, statement
from scene_reasoning.training.captioning.samples import Samples
from scene_reasoning.training.captioning.scoring import network_captions, score, truths
from scene_reasoning.training.captioning.setups import objects_of, scenario
from scene_reasoning.training.recipes import WEIGHTS, claim_output, read_recipe

RECIPES = Path(__file__).parents[2] / "training" / "captioning"
ASSETS = Path(__file__).parents[3] / "shared" / "assets"
RESNET = {"embedding_size": 4, "hidden_sizes": [8], "depths": [1]}
TINY = {
    "data": {"width": 64, "size": 16, "points": 32} | {split: {"s15_o10": 1} for split in ("train", "valid", "test")},
    "network": {"color_resnet": RESNET, "depth_resnet": RESNET, "view_channels": 4, "gqn_channels": 4, "gqn_steps": 2, "features": 8},
    "network.point_widths": [4, 8],
    "network.hidden": 16,
    "pretrained": "",
    "pretraining.epochs": 1,
    "schedule": {"epochs": 2, "batch": 2, "rate": 0.03, "rates": {"points": 0.02}},
}
ROWS = [row for row in product(("mvcnn", "gqn", "none"), (True, False), (True, False)) if row != ("none", False, False)]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    task, recipe = read_recipe(RECIPES / "paper.yaml", TINY)
    folder = tmp_path_factory.mktemp("data")
    assert [row["new"] for row in task.generate(recipe, folder, None, 1)] == [1, 1, 1]
    return folder


@pytest.mark.parametrize(("color", "depth", "points", "attention"), [*((*row, False) for row in ROWS), ("gqn", True, True, True)])
def test_each_row_of_the_papers_table_trains(data, tmp_path, color, depth, points, attention):
    choice = {"network.color": color, "network.depth": depth, "network.points": points, "network.attention": attention}
    task, recipe = read_recipe(RECIPES / "paper.yaml", TINY | choice)
    list(task.train(recipe, data, tmp_path))
    trained = load_network(tmp_path / WEIGHTS)
    torch.manual_seed(recipe.schedule.seed)
    fresh = ChangeNetwork(trained.blueprint).eval()
    samples = Samples(read(recipe.data, data, "train", "s15_o10"), trained, 8, training=False)
    batch = samples.collate([samples[index] for index in range(10)])
    assert trained(batch)["loss"] < 0.9 * fresh(batch)["loss"]
    changed = {name.split(".")[0] for name, value in fresh.named_parameters() if (trained.get_parameter(name) - value).abs().max() > 0.01}
    wanted = {"color": color == "mvcnn", "gqn": color == "gqn", "depth": depth, "points": points, "attention": attention}
    assert {part: part in changed for part in wanted} == wanted
    assert (tmp_path / "gqn").exists() == (color == "gqn")


def test_weights_for_other_inputs_are_refused(data):
    task, recipe = read_recipe(RECIPES / "paper.yaml", TINY)
    with pytest.raises(ModelError, match="trained on other inputs"):
        next(task.test(recipe, data, None))


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.yaml")), ids=lambda path: path.stem)
def test_recipes_load_and_name_their_faults(path):
    assert read_recipe(path)[1].data.test
    with pytest.raises(SettingsError, match=r"network\.colour: unknown key"):
        read_recipe(path, {"network.colour": "gqn"})


def test_a_run_is_not_resumed_under_another_recipe(tmp_path):
    claim_output(read_recipe(RECIPES / "small.yaml")[1], tmp_path)
    (tmp_path / "checkpoint.pt").touch()
    claim_output(read_recipe(RECIPES / "small.yaml", {"schedule.epochs": 9})[1], tmp_path)
    with pytest.raises(SettingsError, match="a run of another recipe"):
        claim_output(read_recipe(RECIPES / "small.yaml", {"network.hints": 2})[1], tmp_path)


def test_pairs_follow_the_protocol():
    scene = scenario("s15_o10", "test", 3, None, 64)
    said = [statement(*ends) for ends in differences(scene)]
    assert Counter(one.type for one in said) == dict.fromkeys(("add", "remove", "move", "replace", "none"), 2)
    assert {len(visit.shots) for visit in scene.visits} == {8}
    ten = objects_of(10, None)
    assert sorted(Counter(entry.label for entry in ten).values()) == [2] * 5
    assert {thing for one in said for thing in one[1:] if thing} <= {f"{entry.color} {entry.label}" for entry in ten}
    assert objects_of(85, None)[:10] == ten
    assert said == [statement(*ends) for ends in differences(scenario("s15_o10", "test", 3, None, 128))]
    assert said != [statement(*ends) for ends in differences(scenario("s15_o10", "valid", 3, None, 64))]


def test_objects_keep_off_the_furniture_in_a_users_room(tmp_path):
    walls = trimesh.creation.box(bounds=[(-2, -1.5, 0), (2, 1.5, 2.3)])
    counter = trimesh.creation.box(bounds=[(-2, -1.5, 0.7), (0, 1.5, 0.8)])
    trimesh.Scene([walls, counter]).export(tmp_path / "room.glb")
    studio = Studio(np.random.default_rng(0), load_mesh(tmp_path / "room.glb"))
    visits = studio.visits(lambda: studio.home.draw(ON_TABLES), rounds=2)
    assert all(0 < thing.base[0] < 2 for visit in visits for thing in visit.shots[0].things)
    assert all(2 < shot.world_from_camera[2, 3] < 2.3 for shot in visits[0].shots)


TRUTH = [Statement("add", "", "red mug"), Statement("remove", "red mug"), Statement("move", "blue box", "blue box"), Statement("none")]


def test_the_papers_accuracies():
    found = [["there is a new red box"], ["the red mug has disappeared", "the blue box has appeared"], [], []]
    figures = score(found, TRUTH, meteor=False)
    assert [round(figures[name]) for name in ("type", "object", "color", "class", "exact")] == [75, 33, 67, 33, 25]
    assert figures["BLEU-4 remove"] == pytest.approx(100, abs=0.01)


def test_caption_metrics_ignore_case_and_take_no_commands():
    scores = caption_scores(["The red mug was moved ||| to\nthe desk."], [["the red mug was moved to the desk"]])
    assert scores == pytest.approx(dict.fromkeys(("BLEU-4", "ROUGE-L", *scores), 100), abs=0.01)


def fresh_score(setup, assets, numbers):
    data = read_recipe(RECIPES / "shipped.yaml")[1].data
    shards = [make_shard(data, setup, "test", assets, number) for number in numbers]
    return score(list(network_captions(load_network(), shards)), truths(shards), meteor=False)


@pytest.mark.skipif(not ASSETS.is_dir(), reason="the models are not in ../shared/assets")
def test_the_shipped_weights_caption_fresh_pairs():
    figures = fresh_score("s15_o10", ASSETS, [1000])
    assert figures["type"] >= 90
    assert figures["object"] >= 85


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_broken_java_costs_only_meteor(tmp_path, monkeypatch):
    (tmp_path / "java").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert set(caption_scores(["a red mug was added"], [["a red mug was added"]])) == {"BLEU-4", "ROUGE-L"}
