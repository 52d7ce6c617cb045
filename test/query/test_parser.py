import json
import random
from itertools import islice
from pathlib import Path

import pytest
from study import scene_of, study

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.query import Answerer
from scene_reasoning.query.executor import OPERATIONS
from scene_reasoning.query.grounding import uses
from scene_reasoning.query.parse.tagger import Tagger
from scene_reasoning.query.parse.words import joined
from scene_reasoning.scene.vocabulary import Vocabulary, load_vocabulary
from scene_reasoning.training.wordings import Wordings

ANSWERER = Answerer(Settings())
FILES = sorted((Path(__file__).parents[2] / "training" / "parser").glob("*.txt"))


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("Where are the hair brushes?", "where(hairbrush*)"),
        ("where is my waterbottle", "where(water bottle)"),
        ("Where is Anna's old dark blue mug?", "where(mug[owner(anna's), detail(old), color(blue)])"),
        ("Where is the orange?", "where(orange)"),
        ("Where are my glasses?", "where(glasses*)"),
        ("How many pairs of scissors are there?", "count(scissors*)"),
        ("How many pots and pans are there?", "count(thing*[is(pot*, pan*)])"),
        ("Is there a labtop near the kettel?", "exist(laptop[near(kettle)])"),
        ("Is there any clutter on the desk?", "exist(clutter[on(desk)])"),
        ("What is under the shelf with the lamp?", "identify(thing[under(shelf[with(lamp)])])"),
        ("What is the red thing besides the sink?", "identify(thing[color(red), beside(sink)])"),
        ("What stands in-between the bin and the door?", "identify(thing[between(bin, door)])"),
        ("What is on the floor near the door?", "identify(thing[on(floor), near(door)])"),
    ],
)
def test_programs(question, program):
    assert str(ANSWERER.load().parse(question)[0]) == program


def test_a_damaged_model_names_the_fix(tmp_path):
    (tmp_path / "parser.onnx.gz").write_bytes(b"not a model")
    with pytest.raises(ModelError, match="Reinstall"):
        Tagger(tmp_path / "parser.onnx.gz")


def test_uses_name_only_known_nouns():
    nouns = {noun for section in ("purposes", "groups") for nouns in uses.table(section).values() for noun in nouns}
    assert not nouns - set(load_vocabulary())


def wordings():
    """About the study's own objects, so that most questions get as far as an answer."""
    vocabulary, scene = load_vocabulary(), study()
    names = {name for thing in [*scene.objects, *scene.gone] for name in (thing.label, *vocabulary.ancestors(thing.label))}
    return Wordings(FILES, Vocabulary(vocabulary[name] for name in sorted(names)), ["zebra", "harbor"])


def test_every_operation_that_is_taught_can_be_run():
    assert set(wordings().operations) - {"unsupported", "other"} <= set(OPERATIONS)


def scrambled(words, rng):
    words = list(words)
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(words))
        junk = rng.choice(["'s", "of", "or", "not", "0", "9" * 30, "²", "{}", "\x00", "\ud83d", "é", "25:61", "me", rng.choice(words)])
        words[at : at + rng.randrange(2)] = [junk]
    return words


def test_any_question_gets_a_well_formed_reply():
    rng, scenes = random.Random(0), [study(), study(), scene_of([], floor=None, steps=())]
    answered = 0
    for example in islice(wordings().examples({}, 0), 900):
        question = joined(scrambled([word.text for word in example.words], rng))
        reply = ANSWERER.ask(question, rng.choice(scenes))
        answered += reply.status == "answered"
        assert bool(reply.answer) == (reply.status == "answered"), question
        assert reply.sentence.endswith((".", "?")), question
        assert 0 <= reply.confidence <= 1, question
        assert json.loads(json.dumps(reply.to_json(), allow_nan=False))["question"] == question
    assert answered > 100
