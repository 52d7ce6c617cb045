"""The closed classes of words: attributes, numbers, and nouns that name no one kind of object."""

from collections.abc import Sequence

from scene_reasoning.scene.english import NUMBERS
from scene_reasoning.scene.records import COLORS, MATERIALS, SHAPES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(kind: str, plain: tuple[str, ...], others: dict[str, str]) -> dict[str, tuple[str, tuple[str, ...]]]:
    """`others` gives, for stored values, the further words that mean one of them."""
    meanings = {word: word for word in plain} | {word: values for values, words in others.items() for word in words.split()}
    return {word: (kind, tuple(values.split())) for word, values in meanings.items()}


ATTRIBUTE_WORDS = (
    _table("color", COLORS, {
        "gray": "grey greyish grayish", "gray white": "silver silvery", "gray black": "charcoal", "black": "blackish",
        "white": "whitish", "white beige": "cream ivory off-white", "beige brown": "tan khaki taupe", "brown": "brownish",
        "red": "reddish crimson scarlet maroon burgundy", "yellow": "yellowish", "yellow beige brown": "gold golden",
        "orange brown": "bronze copper amber", "green": "greenish", "blue": "bluish navy", "blue green": "teal turquoise cyan",
        "purple": "violet lilac lavender", "pink": "pinkish", "pink purple": "magenta",
    })
    | _table("material", MATERIALS, {
        "wood": "wooden timber oak pine walnut bamboo plywood", "metal": "metallic steel iron aluminium aluminum chrome brass",
        "fabric": "cloth textile cotton wool woollen linen velvet upholstered", "ceramic": "porcelain china clay earthenware",
        "paper": "cardboard", "stone": "marble granite concrete",
    })
    | _table("shape", SHAPES, {
        "round": "circular circle spherical oval rounded", "rectangular": "rectangle oblong",
        "rectangular square": "boxy box-shaped cuboid", "cylindrical": "cylinder", "square": "cubic",
    })
    | _table("size", ("large", "small", "tall", "short", "long", "narrow"), {
        "large": "big huge giant massive", "small": "little tiny", "short": "low flat", "long": "wide", "narrow": "thin slim",
    })
)  # fmt: skip
"""For each word, its attribute and the stored values that it may mean."""

SHADES = _words("dark light bright pale deep stainless")
"""They refine the attribute word that follows."""
IDLE = _words("""
    other own same very plain regular ordinary normal whole single actual separate distinct individual different coloured colored shaped
    and or , the a an my our your in colour color made of
""")
"""They say nothing that a picture could confirm or deny."""
STATES = _words("""
    open opened closed shut locked unlocked upside-down clean dirty broken hot cold warm wet dry fresh ripe rotten charged lit unused used
    unread expired working faulty old favourite favorite spare extra usual main nice lovely good
""")
"""The map cannot check these."""
SHAPE_STATES = {
    words: state
    for state, said in {
        "clear": "clear, empty, free, vacant, unoccupied, bare, unobstructed, unblocked",
        "blocked": "blocked, obstructed",
        "occupied": "occupied",
        "full": "full",
        "upright": "upright, standing, standing up, standing upright, stood up",
        "lying": "lying, lying down, lying flat, laying down, on its side, lying on its side, fallen over, fall over, knocked over, "
        "tipped over, toppled over",
        "loose": "loose",
    }.items()
    for words in said.split(", ")
}
"""The states that grounding/space.py reads from the boxes, by their words."""
ANY_THING = _words("thing object item one stuff anything something everything somewhere anywhere spot entity article")
MEASURE_WORDS = _words("piece pair item bit bunch stack pile set couple kind type sort lot slice sheet")
"""In "two pieces of fruit", the fruit is what counts."""
VIEWER_WORDS = _words("me my you your us our i we myself yourself")
ROOMS = _words("""
    room kitchen kitchenette office lounge bedroom bathroom restroom hall hallway corridor lab laboratory garage workshop house home flat
    apartment scene area study space place warehouse building zone map view basement attic pantry classroom ward studio
""")
SURROUNDINGS = frozenset({"floor", "wall", "ceiling"})
PILES = frozenset({"stack", "pile"})
PEOPLE = _words("person someone somebody anyone anybody human man woman kid guest visitor guy lady boy girl")


def number_in(words: Sequence[str]) -> int | None:
    """The first number, in digits or in words such as "forty-five"."""
    parts = [part for word in words for part in word.split("-")]
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if part.isdecimal():
            return int(part[:9])
        if part in NUMBERS:
            return NUMBERS[part] + (NUMBERS.get(following, 0) if NUMBERS[part] >= 20 else 0)
    return None


def values_of(words: str) -> set[str]:
    """The stored values that attribute words may mean: both colours for "black and red"."""
    return {value for word in words.split() if word in ATTRIBUTE_WORDS for value in ATTRIBUTE_WORDS[word][1]}


def is_room(noun: str) -> bool:
    return noun.rpartition(" ")[2] in ROOMS
