import pytest

from scene_reasoning.networks.captioner.language import Statement, parse

CAR, SHOES = "red toy car", "black pair of shoes"
STATEMENTS = [
    Statement("add", "", CAR),
    Statement("remove", SHOES),
    Statement("move", CAR, CAR),
    Statement("replace", SHOES, CAR),
    Statement("none"),
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_each_of_five_captions_is_read_back(statement):
    assert len(set(statement.captions())) == 5
    assert {parse(caption) for caption in statement.captions()} == {statement}


def test_reversing_swaps_the_times():
    assert Statement("add", "", CAR).reversed() == Statement("remove", CAR)
    assert Statement("replace", SHOES, CAR).reversed() == Statement("replace", CAR, SHOES)


@pytest.mark.parametrize("words", ["", "the red has been added", "the red mug has been"])
def test_broken_words_say_nothing(words):
    assert parse(words) is None
