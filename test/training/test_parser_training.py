from itertools import islice
from pathlib import Path

import pytest
import yaml

from scene_reasoning.errors import SettingsError
from scene_reasoning.query.parse.tagger import Tagger
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.training.wordings import Wordings

RECIPE = Path(__file__).parents[2] / "training" / "parser.yaml"


def one_wording(tmp_path, line):
    (tmp_path / "wordings.txt").write_text(f"\ufeff# A comment\r\n= opening\r\n~\r\n= closing\r\n~\r\n= ask_where\r\n{line}\r\n", "utf-8")
    return next(Wordings([tmp_path / "wordings.txt"], load_vocabulary(), ()).examples({}, 0))


def test_groups_give_tags_and_parents(tmp_path):
    example = one_wording(tmp_path, "so {n my [red cup] {on on top of {n [it]}} {^t_was was}}")
    assert [(word.text, word.tag, word.parent and word.parent.text) for word in example.words] == [
        ("so", "-", None), ("my", "-", None), ("red", "n", None), ("cup", "n", None), ("on", "on", "red"), ("top", "on", "red"),
        ("of", "on", "red"), ("it", "n", "on"), ("was", "t_was", None),
    ]  # fmt: skip


def test_a_split_span_is_an_error(tmp_path):
    with pytest.raises(SettingsError, match="brackets"):
        one_wording(tmp_path, "{on on {n it} too}")


def test_the_wordings_are_well_formed_and_the_shipped_parser_knows_them():
    recipe = yaml.safe_load(RECIPE.read_text())
    wordings = Wordings([RECIPE.parent / file for file in recipe["wordings"]], load_vocabulary(), ["zebra"])
    examples, tagger = list(islice(wordings.examples(recipe["weights"], 99), 4000)), Tagger()
    right = [tagger.read([word.text for word in example.words]).operations[0][0] == example.operation for example in examples[:300]]
    assert sum(right) >= 0.95 * len(right)


def test_a_tiny_encoder_is_trained_packed_and_run(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    from scene_reasoning.training.parser import train

    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *(f"word{a}{b}{c}" for a in "abcdefghijklm" for b in "abcdefghijklm" for c in "abcdefghijklmnopqrst"),
    ]
    config = BertConfig(vocab_size=len(pieces), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
    BertModel(config).save_pretrained(tmp_path)
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(tmp_path)
    (tmp_path / "few.txt").write_text("= opening\n~\n= closing\n~\n= ask_where\nwordaaa {n wordaab}\n= ask_color\nwordaac {n wordaab}\n")
    recipe = yaml.safe_load(RECIPE.read_text()) | {
        "encoder": str(tmp_path),
        "wordings": ["few.txt"],
        "steps": 90,
        "batch": 8,
        "head_rate": 0.02,
    }
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    train(tmp_path / "recipe.yaml", tmp_path / "parser.onnx.gz")
    tagger = Tagger(tmp_path / "parser.onnx.gz")
    readings = [tagger.read([first, "wordaab"]) for first in ("wordaaa", "wordaac")]
    assert [(reading.operations[0][0], [(span.tag, span.start) for span in reading.spans]) for reading in readings] == [
        ("where", [("n", 1)]),
        ("color", [("n", 1)]),
    ]
