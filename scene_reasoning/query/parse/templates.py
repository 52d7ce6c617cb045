"""Compiles the sentence templates of data/idioms.yaml, whose header gives the syntax, into regular expressions."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from scene_reasoning.query.lexicon import SHAPE_STATES

_TOKEN = re.compile(r"<\w+>|\[\{[abc]\}\]|\{\w+\}|[][()|*]|[^][()|*\s]+")
_WORDS = r"(?:[^ ]+ )+?"
_SYMBOLS = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", "*": _WORDS}


@cache
def section(name: str) -> Any:
    return _file()[name]


@cache
def _file() -> Any:
    content = yaml.load((Path(__file__).parents[2] / "data" / "idioms.yaml").read_bytes(), yaml.CBaseLoader)
    content["rules"]["shape_state"] = "|".join(SHAPE_STATES)
    return content


def _piece(token: str) -> str:
    rules, name = section("rules"), token[1:-1]
    if token.startswith("[{"):
        # An optional description stays empty if the words after it can match.
        return f"{_piece(name)}??"
    if token[0] == "<":
        return _source(rules[name])
    if token[0] == "{":
        return f"(?P<{name}>{_source(rules[name]) if name in rules else _WORDS})"
    return _SYMBOLS.get(token) or re.escape(token) + " "


def _source(template: str) -> str:
    return f"(?:{''.join(map(_piece, _TOKEN.findall(template)))})"


@cache
def _compiled(template: str) -> re.Pattern[str]:
    return re.compile(_source(template))


def slots(template: str, text: str) -> dict[str, str] | None:
    """The words in each slot that was filled, if the template matches all of a text. Words and punctuation have one space between them."""
    found = _compiled(template).fullmatch(f"{text} ")
    return found and {name: words.strip() for name, words in found.groupdict().items() if words}


def fits(template: str, text: str) -> bool:
    return slots(template, text) is not None
