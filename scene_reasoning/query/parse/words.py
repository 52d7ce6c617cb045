"""A question as lower-case words, with slips of the finger put right."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable

from scene_reasoning.scene.english import singular

_WORD = re.compile(r"'s\b|\d+[:.]\d+|\w+(?:-\w+|'(?!s\b)\w+)*|[^\w\s]")
_JOINED_PREPOSITION = re.compile(r"\b(in|on|next|close|near)-(?=(between|front|top|to|by)\b)")
_QUOTES = str.maketrans({"\u2019": "'", "\u2018": "'", "`": "'", "\u2013": " - ", "\u2014": " - ", '"': " ", "\u201c": " ", "\u201d": " "})
_KEYS = {key: complex(x + y / 2, y) for y, row in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm")) for x, key in enumerate(row)}
_SOUND_ALIKE = [set(pair) for pair in ("ae", "ei", "iy", "ou", "bp", "dt", "ck", "cs", "sz")]


def split(text: str) -> list[str]:
    """Words and punctuation. A closing 's stands alone, since it may be "is" or a possessive."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Cf")
    return _WORD.findall(_JOINED_PREPOSITION.sub(r"\1 ", plain.translate(_QUOTES).lower()))


def joined(words: Iterable[str]) -> str:
    return " ".join(words).replace(" 's", "'s")


def squeezed(phrase: str) -> str:
    """Without the spaces and hyphens that people disagree on."""
    return "".join(filter(str.isalnum, phrase))


def _are_close(first: str, second: str) -> bool:
    """On the keyboard, or in sound."""
    return abs(_KEYS.get(first, 0) - _KEYS.get(second, 99)) < 1.3 or {first, second} in _SOUND_ALIKE


class Speller:
    """Replaces a word that is not English with an expected word that is one slip away."""

    def __init__(self, expected: Iterable[str], is_english: Callable[[str], bool]) -> None:
        """`expected` comes likeliest first."""
        self._rank = {word: rank for rank, word in enumerate(dict.fromkeys(expected))}
        self._is_english = is_english

    def knows(self, word: str) -> bool:
        return all(any(form in self._rank or self._is_english(form) for form in (part, singular(part))) for part in word.split("-"))

    def __call__(self, word: str) -> str:
        if not word.isalpha() or not 3 <= len(word) <= 24 or self.knows(word):
            return word
        cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
        swapped = [a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1]
        restored = [a + letter + b for a, b in cuts[1:] for letter in string.ascii_lowercase + "'"]
        # Other edits would turn rare real words into common ones: "clutter" into "cutter".
        dropped = [a + b[1:] for a, b in cuts if b and any(_are_close(b[0], other) for other in a[-1:] + b[1:2])]
        changed = [a + letter + b[1:] for a, b in cuts if b for letter in string.ascii_lowercase if _are_close(letter, b[0])]
        for guesses in (swapped, restored + dropped if len(word) > 3 else [], changed if len(word) > 4 else []):
            if found := [guess for guess in guesses if guess in self._rank]:
                return min(found, key=self._rank.__getitem__)
        return word
