"""Pretrained models, by Hugging Face name or folder. Once a model is downloaded, nothing touches the network."""

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError

if TYPE_CHECKING:
    import torch

CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.model"
REVISIONS = {
    "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""The commits of the default models that the shipped vectors, scores and weights were made with. Any other model is taken at its newest."""


def local_folder(name: str, files: Sequence[str] = (CONFIG, WEIGHTS)) -> Path | None:
    """The folder that holds all these files of a model, or None if some are not on this computer."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        from huggingface_hub import try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(name, files[0], revision=REVISIONS.get(name))
        except ValueError:  # Not the form of a Hugging Face name
            return None
        if not isinstance(cached, str):
            return None
        folder = Path(cached).parent
    return folder if all((folder / file).is_file() for file in files) else None


def is_on_hub(name: str) -> bool:
    """Whether it has the form of a Hugging Face name, and is no folder."""
    return bool(name) and not name.startswith(("/", ".", "~")) and name.count("/") < 2 and not Path(name).is_dir()


def fetch(name: str, files: Sequence[str] = (CONFIG, WEIGHTS)) -> Path:
    """The folder that holds these files of a model, after downloading any that are missing."""
    if folder := local_folder(name, files):
        return folder
    folder = _download(name, files) if is_on_hub(name) else Path(name).expanduser()
    if not name or not folder.is_dir():
        raise ModelError(f'There is no model folder "{name}". Give a folder or a Hugging Face name such as "owner/model".')
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise ModelError(f"The model {name} has no {', '.join(missing)}. It must be in the transformers format, with safetensors weights.")
    return folder


def _download(name: str, files: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download

    print(f"Downloading {name} from Hugging Face. This happens once.", file=sys.stderr, flush=True)
    try:
        # A tokenizer comes along, because the first question that needs it may be asked offline.
        return Path(snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=[*files, TOKENIZER]))
    except Exception as error:  # The hub passes on its HTTP library's errors, which share no base class with its own.
        raise ModelError(
            f"Cannot download the model {name}: {first_line(error)} "
            f"Check the name and the network, or give a folder that holds {', '.join(files)}."
        ) from error


def fingerprint_of(model: str) -> str:
    """Tells models apart by samples of their weights, so that a copy in a folder is recognised and a retrained one is not."""
    path = fetch(model) / WEIGHTS
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for sample in range(256):
            file.seek(size * sample // 256)
            digest.update(file.read(4096))
    return digest.hexdigest()[:24]


def cache_folder() -> Path:
    """Where what is computed from the models is kept."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scene_reasoning"


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."


def unusable(name: str, error: Exception) -> ModelError:
    return ModelError(f"Cannot load {name}: {first_line(error)} It is damaged, or another kind of model. Its files are in {fetch(name)}.")


def placement(settings: Settings) -> tuple["torch.device", "torch.dtype"]:
    """Where the networks that use torch run, and their precision there."""
    import torch

    device = torch.device(settings.device if settings.device != "auto" else "cuda" if torch.cuda.is_available() else "cpu")
    if device.type == "cpu":
        return device, torch.float32
    if (device.index or 0) >= torch.cuda.device_count():
        raise ModelError(f"The device is {settings.device}, but torch finds {torch.cuda.device_count()} CUDA devices. Set device to auto.")
    return device, torch.float16


def load(model_class: Any, name: str, settings: Settings, **options: Any) -> Any:
    """A transformers model, ready for inference. Give it inputs of its `.device` and `.dtype`. `options` go to `from_pretrained`."""
    import torch
    from transformers.utils import logging

    device, dtype = placement(settings)
    folder = fetch(name)
    torch.set_num_threads(settings.threads)
    # Loading one tower of a model would list every weight of the other.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = model_class.from_pretrained(
            folder, dtype=dtype, local_files_only=True, output_loading_info=True, ignore_mismatched_sizes=True, **options
        )
    except Exception as error:  # Damaged files raise from json, safetensors, transformers or torch.
        raise ModelError(f"Cannot load {name} as a {model_class.__name__}: {first_line(error)} Its files are in {folder}.") from error
    # transformers fills such weights with random numbers.
    if wrong := [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]:
        raise ModelError(f"{name} is not a {model_class.__name__}: weights such as {min(wrong)} are missing or of another size.")
    return model.to(device).eval().requires_grad_(False)
