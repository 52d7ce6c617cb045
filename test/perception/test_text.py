import io
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.perception import text
from scene_reasoning.perception.backends.pretrained import CONFIG, TOKENIZER, WEIGHTS, fetch
from scene_reasoning.perception.text import TextEncoder
from scene_reasoning.scene.records import COLORS, MATERIALS, SHAPES
from scene_reasoning.scene.vocabulary import load_vocabulary


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Hugging Face reads XDG_CACHE_HOME on import, so it is imported first and keeps its real cache."""
    import huggingface_hub.constants  # noqa: F401

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "scene_reasoning"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A real SigLIP with random weights, small enough to embed the whole vocabulary."""
    import sentencepiece
    import torch
    from transformers import SiglipConfig, SiglipModel

    folder = tmp_path_factory.mktemp("siglip")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    words = sizes | {"vocab_size": 200, "max_position_embeddings": 32, "bos_token_id": 1, "eos_token_id": 2}
    SiglipModel(SiglipConfig(text_config=words, vision_config=sizes | {"image_size": 16})).save_pretrained(folder)
    tokenizer = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(load_vocabulary()), model_writer=tokenizer, vocab_size=200, pad_id=3, num_threads=1, minloglevel=2
    )
    (folder / TOKENIZER).write_bytes(tokenizer.getvalue())
    return Settings(naming_model=str(folder), device="cpu", threads=1)


def test_the_shipped_vectors_cover_the_vocabulary_without_torch():
    script = """
import sys
from scene_reasoning.config import Settings
from scene_reasoning.perception.text import TextEncoder
from scene_reasoning.scene.vocabulary import load_vocabulary
encoder = TextEncoder(Settings())
assert all(map(encoder.knows, load_vocabulary())), "Run: python -m scene_reasoning.perception.text"
encoder.embed(list(load_vocabulary())), encoder.scale, encoder.bias, [encoder.attributes(kind) for kind in ("material", "shape", "color")]
print({"torch", "transformers", "huggingface_hub"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "set()\n", result.stderr


def test_shapes_and_meanings():
    encoder = TextEncoder(Settings())
    mug, cup, sofa, shouted = vectors = encoder.embed(["mug", "coffee cup", "sofa", " MUG "])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert mug @ cup > mug @ sofa
    assert (mug == shouted).all()
    assert encoder.embed([]).shape == (0, len(mug))
    assert [len(encoder.attributes(kind)) for kind in ("material", "shape", "color")] == [len(MATERIALS), len(SHAPES), len(COLORS)]
    assert MATERIALS[np.argmax(encoder.attributes("material") @ encoder.embed(["wooden block"])[0])] == "wood"


def test_shipped_and_new_vectors_agree_with_transformers():
    import torch
    from transformers import GemmaTokenizer, SiglipModel

    settings = Settings(threads=1)
    folder = fetch(settings.naming_model, (CONFIG, WEIGHTS, TOKENIZER))
    model = SiglipModel.from_pretrained(folder)
    # The options of the model's tokenizer_config.json, which `fetch-models` leaves out.
    tokenizer = GemmaTokenizer.from_pretrained(folder, add_bos_token=False, add_eos_token=True, padding_side="right")
    encoder = TextEncoder(settings)
    assert (encoder.scale, encoder.bias) == pytest.approx((model.logit_scale.exp().item(), model.logit_bias.item()))
    for phrase, shipped in [("a mug", True), ("an x-ray machine", True), ("a crème brûlée torch", False)]:
        noun = phrase.split(" ", 1)[1]
        ids = tokenizer([f"this is a photo of {phrase}.", noun], padding="max_length", max_length=64, return_tensors="pt").input_ids
        with torch.inference_mode():
            mean = torch.nn.functional.normalize(model.text_model(ids).pooler_output).mean(dim=0).numpy()
        assert encoder.knows(noun) == shipped
        assert encoder.embed([noun])[0] @ mean / np.linalg.norm(mean) > 0.999


def test_a_copy_of_the_default_model_uses_the_shipped_vectors():
    assert TextEncoder(Settings(naming_model=str(fetch(Settings().naming_model)))).knows("mug")


def test_a_users_nouns_are_kept_on_disk_but_questions_are_not(tiny, tmp_path):
    (tmp_path / "nouns.yaml").write_text("- kanban bin")
    settings = tiny.model_copy(update={"vocabulary": str(tmp_path / "nouns.yaml")})
    first = TextEncoder(settings)
    assert not first.knows("mug")
    vectors = first.embed(["mug", "kanban bin", "my diary"])
    second = TextEncoder(settings)
    assert [second.knows(noun) for noun in ("mug", "kanban bin", "my diary")] == [True, True, False]
    assert (second.embed(["mug", "kanban bin"]) == vectors[:2]).all()
    assert (second.scale, second.bias) == (first.scale, first.bias)


@pytest.mark.parametrize("length", [0, 200])
def test_a_damaged_cache_is_rebuilt(tiny, cache, length):
    before = TextEncoder(tiny).embed(["mug"])
    [file] = cache.glob("*.npz")
    file.write_bytes(file.read_bytes()[:length])
    assert (TextEncoder(tiny).embed(["mug"]) == before).all()
    assert TextEncoder(tiny).knows("mug")


def test_an_unwritable_cache_is_only_a_warning(tiny, cache, caplog):
    cache.parent.write_text("a file in the way")
    assert TextEncoder(tiny).embed(["mug"]).shape == (1, 16)
    assert "Cannot write" in caplog.text


def test_memory_is_bounded_and_threads_agree(tiny, monkeypatch):
    monkeypatch.setattr(text, "MOST_RECENT", 5)
    encoder, phrases = TextEncoder(tiny), [f"gizmo {letter}" for letter in "abcdefghijkl"]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(encoder.embed, [phrases] * 4))
    assert all(np.allclose(result, results[0], atol=0.02) for result in results)
    assert sum(map(encoder.knows, phrases)) == 5


def test_any_text_can_be_embedded(tiny):
    assert np.isfinite(TextEncoder(tiny).embed(["", "two\nlines", "{} <eos>", "杯子", "\udce9", "long " * 500])).all()


def test_updating_embeds_only_what_is_missing(tiny, tmp_path):
    path = shutil.copy(text.SHIPPED, tmp_path / "vectors.npz")
    assert text.update_shipped(tiny, path) > 1000
    assert text.update_shipped(tiny, path) == 0


def test_another_kind_of_model_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny.naming_model, tmp_path / "other")
    (folder / CONFIG).write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(ModelError, match="another kind of model"):
        TextEncoder(Settings(naming_model=str(folder))).load()
