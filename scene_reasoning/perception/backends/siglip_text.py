"""The text half of SigLIP 2, run straight from its weights file.

Going through transformers would import for seconds and keep the whole token table in memory, for the few rows that a phrase needs.
"""

import json
from collections.abc import Sequence

import torch
from safetensors import SafetensorError, safe_open
from sentencepiece import SentencePieceProcessor
from torch.nn import functional

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.perception.backends.pretrained import CONFIG, TOKENIZER, WEIGHTS, fetch, first_line, placement
from scene_reasoning.scene.frame import Array

_PREFIX = "text_model."
_TOKENS = "text_model.embeddings.token_embedding.weight"
# A config file leaves out the values that are these defaults.
_DEFAULTS = {"num_attention_heads": 12, "num_hidden_layers": 12, "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh"}
_APPROXIMATIONS = {"gelu_pytorch_tanh": "tanh", "gelu": "none"}


class TextTower:
    def __init__(self, settings: Settings) -> None:
        self._device, self._dtype = placement(settings)
        folder = fetch(settings.naming_model, (CONFIG, WEIGHTS, TOKENIZER))
        torch.set_num_threads(settings.threads)
        try:
            self._config = _DEFAULTS | json.loads((folder / CONFIG).read_bytes())["text_config"]
            self._approximation = _APPROXIMATIONS[self._config["hidden_act"]]
            self._tokenizer = SentencePieceProcessor(model_file=str(folder / TOKENIZER))
            file = safe_open(folder / WEIGHTS, "pt")
            self._tokens = file.get_slice(_TOKENS)
            self.scale = float(file.get_tensor("logit_scale").float().exp())
            self.bias = float(file.get_tensor("logit_bias"))
            names = [name for name in list(file.keys()) if name.startswith(_PREFIX) and name != _TOKENS]
            # Each mapping of the file ends with its tensor, so the float32 pages do not pile up beside their converted copies.
            self._weights = {
                name.removeprefix(_PREFIX): safe_open(folder / WEIGHTS, "pt").get_tensor(name).to(self._device, self._dtype)
                for name in names
            }
            self._positions = self._weights["embeddings.position_embedding.weight"]
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise ModelError(
                f"Cannot load {settings.naming_model} as a SigLIP 2 model: {first_line(error)} Its files are in {folder}."
            ) from error

    def _token_ids(self, sentence: str) -> list[int]:
        """Lower case and padded to full length with no mask, as in training: the model reads its result from the last position."""
        length = len(self._positions)
        ids = [*self._tokenizer.encode(sentence.lower().encode(errors="replace"))[: length - 1], self._tokenizer.eos_id()]
        return ids + [self._tokenizer.pad_id()] * (length - len(ids))

    def _linear(self, x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._config["layer_norm_eps"])

    def _attend(self, x: torch.Tensor, name: str) -> torch.Tensor:
        heads = self._config["num_attention_heads"]
        query, key, value = (self._linear(x, f"{name}.{part}_proj").unflatten(2, (heads, -1)).transpose(1, 2) for part in "qkv")
        return self._linear(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2), f"{name}.out_proj")

    @torch.inference_mode()
    def encode(self, sentences: Sequence[str]) -> Array:
        """One float32 unit vector for each sentence."""
        used, places = torch.tensor([self._token_ids(sentence) for sentence in sentences]).unique(return_inverse=True)
        rows = torch.cat([self._tokens[token : token + 1] for token in used.tolist()])
        x = rows[places].to(self._device, self._dtype) + self._positions
        for index in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layers.{index}"
            x = x + self._attend(self._norm(x, f"{layer}.layer_norm1"), f"{layer}.self_attn")
            hidden = self._linear(self._norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1")
            x = x + self._linear(functional.gelu(hidden, approximate=self._approximation), f"{layer}.mlp.fc2")
        pooled = self._linear(self._norm(x[:, -1], "final_layer_norm"), "head")
        return functional.normalize(pooled.float(), dim=1).cpu().numpy()
