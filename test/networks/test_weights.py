import pytest
import torch
from safetensors.torch import save_file

from scene_reasoning.errors import ModelError
from scene_reasoning.networks.weights import load_weights, save_weights


def build(config):
    return torch.nn.Linear(config["inputs"], 2)


def test_weights_come_back_with_their_configuration(tmp_path):
    network = build({"inputs": 3})
    save_weights(tmp_path / "w.safetensors", network, "toy", {"inputs": 3})
    assert torch.allclose(load_weights(tmp_path / "w.safetensors", "toy", build).weight, network.weight, atol=1e-3)


def diverged():
    network = build({"inputs": 3})
    torch.nn.init.constant_(network.bias, float("nan"))
    return network


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "Cannot read"),
        (lambda path: path.mkdir(), "Cannot read"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"), "Cannot read"),
        (lambda path: save_file({"a": torch.zeros(1)}, path), "another program"),
        (lambda path: save_weights(path, build({"inputs": 3}), "vqa", {"inputs": 3}), "for vqa, not for toy"),
        (lambda path: save_weights(path, build({"inputs": 3}), "toy", {"inputs": 4}), "weight is missing, extra or of another size"),
        (lambda path: save_weights(path, diverged(), "toy", {"inputs": 3}), "bias is not finite"),
    ],
)
def test_a_mismatched_file_is_refused_by_name(tmp_path, write, cause):
    write(path := tmp_path / "mine.safetensors")
    with pytest.raises(ModelError, match=cause) as error:
        load_weights(path, "toy", build)
    assert "mine.safetensors" in str(error.value)
