"""`fetch-models`: the pretrained models, downloaded ahead."""

import argparse
from pathlib import Path

from scene_reasoning.cli.options import Add, Lines, settings_of
from scene_reasoning.config import Settings


def register(add: Add) -> None:
    add("fetch-models", _fetch_models, "download and prepare the models, for use without a network", "params-file", "json")


def model_files(settings: Settings) -> dict[str, tuple[str, ...]]:
    from scene_reasoning.perception.backends.pretrained import CONFIG, TOKENIZER, WEIGHTS
    from scene_reasoning.query.network.files import encoder_files

    return {settings.segmenter_model: (CONFIG, WEIGHTS), settings.naming_model: (CONFIG, WEIGHTS, TOKENIZER)} | encoder_files(settings)


def fetch_models(settings: Settings) -> dict[str, Path]:
    from scene_reasoning.perception.backends.pretrained import fetch

    return {name: fetch(name, needed) for name, needed in model_files(settings).items()}


def _fetch_models(options: argparse.Namespace) -> Lines:
    from scene_reasoning.perception.backends.loading import prepare_models

    settings = settings_of(options)[0]
    folders = fetch_models(settings)
    prepare_models(settings)
    for name, folder in folders.items():
        yield {"model": name, "folder": str(folder)}, f"{name} is in {folder}"
