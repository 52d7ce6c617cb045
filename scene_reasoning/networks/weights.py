"""A network in one safetensors file, with its kind and all that is needed to build it."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from scene_reasoning.config import expanded, explain
from scene_reasoning.errors import ModelError
from scene_reasoning.files import atomic_write

Network = TypeVar("Network", bound=torch.nn.Module)
SHIPPED = Path(__file__).parents[1] / "data"


def save_weights(path: Path, network: torch.nn.Module, kind: str, config: Mapping[str, Any]) -> None:
    """Matrices are stored in half precision. Vectors are not, since a running variance may overflow it."""
    tensors = {
        name: value.half() if value.is_floating_point() and value.ndim > 1 else value for name, value in network.state_dict().items()
    }
    data = save({name: value.cpu().contiguous() for name, value in tensors.items()}, {"kind": kind, "config": json.dumps(config)})
    with atomic_write(path) as draft:
        draft.write_bytes(data)


def load_weights(path: str | Path, kind: str, build: Callable[[dict[str, Any]], Network]) -> Network:
    """The network that `build` makes from the file's configuration, on the CPU in float32, ready for inference."""
    try:
        with safe_open(expanded(path), "pt") as file:
            metadata, tensors = file.metadata() or {}, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise ModelError(f"Cannot read the weights {path}: {error}. Give a file that `scene-reasoning train` wrote.") from None
    if metadata.get("kind") != kind:
        raise ModelError(f"{path} holds weights for {metadata.get('kind', 'another program')}, not for {kind}.")
    try:
        network = build(json.loads(metadata.get("config", "")))
    except ValueError as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise ModelError(f"The configuration in {path} does not describe a {kind} network: {cause}") from None
    wanted, found = ({name: value.shape for name, value in state.items()} for state in (network.state_dict(), tensors))
    if wrong := wanted.items() ^ found.items():
        raise ModelError(f"{path} does not fit its configuration: {min(wrong)[0]} is missing, extra or of another size.")
    if damaged := [name for name, value in tensors.items() if not value.isfinite().all()]:
        raise ModelError(f"{path} is damaged, or its training diverged: {damaged[0]} is not finite.")
    network.load_state_dict(tensors)
    network.eval().requires_grad_(False)
    return network
