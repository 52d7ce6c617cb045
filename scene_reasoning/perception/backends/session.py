"""Networks on ONNX Runtime. Each graph is written from the model's weights once, and kept in the user's cache."""

import hashlib
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import onnxruntime
from filelock import FileLock

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.files import atomic_write
from scene_reasoning.perception.backends.pretrained import CONFIG, WEIGHTS, cache_folder, fetch, fingerprint_of, unusable
from scene_reasoning.scene.frame import Array

if TYPE_CHECKING:
    from scene_reasoning.perception.backends.graph import Graph

Writer: TypeAlias = Callable[["Graph", dict[str, Any]], bytes]
"""Writes one network's graph, given the model's config."""

REVISION = 1
"""Raise it with any change to a graph, or to the code around one, that alters outputs. Cached graphs and outputs are keyed by it."""

_log = logging.getLogger(__name__)


def cuda_device(settings: Settings) -> int | None:
    """The index of the GPU to use, or None for the CPU."""
    available = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    if settings.device.startswith("cuda") and not available:
        raise ModelError(f"The device is {settings.device}, but ONNX Runtime has no CUDA. Install onnxruntime-gpu, or set device to auto.")
    return int(settings.device.partition(":")[2] or 0) if available and settings.device != "cpu" else None


def version_of(model: str, int8: bool) -> str:
    """A text that differs whenever the outputs of a model's graphs may."""
    config = hashlib.sha256((fetch(model) / CONFIG).read_bytes()).hexdigest()[:8]
    return f"{fingerprint_of(model)}-{config}-r{REVISION}-{'int8' if int8 else 'float32'}"


class Session:
    """One network, in int8 on a CPU and in float32 with CUDA or if `exact`. Any thread may run it."""

    def __init__(self, model: str, part: str, write: Writer, settings: Settings, exact: bool = False) -> None:
        self._model, self._write, self._settings, self._gpu = model, write, settings, cuda_device(settings)
        self._int8 = self._gpu is None and not exact
        path = cache_folder() / "onnx" / f"{part}-{version_of(model, self._int8)}.onnx"
        try:
            self._session = self._cached(path) or self._export(path)
        except OSError as error:
            _log.warning("Cannot write %s (%s), so it will be made again at each start. Set XDG_CACHE_HOME.", path, error.strerror)
            self._session = self._built()[0]
        if settings.device.startswith("cuda") and "CUDAExecutionProvider" not in self._session.get_providers():
            raise ModelError(f"The device is {settings.device}, but ONNX Runtime cannot start it. Check the driver, or set device to auto.")

    def run(self, **inputs: Array) -> list[Array]:
        outputs: list[Array] = self._session.run(None, inputs)
        return outputs

    def _cached(self, path: Path) -> Any:
        """None if the file is absent or damaged, since it can be written again."""
        try:
            return self._open(str(path))
        except Exception:  # ONNX Runtime's errors share no base class.
            return None

    def _export(self, path: Path) -> Any:
        """Of several processes that start at once, one writes and the others wait. None sees part of a file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if session := self._cached(path):
                return session
            session, graph = self._built()
            with atomic_write(path) as draft:
                draft.write_bytes(graph)
            return session

    def _built(self) -> tuple[Any, bytes]:
        from scene_reasoning.perception.backends.graph import Graph

        folder = fetch(self._model)
        try:
            graph = self._write(Graph(folder / WEIGHTS, self._int8), json.loads((folder / CONFIG).read_bytes()))
            return self._open(graph), graph
        except Exception as error:  # Wrong or damaged files raise from json, safetensors, NumPy or ONNX Runtime.
            raise unusable(self._model, error) from error

    def _open(self, graph: str | bytes) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = self._settings.threads, 4
        # A planned block for all tensors would be allocated beside those of the first run: 100 MB more, and no quicker.
        options.enable_mem_pattern = False
        # Idle threads that spin would starve whatever shares the cores.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers: list[Any] = ["CPUExecutionProvider"]
        if self._gpu is not None:
            providers.insert(0, ("CUDAExecutionProvider", {"device_id": self._gpu}))
        return onnxruntime.InferenceSession(graph, options, providers)
