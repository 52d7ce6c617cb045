import pytest

from scene_reasoning.change.sentences import End, added, moved, removed, replaced, within

DESK, SHELF = "on the desk", "on the shelf in the hall"


@pytest.mark.parametrize(
    ("end", "back", "sentence"),
    [
        (End("mug", "red", DESK), False, "A red mug was put on the desk."),
        (End("mug", "orange", None), False, "An orange mug was added."),
        (End("orange", "orange", "in the bowl"), False, "An orange was put in the bowl."),
        (End("scissors", "blue", DESK), False, "A pair of blue scissors was put on the desk."),
        (End("grapes", None, DESK), False, "Some grapes were put on the desk."),
        (End("bread", None, DESK), False, "Some bread was put on the desk."),
        (End("mug", None, DESK), True, "The mug is back, on the desk."),
        (End("headphones", "black", None), True, "The black headphones are back."),
    ],
)
def test_added(end, back, sentence):
    assert added(end, back) == sentence


@pytest.mark.parametrize(
    ("end", "sentence"),
    [
        (End("mug", "red", SHELF), "The red mug was removed from the shelf in the hall."),
        (End("scissors", None, "under the desk"), "The scissors were removed from under the desk."),
        (End("glass", None, None), "The glass was removed."),
    ],
)
def test_removed(end, sentence):
    assert removed(end) == sentence


@pytest.mark.parametrize(
    ("source", "target", "distance", "words"),
    [
        (DESK, SHELF, 3, "from the desk to the shelf in the hall"),
        (DESK, DESK, 0.42, "about 40 cm on the desk"),
        (None, None, 0.98, "about 1.0 m"),
        (None, DESK, 2.04, "about 2.0 m, to the desk"),
        (DESK, None, 0.5, "about 50 cm, away from the desk"),
    ],
)
def test_moved(source, target, distance, words):
    assert moved(End("mug", "red", source), End("mug", "red", target), distance) == f"The red mug was moved {words}."


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        ("mug", "apple", "The mug on the desk was replaced by an apple."),
        ("mug", "mug", "The mug on the desk was replaced by another mug."),
        ("scissors", "scissors", "The scissors on the desk were replaced by another pair of scissors."),
        ("grapes", "grapes", "The grapes on the desk were replaced by other grapes."),
    ],
)
def test_replaced(old, new, sentence):
    assert replaced(End(old, None, DESK), End(new, None, DESK)) == sentence


@pytest.mark.parametrize("words", ["in the kitchen", "at bench 3", "at aisle B", "in Ann's office", "in mum's room", "in my office"])
def test_a_zone_gets_its_preposition_and_article(words):
    assert within(words[3:].removeprefix("the ")) == words


def test_a_zone_keeps_its_own_article():
    assert within("the hall") == "in the hall"
