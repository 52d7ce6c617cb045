"""Articles, plurals and numbers for noun phrases. The head noun comes last, or just before "of"."""

import re
from collections.abc import Iterable


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PAIRS = _words("""
    binoculars calipers dungarees earbuds earmuffs earphones eyeglasses forceps goggles headphones jeans leggings overalls
    pajamas pants pliers pyjamas scissors secateurs shears shorts snips spectacles sunglasses sweatpants tights tongs trousers tweezers
""")
_PAIRED_PHRASES = ("safety glasses", "reading glasses", "wire cutters", "side cutters", "bolt cutters")
_ONLY_PLURAL = _words("clothes electronics goods groceries leftovers scrubs stairs")
_MASS = _words("""
    aluminum asparagus bacon baggage bedding beef bread broccoli butter cardboard cash celery cereal chalk cheese clay clothing
    clutter coffee cookware corn crockery cutlery detergent dough drinkware equipment eyewear floss flour foam foil food footwear furniture
    garbage garlic gauze gear ginger glassware glue ham hardware headwear honey jam jewellery jewelry juice ketchup kitchenware labware
    laundry litter luggage mail makeup meat medicine milk money mustard oil packaging paper pasta popcorn rice rubbish salt shampoo
    silverware soap soup spaghetti spinach stationery sugar sushi tableware tape tea tinsel toast toothpaste trash twine underwear wallpaper
    water wine wood wrap yarn
""")
_SAME_IN_PLURAL = _words("chassis deer fish goldfish series sheep")
_SINGULAR_IN_S = _words("abacus asparagus atlas bus cactus canvas gas lens octopus papyrus rhinoceros stylus thermos walrus")
_IRREGULAR = {
    "cactus": "cacti",
    "child": "children",
    "die": "dice",
    "foot": "feet",
    "goose": "geese",
    "man": "men",
    "mouse": "mice",
    "person": "people",
    "tooth": "teeth",
    "woman": "women",
}
_REGULAR = {many: one for one, many in _IRREGULAR.items()}
# These endings hold in compounds too: bookshelves, penknives, snowmen.
_ENDINGS = {
    "half": "halves",
    "knife": "knives",
    "leaf": "leaves",
    "loaf": "loaves",
    "mango": "mangoes",
    "potato": "potatoes",
    "scarf": "scarves",
    "shelf": "shelves",
    "snowman": "snowmen",
    "tomato": "tomatoes",
    "domino": "dominoes",
    "chili": "chilies",
}
_ENDS_IN_E = _words("axe beanie brioche brownie cookie hoodie movie mousse necktie pie plushie quiche scrunchie smoothie talkie tie veggie")
_SOUNDS_LIKE_A_VOWEL = re.compile(
    r"hour|honest|heir|[aefhilmnorsx](\W|\d|$)|(fm|hdmi|hvac|lcd|led|mri|nfc|rc|rfid|rgb|sd|slr|ssd)\b|8|1[18](?!\d)|mp\d"
)
_SOUNDS_LIKE_A_CONSONANT = re.compile(r"eu|ewe|one\b|u(\W|$)|(uhf|ups|usb|uv)\b|u[bkrst][aeiou]|uni(?![dmn])")
_COUNTING = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: n for n, word in enumerate(_COUNTING.split())} | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"dozen": 12}


def _split(phrase: str) -> tuple[str, str, str]:
    """What comes before the head noun, the head noun, and what follows."""
    front, of, rest = phrase.partition(" of ")
    start = max(front.rfind(" "), front.rfind("-")) + 1
    return front[:start], front[start:], of + rest


def _is_pair(phrase: str) -> bool:
    before, head, _ = _split(phrase.lower())
    return head in _PAIRS or (before + head).endswith(_PAIRED_PHRASES)


def _cased(word: str, like: str) -> str:
    shared = next((i for i, (new, old) in enumerate(zip(word, like.lower(), strict=False)) if new != old), min(len(word), len(like)))
    return like[:shared] + word[shared:]


def _one(word: str) -> str:
    if word in _REGULAR:
        return _REGULAR[word]
    for one, many in _ENDINGS.items():
        if word.endswith(many):
            return word.removesuffix(many) + one
    if (
        word in _ONLY_PLURAL | _SAME_IN_PLURAL | _SINGULAR_IN_S
        or not re.search(r"\w[^\Ws]s$", word)
        or word.endswith(("sis", "tennis", "tus"))
    ):
        return word
    if word[:-1] in _ENDS_IN_E:
        return word[:-1]
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "zzes")) or word.removesuffix("es") in _SINGULAR_IN_S:
        return word[:-2]
    return word[:-1]


def _many(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for one, many in _ENDINGS.items():
        if word.endswith(one):
            return word.removesuffix(one) + many
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def singular(noun: str) -> str:
    """The dictionary form: "knife" for "knives", but "scissors" for "scissors"."""
    before, head, after = _split(noun)
    return noun if _is_pair(noun) else before + _cased(_one(head.lower()), head) + after


def plural(noun: str) -> str:
    """The form for several. Mass nouns ("bread") and nouns that are already plural stay as they are."""
    before, head, after = _split(noun)
    if not head or is_plural(noun) or is_mass(noun) or head.lower() in _SAME_IN_PLURAL:
        return noun
    return before + _cased(_many(head.lower()), head) + after


def is_plural(noun: str) -> bool:
    """Whether it takes a plural verb: "the scissors are", but "a pair of scissors is"."""
    head = _split(noun)[1].lower()
    return _is_pair(noun) or head in _ONLY_PLURAL or _one(head) != head


def is_mass(noun: str) -> bool:
    return _split(noun)[1].lower() in _MASS


def with_article(phrase: str) -> str:
    """The indefinite form: "an hourglass", "a USB stick", "a pair of red scissors", "some bread"."""
    if _is_pair(phrase):
        return f"a pair of {phrase}"
    if is_mass(phrase) or is_plural(phrase):
        return f"some {phrase}"
    lower = phrase.lower()
    vowel = _SOUNDS_LIKE_A_VOWEL.match(lower) or (lower.startswith(tuple("aeioué")) and not _SOUNDS_LIKE_A_CONSONANT.match(lower))
    return f"{'an' if vowel else 'a'} {phrase}"


def counted(number: int, noun: str) -> str:
    """A number of things: "1 mug", "2 pairs of scissors", "3 pieces of furniture"."""
    if _is_pair(noun):
        noun = f"pair of {noun}"
    elif is_mass(noun):
        noun = f"{'roll' if noun.lower().endswith(('foil', 'tape', 'wrap')) else 'piece'} of {noun}"
    return f"{number} {noun if number == 1 else plural(noun)}"


def listed(words: Iterable[str], last: str = "and") -> str:
    """Words joined as in "a, b and c"."""
    items = list(words)
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
