"""Answers from what perception really gives: near-miss labels, doubles and lost identities."""

from dataclasses import replace

import numpy as np
import pytest
from study import VISITS, box, scene_of

from scene_reasoning.query.executor import Executor
from scene_reasoning.query.program import Condition, Program, Things
from scene_reasoning.scene.records import Change
from scene_reasoning.scene.vocabulary import load_vocabulary

DESK = box(1, "desk", "brown", 0, 3, 0, (1.6, 0.8, 0.75))


def small(id, label, x=0.0, color="red", **facts):
    return box(id, label, color, x, 3, 0.75, (0.1, 0.1, 0.12), **facts)


def run(operation, noun, objects, *tests, encoder=None, **facts):
    things = noun if isinstance(noun, Things) else Things(noun)
    reply = Executor(load_vocabulary(), encoder).run(Program(operation, (things,), tests), scene_of([DESK, *objects], **facts))
    return reply.answer or reply.status


@pytest.mark.parametrize(
    ("label", "asked"),
    [
        ("sofa", "couch"),
        ("mug", "cup"),
        ("toy airplane", "plane"),
        ("pear", "fruit"),
        ("sugar box", "sugar"),
        ("soup can", "tin of soup"),
        ("soda can", "drink"),
    ],
)
def test_a_label_is_found_by_its_other_words(label, asked):
    assert run("exist", asked, [small(2, label)]) == "yes"


@pytest.mark.parametrize(("label", "asked"), [("fruit bowl", "fruit"), ("trash can", "can"), ("mouse pad", "mouse"), ("spoon", "fork")])
def test_a_shared_word_or_parent_is_no_match(label, asked):
    assert run("exist", asked, [small(2, label)]) == "no"
    assert run("where", asked, [small(2, label)]) == "not_seen"


@pytest.mark.parametrize(
    ("chance", "exists", "where"), [(0.4, "yes", "on the desk"), (0.08, "ambiguous", "on the desk"), (0.001, "no", "not_seen")]
)
def test_a_runner_up_name_counts_by_its_odds(chance, exists, where):
    vase = small(2, "vase", confidence=0.5, alternatives=(("vase", 0.5), ("pitcher", chance)))
    assert (run("exist", "jug", [vase]), run("where", "jug", [vase])) == (exists, where)


def test_a_runner_up_does_not_stand_in_for_what_is_gone():
    vase = small(2, "vase", confidence=0.5, alternatives=(("vase", 0.5), ("pitcher", 0.05)))
    assert run("where", "pitcher", [vase], gone=[small(3, "pitcher", 0.4, state="gone")]) == "not_seen"


def test_a_count_equals_the_list_of_objects():
    assert run("count", "mug", [small(2, "mug"), small(3, "mug", 0.01), small(4, "mug", 0.11)]) == "3"


def test_a_count_of_many_doubtful_things_is_not_given_as_a_fact():
    cups = [small(n, "bowl", 0.15 * n - 0.9, confidence=0.2, alternatives=(("bowl", 0.2), ("mug", 0.1))) for n in range(2, 10)]
    assert run("count", "mug", cups) == "ambiguous"


def test_a_part_stands_for_its_whole_as_a_place():
    stove, pan = box(2, "stove", "gray", 3, 3, 0, (0.6, 0.6, 0.9)), box(3, "pan", "black", 3, 3, 0.9, (0.3, 0.3, 0.06))
    assert run("identify", Things("", (Condition("on", (Things("front burner"),)),)), [stove, pan]) == "pan"


def test_a_color_does_not_turn_a_faint_likeness_into_the_thing():
    faint = small(3, "book", 0.4, "yellow", confidence=0.6, alternatives=(("book", 0.6), ("laptop", 0.03)))
    assert run("where", Things("laptop", (Condition("color", value="yellow"),)), [small(2, "laptop"), faint]) == "not_seen"


def test_a_near_color_finds_a_thing_and_a_far_one_does_not():
    wanted = Things("mug", (Condition("color", value="white"),))
    assert run("where", wanted, [small(2, "mug", color="beige")]) == "on the desk"
    assert run("where", wanted, [small(2, "mug", color="red")]) == "not_seen"


def test_two_unknown_materials_are_not_the_same():
    assert run("verify", "mug", [small(2, "mug"), small(3, "bowl", 0.4)], Condition("same_material", (Things("bowl"),))) == "ambiguous"


def test_gone_here_and_new_there_is_a_move():
    old, new = small(2, "mug", -0.5, state="gone"), small(3, "cup", 0.5)
    times = VISITS[2][1], VISITS[3][1]
    changes = [
        Change(1, 4, "remove", 2, "mug", "red", old.position, None, "The mug was removed.", 1, *times),
        Change(2, 4, "add", 3, "cup", "red", None, new.position, "A cup was added.", 1, *times),
    ]
    assert run("verify", "cup", [new], Condition("moved"), gone=[old], changes=changes) == "yes"
    assert run("verify", "cup", [new], Condition("removed"), gone=[old], changes=changes) == "no"


class Axes:
    """A text model in which each of three phrases is an axis."""

    scale = 100.0

    def embed(self, nouns):
        return np.array([[noun == axis for axis in ("gizmotron", "box", "desk")] for noun in nouns], np.float32)


def test_a_noun_outside_the_vocabulary_matches_by_pictures():
    alike = replace(small(2, "box"), embedding=np.array([0.12, 0.1, 0.0]))
    unlike = replace(small(3, "box", 0.5, "blue"), embedding=np.array([0.02, 0.1, 0.0]))
    assert run("color", "gizmotron", [alike, unlike], encoder=Axes()) == "red"
    assert run("exist", "gizmotron", [unlike], encoder=Axes()) == "not_seen"
