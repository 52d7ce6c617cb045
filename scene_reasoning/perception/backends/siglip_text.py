"""SigLIP 2's text tower. Its table of tokens, half of the model, stays on disk: a phrase needs only a few of its rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError, safe_open
from sentencepiece import SentencePieceProcessor

from scene_reasoning.config import Settings
from scene_reasoning.perception.backends.pretrained import CONFIG, TOKENIZER, WEIGHTS, fetch, unusable
from scene_reasoning.perception.backends.session import Session
from scene_reasoning.scene.frame import Array

if TYPE_CHECKING:
    from scene_reasoning.perception.backends.graph import Graph


def _write(graph: "Graph", config: dict[str, Any]) -> bytes:
    from scene_reasoning.perception.backends.siglip_graph import text_tower

    return text_tower(graph, config)


class TextTower:
    """Sentence embeddings with SigLIP 2. A picture's logit for one is `scale` times their cosine, plus `bias`."""

    def __init__(self, settings: Settings, exact: bool = False) -> None:
        folder = fetch(settings.naming_model, (CONFIG, WEIGHTS, TOKENIZER))
        self._tower, self._weights = Session(settings.naming_model, "siglip-text", _write, settings, exact), folder / WEIGHTS
        try:
            self._tokenizer = SentencePieceProcessor(model_file=str(folder / TOKENIZER))
            with safe_open(self._weights, "np") as file:
                self.scale, self.bias = float(np.exp(file.get_tensor("logit_scale").item())), float(file.get_tensor("logit_bias").item())
                self._length = file.get_slice("text_model.embeddings.position_embedding.weight").get_shape()[0]
        except (OSError, RuntimeError, TypeError, SafetensorError) as error:
            raise unusable(settings.naming_model, error) from error

    def encode(self, sentences: Sequence[str]) -> Array:
        """One float32 unit vector for each sentence."""
        vectors = np.concatenate([self._tower.run(tokens=self._tokens(sentence))[0] for sentence in sentences])
        unit: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    def _tokens(self, sentence: str) -> Array:
        """Lower case and padded to full length with no mask, as in training: the model reads its result from the last position."""
        ids = [*self._tokenizer.encode(sentence.lower().encode(errors="replace"))[: self._length - 1], self._tokenizer.eos_id()]
        ids += [self._tokenizer.pad_id()] * (self._length - len(ids))
        with safe_open(self._weights, "np") as file:
            table = file.get_slice("text_model.embeddings.token_embedding.weight")
            return np.concatenate([table[token : token + 1] for token in ids], dtype=np.float32)
