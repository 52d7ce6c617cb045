"""The models that the settings name."""

from scene_reasoning.config import Settings
from scene_reasoning.perception.models import Models
from scene_reasoning.perception.text_file import fingerprint_of


def load_models(settings: Settings) -> Models:
    from scene_reasoning.perception.backends.sam2 import Sam2Segmenter
    from scene_reasoning.perception.backends.siglip import SiglipEmbedder

    return Models(Sam2Segmenter(settings), SiglipEmbedder(settings))


def model_versions(settings: Settings) -> tuple[str, str]:
    """For the segmenter and the embedder: a text that differs whenever their outputs may."""
    return f"{fingerprint_of(settings.segmenter_model)} {settings.device}", f"{fingerprint_of(settings.naming_model)} {settings.device}"
