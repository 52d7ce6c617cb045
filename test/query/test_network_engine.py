"""The shipped weights behind `transvqa3d` and `auto`."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from study import box, scene_of, study

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.networks.vqa.design import KIND, SHIPPED_WEIGHTS
from scene_reasoning.networks.vqa.network import TransVQA3D, load
from scene_reasoning.networks.weights import save_weights
from scene_reasoning.query import Answerer
from scene_reasoning.query.network.engine import MOST_OBJECTS
from scene_reasoning.query.network.files import FILES, encoder_files
from scene_reasoning.query.network.terms import Terms
from scene_reasoning.scene.vocabulary import load_vocabulary

UNPARSED = "Fewer mugs or not than sofas?"


@pytest.fixture(scope="module")
def answerer():
    return Answerer(Settings(threads=1))


def saved(path, **changes):
    network = load()
    card = network.card.model_copy(update=changes)
    save_weights(path, TransVQA3D(card) if "design" in changes else network, KIND, card.model_dump(mode="json"))
    return Answerer(Settings(vqa_weights=str(path), threads=1))


@pytest.mark.parametrize(
    ("question", "answer", "objects"),
    [
        ("What color is the sofa?", "blue", {3}),
        ("How many mugs are there?", "2", {5, 6}),
        ("What color is the mug on the cabinet?", "red", {5}),
        ("Is there a bicycle?", "no", set()),
    ],
)
def test_it_answers_with_the_objects_that_it_attended_to(answerer, question, answer, objects):
    reply = answerer.ask(question, study(), "transvqa3d")
    assert (reply.status, reply.answer, reply.engine, reply.as_of) == ("answered", answer, "transvqa3d", 4)
    assert {thing.id for thing in reply.objects} == objects and 0.3 < reply.confidence <= 1


@pytest.mark.parametrize(
    ("question", "status"),
    [("When did the vase go?", "unsupported"), ("", "not_understood"), ("Is there a " + "red, " * 150 + "mug?", "not_understood")],
)
def test_it_declines_what_it_was_not_made_for(answerer, question, status):
    reply = answerer.ask(question, study(), "transvqa3d")
    assert (reply.status, reply.answer, reply.engine) == (status, None, "transvqa3d")
    assert answerer.ask("Is there a mug?", scene_of([]), "transvqa3d").status == "not_seen"


def test_a_scene_far_larger_than_in_training_is_answered_and_each_object_is_read_once(answerer):
    rng, read = np.random.default_rng(0), []
    books = [box(100 + n, "book", "green", *rng.uniform(4, 20, 2), 0, (0.2, 0.15, 0.04)) for n in range(600)]
    scene = scene_of([*books, box(99, "sofa", "red", 30, 30, 0, (1.9, 0.9, 0.85))], body=read.append)
    assert answerer.ask("What color is the sofa?", scene, "transvqa3d").answer == "red"
    later = replace(scene, objects=[replace(thing, last_seen=thing.last_seen + 1) for thing in scene.objects])
    assert answerer.ask("Is there a sofa?", later, "transvqa3d").answer == "yes"
    assert len(read) == len(set(read)) == MOST_OBJECTS


def test_by_default_it_stands_in_only_for_what_the_parser_cannot_read(answerer):
    assert answerer.ask(UNPARSED, study(), "program").status == "not_understood"
    assert answerer.ask("What color is the sofa?", study()).engine == "program"
    reply = answerer.ask(UNPARSED, study())
    assert (reply.engine, reply.answer) == ("transvqa3d", "no")
    for question in ("Sing a song about the sofa", "Is there a bike on?", "Are mugs scarcer than sofas?"):
        assert answerer.ask(question, study()).status == "not_understood"


def test_it_does_not_stand_in_below_its_threshold(tmp_path):
    reply = saved(tmp_path / "timid.safetensors", threshold=2.0).ask(UNPARSED, study())
    assert (reply.engine, reply.status) == ("program", "not_understood")


def test_weights_that_cannot_answer_are_refused_by_name(tmp_path):
    blind = saved(tmp_path / "blind.safetensors", design=load().card.design.model_copy(update={"model": "l+lstm"}))
    with pytest.raises(ModelError, match=r"blind\.safetensors holds a baseline"):
        blind.ask(UNPARSED, study())
    with pytest.raises(ModelError, match=r"absent\.safetensors does not hold"):
        encoder_files(Settings(vqa_weights=str(tmp_path / "absent.safetensors")))


def test_the_shipped_weights_are_small_and_name_their_encoder():
    assert SHIPPED_WEIGHTS.stat().st_size < 6e6
    assert encoder_files(Settings()) == {"sentence-transformers/all-MiniLM-L6-v2": FILES}
    assert encoder_files(Settings(engine="program")) == {}


def test_terms_are_the_longest_known_phrases():
    question = "Are the grey Coffee Tables near Bob's thing or the couch?"
    found = Terms(load_vocabulary()).find(question, frozenset({"bob's thing"}))
    assert [term.meanings for term in found] == [("gray",), ("coffee table",), ("bob's thing",), ("sofa",)]
    assert question[: found[1].end + 1].endswith("Tables")


def test_neither_a_plain_question_nor_small_talk_imports_torch():
    code = """
import sys
from study import study
from scene_reasoning.config import Settings
from scene_reasoning.query import Answerer
answerer = Answerer(Settings())
assert [answerer.ask(text, study()).status for text in ("Is there a mug?", "Tell me a joke")] == ["answered", "not_understood"]
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}{code}"], check=True)


def test_a_users_long_name_is_one_term():
    (term,) = Terms(load_vocabulary()).find("Where is my tin of tea, no. 2?", frozenset({"my tin of tea, no. 2"}))
    assert term.meanings == ("my tin of tea, no. 2",)


def test_it_declines_to_count_further_than_it_can(answerer):
    books = [box(100 + n, "book", "green", n % 8 * 0.5, n // 8 * 0.5, 0, (0.2, 0.15, 0.04)) for n in range(48)]
    reply = answerer.ask("How many books are there?", scene_of(books), "transvqa3d")
    assert (reply.status, reply.answer) == ("unsupported", None)
