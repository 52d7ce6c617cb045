"""What things are for, and the general words that cut across the vocabulary's tree."""

from functools import cache
from pathlib import Path

import yaml

from scene_reasoning.scene.english import singular


@cache
def table(section: str) -> dict[str, list[str]]:
    content = yaml.load((Path(__file__).parents[2] / "data" / "uses.yaml").read_bytes(), yaml.CBaseLoader)
    return {key: nouns for keys, nouns in content[section].items() for key in keys.split(", ")}


def group(noun: str) -> list[str]:
    return table("groups").get(noun, [])


def _stems(word: str) -> set[str]:
    root = word.removesuffix("ing")
    return {word, singular(word)} | ({root, root + "e", root[:-1]} if root != word else set())


def _key(purpose: str) -> str:
    """The longest key of the table whose words are all in a purpose. Of keys equally long, the one said first is the verb."""
    stems = [_stems(word) for word in purpose.split()]
    forms = set().union(*stems)
    keys = [key for key in table("purposes") if forms.issuperset(key.split())]
    return min(keys, key=lambda key: (-len(key.split()), next(i for i, stem in enumerate(stems) if key.split()[0] in stem)), default="")


def is_key_word(word: str, purpose: str) -> bool:
    return not _stems(word).isdisjoint(_key(purpose).split())


def is_consumed(purpose: str) -> bool:
    """Whether the asker means to eat or drink what is found."""
    return _key(purpose) in ("drink", "thirsty", "eat", "snack", "hungry", "breakfast", "food")


def nouns_for(purpose: str) -> list[str]:
    """Best first. Empty for a purpose that is not known."""
    return table("purposes").get(_key(purpose), [])
