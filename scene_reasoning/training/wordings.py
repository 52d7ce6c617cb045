"""Labelled questions for the parser, drawn from files of wordings.

A file is a list of rules. `= name` starts one, and each line under it is a choice; `3* ` before a line triples its chance.
In a line, `$name` is a draw from a rule, `(a|b|)` is one of its parts, and `~` is nothing.
`{tag words}` tags its words, or only those in [brackets]. It depends on the group around it, unless it starts with `{^`.
"""

import random
import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from scene_reasoning.errors import SettingsError
from scene_reasoning.query.parse.words import split
from scene_reasoning.scene.english import plural
from scene_reasoning.scene.vocabulary import Vocabulary

UNTAGGED = "-"
_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"\$(\w+)")
_MARK = re.compile(r"(\{\^?\w+|[}\[\]])")
_FILLERS = split("um uh like please just actually really maybe exactly even perhaps also then again possibly kindly honestly")


@dataclass(eq=False)
class Word:
    text: str
    tag: str = UNTAGGED
    parent: "Word | None" = None
    """The first word of the span that this one's span depends on."""


@dataclass
class Example:
    operation: str
    words: list[Word]


@dataclass(eq=False)
class _Group:
    tag: str
    parent: "_Group | None"
    bare: list[Word] = field(default_factory=list)
    marked: list[Word] = field(default_factory=list)


def _labelled(line: str) -> list[Word]:
    words: list[Word] = []
    groups, open_groups, marked = [], [_Group(UNTAGGED, None)], [False]
    for part in _MARK.split(line):
        if part.startswith("{"):
            groups.append(_Group(part.lstrip("{^"), None if "^" in part or len(open_groups) == 1 else open_groups[-1]))
            open_groups.append(groups[-1])
            marked.append(False)
        elif part == "}":
            open_groups.pop()
            marked.pop()
        elif part in ("[", "]"):
            marked[-1] = part == "["
        else:
            new = [Word(text) for text in split(part)]
            words += new
            (open_groups[-1].marked if marked[-1] else open_groups[-1].bare).extend(new)
    for group in groups:
        span = group.marked or group.bare
        if not span or words.index(span[-1]) - words.index(span[0]) != len(span) - 1:
            raise SettingsError(f'In the wording "{line}", the words of {{{group.tag}}} are missing or apart. Put them in [brackets].')
        for word in span:
            word.tag, word.parent = group.tag, (group.parent.marked or group.parent.bare)[0] if group.parent else None
    return words


def _mistyped(word: str, rng: random.Random) -> str:
    at, letter = rng.randrange(1, len(word) - 1), rng.choice(string.ascii_lowercase)
    head, tail = word[:at], word[at:]
    return head + rng.choice([tail[1:], tail[1] + tail[0] + tail[2:], tail[0] + tail, letter + tail[1:]])


def _roughened(words: list[Word], rng: random.Random) -> list[Word]:
    """As people type and speech recognisers write: no punctuation, lost words, fillers and typos."""
    if rng.random() < 0.25:
        words = [word for word in words if word.tag != UNTAGGED or word.text not in ",.?!:;-"]
    if rng.random() < 0.06:
        words = [word for word in words if word.tag != UNTAGGED or word.text not in ("the", "a")]
    if rng.random() < 0.04 and len(words) > 6:
        lost = rng.choice(words)
        words = [word for word in words if word is not lost or word.tag != UNTAGGED]
    if rng.random() < 0.06 and (gaps := [i for i, word in enumerate(words) if word.tag == UNTAGGED]):
        words.insert(rng.choice(gaps), Word(rng.choice(_FILLERS)))
    if rng.random() < 0.1 and (long := [word for word in words if len(word.text) > 3 and word.text.isalpha()]):
        word = rng.choice(long)
        word.text = _mistyped(word.text, rng)
    for word, following in pairwise(words):
        if word.text == "a" and following.text[0] in "aeiou":
            word.text = "an"
        if rng.random() < 0.1:
            word.text = word.text.replace("'", "")
    return words


class Wordings:
    def __init__(self, files: Iterable[Path], vocabulary: Vocabulary, english: Sequence[str]) -> None:
        """`english` supplies arbitrary words, so that the parser learns to place a word that it has never met."""
        self._rules: dict[str, list[str]] = {}
        for line in (line.strip() for file in files for line in file.read_text(encoding="utf-8-sig").splitlines()):
            if line.startswith("="):
                choices = self._rules.setdefault(line[1:].strip(), [])
            elif line and not line.startswith("#"):
                if not self._rules:
                    raise SettingsError(f'The wording "{line}" comes before any "= rule" line.')
                weight, text = match.groups() if (match := re.fullmatch(r"(\d+)\* (.*)", line)) else ("1", line)
                choices += [text.replace("~", "")] * int(weight)
        text = " ".join(line for lines in self._rules.values() for line in lines)
        self.tags = [UNTAGGED, *sorted(set(re.findall(r"\{\^?(\w+)", text)))]
        self.operations = [name.removeprefix("ask_") for name in self._rules if name.startswith("ask_")]
        own = Counter(word for word in split(_RULE.sub(" ", _MARK.sub(" ", text))) if word[0].isalpha() and word.isascii())
        self.words = [word for word, _ in own.most_common()]
        nouns, fixtures = [], []
        for noun in vocabulary.values():
            said = [noun.name, noun.name, *noun.synonyms] * {"common": 5, "normal": 2, "rare": 1}[noun.frequency]
            if noun.name != "object" and (noun.role != "structure" or noun.frequency == "common"):
                nouns += said
            if noun.fixed or vocabulary.is_a(noun.name, "furniture"):
                fixtures += said * (noun.role == "object")
        rng = random.Random(0)
        self._rules |= {
            "noun": nouns,
            "nouns": [plural(noun) for noun in nouns],
            "fixture": fixtures,
            "fixtures": [plural(noun) for noun in fixtures],
            "word": [word for word in english if word not in own and not word.endswith(("ly", "ed", "ing"))],
            "gibberish": ["".join(rng.choices(string.ascii_lowercase + "aeiou", k=rng.randint(2, 9))) for _ in range(5000)],
        }
        if unknown := sorted(set(_RULE.findall(text)) - self._rules.keys()):
            raise SettingsError(f'The wordings use ${unknown[0]}, but have no line "= {unknown[0]}".')

    def _expand(self, text: str, rng: random.Random) -> str:
        while (chosen := _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), text)) != text:
            text = chosen
        return _RULE.sub(lambda match: self._expand(rng.choice(self._rules[match[1]]), rng), text)

    def examples(self, weights: Mapping[str, float], seed: int) -> Iterator[Example]:
        """Endless. An operation that `weights` does not name has weight 1."""
        rng = random.Random(seed)
        shares = [weights.get(operation, 1.0) for operation in self.operations]
        while True:
            operation = rng.choices(self.operations, shares)[0]
            # Most real questions are short, and long ones cost more to learn from.
            longest = rng.choice((12, 16, 20, 24, 44))
            for _ in range(20):
                words = _roughened(_labelled(self._expand(f"$opening $ask_{operation} $closing", rng)), rng)
                if 0 < len(words) <= longest:
                    yield Example(operation, words)
                    break
