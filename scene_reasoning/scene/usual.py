"""What a kind of thing is usually made of and shaped like. A small picture alone often cannot tell."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import yaml

from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import MATERIALS, SHAPES
from scene_reasoning.scene.vocabulary import Vocabulary

_STEP = 0.4
"""Each listed value is this much less likely than the one before."""
_UNLISTED = 0.02
_TRUST = 0.6
"""The naming model is surer of attributes than it has reason to be."""


@cache
def table(kind: str) -> dict[str, list[str]]:
    content = yaml.load((Path(__file__).parent.parent / "data" / "usual.yaml").read_bytes(), yaml.CBaseLoader)
    return {noun: values.split() for values, nouns in content[kind].items() for noun in nouns}


def weighed(opinion: Array, kind: Literal["material", "shape"], label: str, vocabulary: Vocabulary) -> Array:
    """The probability of each of MATERIALS or SHAPES, given both the pictures' opinion and what the thing is."""
    usual = next((table(kind)[name] for name in (label, *vocabulary.ancestors(label)) if name in table(kind)), None)
    if usual is None:
        return opinion
    prior = [_STEP ** usual.index(value) if value in usual else _UNLISTED for value in (MATERIALS if kind == "material" else SHAPES)]
    chances = np.array(prior) * (opinion + 0.01) ** _TRUST
    return chances / chances.sum()
