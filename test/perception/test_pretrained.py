import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from transformers import SiglipTextModel, SiglipVisionConfig, SiglipVisionModel

from scene_reasoning.cli.models import model_files
from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.perception.backends.pretrained import CONFIG, REVISIONS, WEIGHTS, fetch, load, local_folder, placement


@pytest.fixture
def folder(tmp_path):
    config = SiglipVisionConfig(hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2, image_size=16)
    SiglipVisionModel(config).save_pretrained(tmp_path)
    return tmp_path


@pytest.fixture
def fetch_from_empty_hub(tmp_path):
    """Fetches in a process whose hub is a local server with no models. Gives its output and the requests that it made."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    def run(name):
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
        env = os.environ | hub | {"HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
        script = f"from scene_reasoning.perception.backends.pretrained import fetch; print(fetch({name!r}))"
        return subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True), requests

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield run
        server.shutdown()


def test_a_folder_loads_quietly_and_ready_to_run(folder, capfd):
    capfd.readouterr()
    model = load(SiglipVisionModel, str(folder), Settings(device="cpu", threads=1))
    assert (model.training, torch.get_num_threads()) == (False, 1)
    assert (model.device, model.dtype) == placement(Settings(device="cpu"))
    assert not model(torch.zeros(1, 3, 16, 16, dtype=model.dtype)).pooler_output.requires_grad
    assert capfd.readouterr() == ("", "")


def test_a_cached_model_makes_no_request(tmp_path, fetch_from_empty_hub):
    repository, commit = tmp_path / "hub" / "models--owner--model", "0" * 40
    snapshot = repository / "snapshots" / commit
    snapshot.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    for file in (CONFIG, WEIGHTS):
        (snapshot / file).touch()
    result, requests = fetch_from_empty_hub("owner/model")
    assert (result.stdout.strip(), result.stderr, requests) == (str(snapshot), "", [])


def test_an_unknown_name_is_explained(fetch_from_empty_hub):
    result, requests = fetch_from_empty_hub("owner/model")
    assert requests
    assert "ModelError: Cannot download the model owner/model" in result.stderr
    assert result.stdout == ""


def test_missing_files_are_named(folder):
    with pytest.raises(ModelError, match="There is no model folder"):
        fetch(str(folder / "absent"))
    (folder / WEIGHTS).unlink()
    assert local_folder(str(folder)) is None
    with pytest.raises(ModelError, match=f"has no {WEIGHTS}"):
        fetch(str(folder))


def test_damaged_weights_are_refused(folder):
    (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:500])
    with pytest.raises(ModelError, match="Cannot load"):
        load(SiglipVisionModel, str(folder), Settings(threads=1))


def test_a_model_of_another_kind_is_not_left_with_random_weights(folder):
    with pytest.raises(ModelError, match="is not a SiglipTextModel"):
        load(SiglipTextModel, str(folder), Settings(threads=1))


def test_a_missing_gpu_is_explained():
    with pytest.raises(ModelError, match="Set device to auto"):
        placement(Settings(device="cuda:99"))


def test_the_default_models_are_pinned():
    assert set(model_files(Settings())) == set(REVISIONS)


def test_perception_imports_no_torch_and_leaves_no_telemetry(tmp_path):
    script = """
import sys
import scene_reasoning.change.processor
from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.loading import load_models
load_models(Settings(segmenter_model=sys.argv[1], naming_model=sys.argv[2], device="cpu"))
print({"torch", "transformers"} & set(sys.modules))
"""
    env = {name: value for name, value in os.environ.items() if name not in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI")}
    folders = [fetch(Settings().segmenter_model), fetch(Settings().naming_model)]
    result = subprocess.run([sys.executable, "-c", script, *folders], env=env | {"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert result.stdout == "set()\n", result.stderr
    assert [path.name for path in (tmp_path / ".cache").iterdir()] == ["scene_reasoning"]
