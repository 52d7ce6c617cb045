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


def nouns_for(purpose: str) -> list[str]:
    """Best first. Empty for a purpose that is not known."""
    stems = []
    for word in purpose.split():
        root = word.removesuffix("ing")
        stems.append({word, singular(word)} | ({root, root + "e", root[:-1]} if root != word else set()))
    forms = set().union(*stems)
    keys = [key for key in table("purposes") if forms.issuperset(key.split())]
    # Of keys equally long, the one said first is the verb.
    best = min(keys, key=lambda key: (-len(key.split()), next(i for i, stem in enumerate(stems) if key.split()[0] in stem)), default=None)
    return table("purposes")[best] if best else []
