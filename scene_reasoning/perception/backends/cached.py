"""The models behind a disk cache of their outputs, keyed by input, so that a second evaluation runs only what is new."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.loading import load_models, model_versions
from scene_reasoning.perception.models import Crop, Models, Proposal, Window
from scene_reasoning.scene.frame import Array


def cached_models(path: Path, settings: Settings, reuse: bool = True) -> Models:
    """Several processes may share the file. The models are loaded at the first input that it does not hold.

    Without `reuse` the file is only written, so the models take as long as they would with no cache.
    """
    outputs, models = _Outputs(path, reuse), cache(lambda: load_models(settings))
    segmenter, embedder = model_versions(settings)
    return Models(CachedSegmenter(outputs, segmenter, models), CachedEmbedder(outputs, embedder, models))


def _digest(*parts: Any) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(repr(part.shape).encode() + part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.digest()


class _Outputs:
    def __init__(self, path: Path, reuse: bool = True) -> None:
        self._reuse = reuse
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        self._connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._connection.executescript("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value BLOB)")

    def get(self, keys: Sequence[bytes], compute: Callable[[list[int]], Sequence[bytes]]) -> list[bytes]:
        """The value for each key. `compute` is given the indices of those that are missing."""
        sought = keys if self._reuse else ()
        found = {key: row[0] for key in sought for row in self._connection.execute("SELECT value FROM outputs WHERE key = ?", (key,))}
        if missing := [index for index, key in enumerate(keys) if key not in found]:
            new = {keys[index]: value for index, value in zip(missing, compute(missing), strict=True)}
            with self._connection:
                self._connection.executemany("REPLACE INTO outputs VALUES (?, ?)", new.items())
            found |= new
        return [found[key] for key in keys]


class _LazyFeatures(NamedTuple):
    key: bytes
    compute: Callable[[], Any]


class CachedSegmenter:
    """Keeps the masks of each prompt. A window is encoded only when one of its prompts is new."""

    def __init__(self, outputs: _Outputs, version: str, models: Callable[[], Models]) -> None:
        self._outputs, self._version, self._models = outputs, version, models

    def encode(self, window: Window) -> _LazyFeatures:
        return _LazyFeatures(_digest(self._version, window.picture), cache(lambda: self._models().segmenter.encode(window)))

    def around(self, features: _LazyFeatures, pixels: Array, shape: tuple[int, int]) -> list[Proposal]:
        return self._masks(features, pixels, shape, lambda some: self._models().segmenter.around(features.compute(), some, shape))

    def within(self, features: _LazyFeatures, boxes: Array, shape: tuple[int, int]) -> list[Proposal]:
        return self._masks(features, boxes, shape, lambda some: self._models().segmenter.within(features.compute(), some, shape))

    def _masks(
        self, features: _LazyFeatures, prompts: Array, shape: tuple[int, int], segment: Callable[[Array], list[Proposal]]
    ) -> list[Proposal]:
        layout = np.dtype([("bits", np.uint8, -(-shape[0] * shape[1] // 8)), ("score", float), ("stability", float)])

        def compute(missing: list[int]) -> list[bytes]:
            rows = np.array([(np.packbits(one.mask), one.score, one.stability) for one in segment(prompts[missing])], layout)
            return [zlib.compress(group.tobytes(), 1) for group in rows.reshape(len(missing), -1)]

        values = self._outputs.get([_digest(features.key, prompt.tolist(), shape) for prompt in prompts], compute)
        return [
            Proposal(np.unpackbits(bits, count=shape[0] * shape[1]).view(bool).reshape(shape), float(score), float(stability))
            for value in values
            for bits, score, stability in np.frombuffer(zlib.decompress(value), layout)
        ]


class CachedEmbedder:
    """Keeps the vectors of each crop."""

    def __init__(self, outputs: _Outputs, version: str, models: Callable[[], Models]) -> None:
        self._outputs, self._version, self._models = outputs, version, models

    def embed(self, crops: Sequence[Crop]) -> Array:
        def compute(missing: list[int]) -> list[bytes]:
            return [vectors.astype("<f4").tobytes() for vectors in self._models().embedder.embed([crops[index] for index in missing])]

        pictures = {view: _digest(view.picture) for view in {crop.view for crop in crops}}
        keys = [_digest(self._version, pictures[view], mask, context) for view, mask, context in crops]
        return np.array([np.frombuffer(value, "<f4").reshape(2, -1) for value in self._outputs.get(keys, compute)])
