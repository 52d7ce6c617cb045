import math

from running import records, refusal

from scene_reasoning import sim
from scene_reasoning.memory import SceneMemory
from scene_reasoning.networks.captioner.network import KIND, ChangeNetwork, load_network
from scene_reasoning.networks.weights import SHIPPED, save_weights


def test_the_network_tells_located_changes(replayed, tmp_path):
    steps = records("replay", *replayed.bags, "--period", 0, "--store", tmp_path, "--captioner", "network")
    told = sorted((step["snapshot"], change["type"], change["color"]) for step in steps for change in step["changes"])
    assert told == [(2, "add", "blue"), (2, "move", "red"), (3, "remove", "green")]
    truth = {change["type"]: change for change in sim.tiny().truth()["changes"]}
    grounded = {change["type"]: change for step in replayed.steps for change in step["changes"]}
    for change in (change for step in steps for change in step["changes"]):
        assert change["engine"] == "network"
        assert change["label"] in change["caption"]
        assert change["object"] == grounded[change["type"]]["object"]
        assert change["earliest"] < change["latest"]
        for end in ("from", "to"):
            assert math.dist(change[end] or (9, 9, 9), truth[change["type"]][end] or (9, 9, 9)) < 0.1
    with SceneMemory(tmp_path, create=False) as memory:
        assert [picture.shape for picture in memory.pictures(1)] == [(240, 320, 3)] * 2


def test_weights_that_place_nothing_are_refused(replayed, tmp_path):
    network = ChangeNetwork(load_network().blueprint.model_copy(update={"feed": "room"}))
    save_weights(tmp_path / "room.safetensors", network, KIND, network.blueprint.model_dump())
    flags = ("--store", tmp_path / "store", "--captioner", "network", "--captioner-weights", tmp_path / "room.safetensors")
    assert "room.safetensors was trained on whole rooms" in refusal("replay", *replayed.bags, *flags)


def test_the_shipped_weights_are_small():
    assert (SHIPPED / "captioner.safetensors").stat().st_size <= 10e6
