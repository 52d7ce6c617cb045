"""The frozen, pretrained encoder that turns a question into a vector for each word piece."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from scene_reasoning.config import Settings
from scene_reasoning.networks.vqa.design import Design
from scene_reasoning.perception.backends import pretrained
from scene_reasoning.query.network.files import FILES
from scene_reasoning.scene.frame import Array

MOST_PIECES = 128
_BATCH = 64


class Sentence(NamedTuple):
    vectors: Array
    ends: Sequence[int]
    """Where each piece ends in the text."""


class Language:
    def __init__(self, design: Design, settings: Settings) -> None:
        self._design, self._settings = design, settings
        self._tokenizer = Tokenizer.from_file(str(pretrained.fetch(design.encoder, FILES) / FILES[-1]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_PIECES)

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        layers = self._design.encoder_layers
        return pretrained.load(AutoModel, self._design.encoder, self._settings, num_hidden_layers=layers)

    def ends(self, texts: Sequence[str]) -> list[list[int]]:
        return [[end for _, end in encoded.offsets] for encoded in self._tokenizer.encode_batch(list(texts))]

    @torch.inference_mode()
    def vectors(self, texts: Sequence[str]) -> list[Array]:
        """In half precision. Texts of one length go together, so nothing is padded."""
        pieces = [encoded.ids for encoded in self._tokenizer.encode_batch(list(texts))]
        lengths, found = np.array(list(map(len, pieces))), dict[int, Array]()
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length).tolist()
            for chunk in (alike[start : start + _BATCH] for start in range(0, len(alike), _BATCH)):
                states = self._model(torch.tensor([pieces[index] for index in chunk], device=self._model.device)).last_hidden_state
                found |= dict(zip(chunk, states.half().cpu().numpy(), strict=True))
        return [found[index] for index in range(len(texts))]

    def read(self, text: str) -> Sentence:
        text = text.encode(errors="replace").decode()
        return Sentence(self.vectors([text])[0], self.ends([text])[0])
