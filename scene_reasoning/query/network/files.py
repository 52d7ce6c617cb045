"""Which pretrained model the network needs. Finding that out takes no torch."""

from safetensors import SafetensorError, safe_open

from scene_reasoning.config import Settings, expanded
from scene_reasoning.errors import ModelError
from scene_reasoning.networks.vqa.design import SHIPPED_WEIGHTS, Card
from scene_reasoning.perception.backends.pretrained import CONFIG, WEIGHTS, first_line

FILES = (CONFIG, WEIGHTS, "tokenizer.json")


def encoder_files(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The text encoder's name, with its files. Empty for the program engine alone."""
    if settings.engine == "program":
        return {}
    path = expanded(settings.vqa_weights or SHIPPED_WEIGHTS)
    try:
        with safe_open(path, "numpy") as file:
            return {Card.model_validate_json((file.metadata() or {}).get("config", "")).design.encoder: FILES}
    except (OSError, SafetensorError, ValueError) as error:
        raise ModelError(f"{path} does not hold TransVQA3D's weights: {first_line(error)} Check vqa_weights.") from None
