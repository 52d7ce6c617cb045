"""The models that the settings name."""

from scene_reasoning.config import Settings
from scene_reasoning.perception.models import Models


def load_models(settings: Settings) -> Models:
    from scene_reasoning.perception.backends.sam2 import Sam2Segmenter
    from scene_reasoning.perception.backends.siglip import SiglipEmbedder

    return Models(Sam2Segmenter(settings), SiglipEmbedder(settings))


def prepare_models(settings: Settings) -> None:
    """Writes every network's graph into the cache, so that no first use waits for that."""
    from scene_reasoning.perception.backends.siglip_text import TextTower

    load_models(settings)
    TextTower(settings)


def model_versions(settings: Settings) -> tuple[str, str]:
    """For the segmenter and the embedder: a text that differs whenever their outputs may."""
    from scene_reasoning.perception.backends.session import cuda_device, version_of

    int8 = cuda_device(settings) is None
    return version_of(settings.segmenter_model, int8), version_of(settings.naming_model, int8)
