import pytest

from scene_reasoning.scene.english import counted, is_plural, listed, plural, singular, with_article
from scene_reasoning.scene.vocabulary import load_vocabulary


@pytest.mark.parametrize(
    "pair",
    [
        "mug/mugs",
        "box/boxes",
        "wine glass/wine glasses",
        "battery/batteries",
        "toy/toys",
        "cookie/cookies",
        "bookshelf/bookshelves",
        "kitchen knife/kitchen knives",
        "glove/gloves",
        "computer mouse/computer mice",
        "tomato/tomatoes",
        "piano/pianos",
        "shoe/shoes",
        "axe/axes",
        "vase/vases",
        "thermos/thermoses",
        "lens/lenses",
        "cactus/cacti",
        "person/people",
        "box cutter/box cutters",
        "zucchini/zucchinis",
        "can of soup/cans of soup",
        "TV/TVs",
    ],
)
def test_number(pair):
    one, many = pair.split("/")
    assert (plural(one), plural(many), singular(one), singular(many)) == (many, many, one, one)
    assert is_plural(many)
    assert not is_plural(one)


@pytest.mark.parametrize("noun", ["scissors", "safety glasses", "wire cutters", "bread", "furniture", "clothes", ""])
def test_nouns_with_one_form(noun):
    assert plural(noun) == singular(noun) == noun


@pytest.mark.parametrize(
    "expected",
    [
        "a|mug",
        "an|orange mug",
        "an|hourglass",
        "a|USB stick",
        "a|utility knife",
        "a|unicycle",
        "an|umbrella",
        "an|unidentified object",
        "an|sd card",
        "an|x-ray machine",
        "a|t-shirt",
        "a|3d printer",
        "an|8 mm wrench",
        "a pair of|red scissors",
        "a|pair of scissors",
        "some|bread",
        "a|bread box",
        "a|bar of soap",
    ],
)
def test_articles(expected):
    assert with_article(expected.split("|")[1]) == expected.replace("|", " ")


def test_counting():
    assert counted(1, "mug") == "1 mug"
    assert counted(0, "mug") == "0 mugs"
    assert counted(2, "scissors") == "2 pairs of scissors"
    assert counted(3, "furniture") == "3 pieces of furniture"
    assert counted(2, "duct tape") == "2 rolls of duct tape"


def test_lists():
    assert [listed("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed("ab", "or") == "a or b"


def test_every_shipped_noun_is_singular_and_comes_back_from_its_plural():
    assert [name for name in load_vocabulary() if not name == singular(name) == singular(plural(name))] == []
