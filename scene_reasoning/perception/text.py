"""Nouns as vectors in the naming model's space. Run this module to bring the shipped vectors up to date."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.pretrained import cache_folder, fingerprint_of
from scene_reasoning.perception.text_file import VectorFile, read_cached
from scene_reasoning.scene.english import with_article
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import COLORS, MATERIALS, SHAPES
from scene_reasoning.scene.vocabulary import Vocabulary, load_vocabulary, normalized

if TYPE_CHECKING:
    from scene_reasoning.perception.backends.siglip_text import TextTower

Attribute: TypeAlias = Literal["material", "shape", "color"]
Prompt: TypeAlias = str
"""Sentences, one a line, whose vectors are averaged. It keys every cache, so a change of wording cannot meet a stale vector."""

SHIPPED = Path(__file__).parent.parent / "data" / "vocabulary.npz"
MOST_RECENT = 2048
_BATCH = 8
_SAVE_EVERY = 128
_ATTRIBUTES: dict[Attribute, Sequence[str]] = {"material": MATERIALS, "shape": SHAPES, "color": COLORS}
# On the web, which the model learned from, these words mostly show something else.
_SENSES = {
    "bat": "sports bat",
    "bolt": "metal bolt",
    "can": "tin can",
    "cap": "baseball cap",
    "case": "carrying case",
    "chest": "storage chest",
    "counter": "countertop",
    "die": "game die",
    "dish": "empty dish",
    "drill": "power drill",
    "fan": "electric fan",
    "glass": "drinking glass",
    "iron": "clothes iron",
    "keyboard": "computer keyboard",
    "marble": "marble ball",
    "marker": "marker pen",
    "monitor": "computer monitor",
    "mortar": "mortar and pestle",
    "mouse": "computer mouse",
    "nail": "metal nail",
    "nut": "hex nut",
    "orange": "orange fruit",
    "pitcher": "water pitcher",
    "pot": "cooking pot",
    "router": "wifi router",
    "safe": "safe box",
    "scale": "weighing scale",
    "server": "rack server",
    "socket": "wall socket",
    "speaker": "loudspeaker",
    "squash": "squash vegetable",
    "tablet": "tablet computer",
    "tub": "plastic tub",
    "tube": "squeeze tube",
}

_log = logging.getLogger(__name__)


def _noun_prompt(noun: str) -> Prompt:
    noun = normalized(noun)
    noun = _SENSES.get(noun, noun)
    return f"this is a photo of {with_article(noun)}.\n{noun}"


def _attribute_prompts(kind: Attribute) -> list[Prompt]:
    phrases = [f"object made of {word}" if kind == "material" else f"{word} object" for word in _ATTRIBUTES[kind]]
    short = "{} " + kind
    return [f"this is a photo of {with_article(p)}.\n{short.format(word)}" for p, word in zip(phrases, _ATTRIBUTES[kind], strict=True)]


def _lasting_prompts(vocabulary: Vocabulary) -> list[Prompt]:
    return [*map(_noun_prompt, vocabulary), *(prompt for kind in _ATTRIBUTES for prompt in _attribute_prompts(kind))]


class TextEncoder:
    """Shipped nouns cost no model. The others load its text half once. Any thread may call any method."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tower: TextTower | None = None
        self._recent: OrderedDict[Prompt, Array] = OrderedDict()
        # Held while the tower loads or runs. Known phrases never wait for it.
        self._busy = threading.RLock()

        shipped = VectorFile.read(SHIPPED)
        self._fingerprint = shipped.fingerprint if settings.naming_model == shipped.model else fingerprint_of(settings.naming_model)
        self._cache = cache_folder() / f"text-{self._fingerprint}.npz"
        tables = [table for table in (read_cached(self._cache), shipped) if table and table.fingerprint == self._fingerprint]
        self._lasting = {prompt: vector for table in tables for prompt, vector in table.vectors.items()}
        self._table = tables[-1] if tables else None

    @property
    def scale(self) -> float:
        """A picture's logit for a noun is `scale` times their cosine, plus `bias`."""
        return (self._table or self._loaded()).scale

    @property
    def bias(self) -> float:
        return (self._table or self._loaded()).bias

    def embed(self, nouns: Sequence[str]) -> Array:
        """Float32 unit vectors, one row for each singular noun phrase, such as "mug" or "red toolbox"."""
        return self._vectors([_noun_prompt(noun) for noun in nouns])

    def attributes(self, kind: Attribute) -> Array:
        """Unit vectors for MATERIALS, SHAPES or COLORS, in their order."""
        return self._vectors(_attribute_prompts(kind))

    def knows(self, noun: str) -> bool:
        """Whether it can be embedded without the model."""
        return self._known(_noun_prompt(noun)) is not None

    def load(self) -> None:
        """Loads the model now, so that the first new phrase does not wait for it."""
        self._loaded()

    def _loaded(self) -> "TextTower":
        with self._busy:
            if self._tower is None:
                from scene_reasoning.perception.backends.siglip_text import TextTower

                self._tower = TextTower(self._settings)
            return self._tower

    @cached_property
    def _worth_keeping(self) -> set[Prompt]:
        return set(_lasting_prompts(load_vocabulary(self._settings.vocabulary)))

    def _known(self, prompt: Prompt) -> Array | None:
        return self._lasting.get(prompt, self._recent.get(prompt))

    def _vectors(self, prompts: Sequence[Prompt]) -> Array:
        if not prompts:
            return self.attributes("shape")[:0]
        found = {prompt: self._known(prompt) for prompt in prompts}
        if missing := [prompt for prompt, vector in found.items() if vector is None]:
            found |= self._learn(missing)
        vectors = np.array([found[prompt] for prompt in prompts], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _learn(self, prompts: Sequence[Prompt]) -> dict[Prompt, Array]:
        """The vocabulary's phrases go to disk. Those from questions stay in memory, the newest MOST_RECENT of them."""
        if len(prompts) > _SAVE_EVERY:
            _log.warning("Embedding %d nouns with %s. This takes minutes, once.", len(prompts), self._settings.naming_model)
        found: dict[Prompt, Array] = {}
        for start in range(0, len(prompts), _SAVE_EVERY):
            with self._busy:
                known = {prompt: self._known(prompt) for prompt in prompts[start : start + _SAVE_EVERY]}
                fresh = _encode(self._loaded(), [prompt for prompt, vector in known.items() if vector is None])
                found |= {prompt: fresh[prompt] if vector is None else vector for prompt, vector in known.items()}
                self._recent.update({prompt: vector for prompt, vector in fresh.items() if prompt not in self._worth_keeping})
                while len(self._recent) > MOST_RECENT:
                    self._recent.popitem(last=False)
                if kept := {prompt: vector for prompt, vector in fresh.items() if prompt in self._worth_keeping}:
                    self._keep(kept)
        return found

    def _keep(self, vectors: dict[Prompt, Array]) -> None:
        self._lasting |= vectors
        table = read_cached(self._cache) or VectorFile(self._settings.naming_model, self._fingerprint, self.scale, self.bias)
        table.vectors |= vectors
        try:
            table.write(self._cache)
        except OSError as error:
            _log.warning("Cannot write %s (%s), so these nouns will be embedded again. Set XDG_CACHE_HOME.", self._cache, error.strerror)


def _encode(tower: "TextTower", prompts: Sequence[Prompt]) -> dict[Prompt, Array]:
    """Rounded to float16 as in the files, so that a vector is the same before and after it is cached."""
    vectors: dict[Prompt, Array] = {}
    for start in range(0, len(prompts), _BATCH):
        batch = prompts[start : start + _BATCH]
        each = tower.encode([sentence for prompt in batch for sentence in prompt.split("\n")])
        vectors |= dict(zip(batch, each.reshape(len(batch), -1, each.shape[1]).mean(axis=1).astype(np.float16), strict=True))
    return vectors


def update_shipped(settings: Settings, path: Path = SHIPPED) -> int:
    """Embeds what the file lacks and drops what it no longer needs. Returns how many phrases it embedded."""
    from scene_reasoning.perception.backends.siglip_text import TextTower

    tower, fingerprint = TextTower(settings, exact=True), fingerprint_of(settings.naming_model)
    old = VectorFile.read(path) if path.exists() else None
    vectors = old.vectors if old and old.fingerprint == fingerprint else {}
    prompts = _lasting_prompts(load_vocabulary())
    missing = [prompt for prompt in prompts if prompt not in vectors]
    vectors |= _encode(tower, missing)
    VectorFile(settings.naming_model, fingerprint, tower.scale, tower.bias, {prompt: vectors[prompt] for prompt in prompts}).write(path)
    return len(missing)


if __name__ == "__main__":
    print(f"Embedded {update_shipped(Settings())} phrases into {SHIPPED}")
