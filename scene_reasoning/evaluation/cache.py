"""Where evaluations keep the networks' outputs, and the hashes that tell when a kept result is stale."""

import hashlib
import platform
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from scene_reasoning.config import default_store

LIMIT = 2_000_000_000
"""Bytes of network outputs that are kept."""
_IN_USE = 3600
"""A file that was used this many seconds ago may belong to a running replay, so it is not deleted."""
_PACKAGE = Path(__file__).parents[1]


def fingerprint(folder: Path | None, *more: object) -> str:
    """A hash of the names and contents of a folder's files, compiled Python aside, and of any further values."""
    digest = hashlib.sha256(repr(more).encode())
    for path, inner in sorted((path, path.relative_to(folder)) for path in folder.rglob("*")) if folder else ():
        if path.is_file() and "__pycache__" not in inner.parts:
            digest.update(bytes(inner) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:12]


def _libraries() -> dict[str, str]:
    # Its package has another name with CUDA.
    from onnxruntime import __version__ as runtime

    return {name: version(name) for name in ("torch", "transformers", "numpy")} | {"onnxruntime": runtime}


@cache
def versions() -> dict[str, str]:
    """What a result was made by. `code` is a hash of the package's files, the shipped weights among them."""
    own = {"scene_reasoning": version("scene_reasoning"), "code": fingerprint(_PACKAGE)}
    return own | _libraries() | {"python": platform.python_version(), "platform": platform.platform()}


def outputs_file(*key: str) -> Path:
    """The cache file for one recording. An edit to the networks' own code, or a new library, gives a new file."""
    folder = default_store().with_name("model-outputs")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _trim(folder)
    return folder / f"{fingerprint(_PACKAGE / 'perception/backends', _libraries(), key)}.db"


def _trim(folder: Path) -> None:
    """Deletes the least recently used files beyond the limit."""
    total = 0
    # Another replay may be trimming too.
    with suppress(FileNotFoundError):
        for file, status in sorted(((file, file.stat()) for file in folder.glob("*.db")), key=lambda one: -one[1].st_mtime):
            total += status.st_size
            if total > LIMIT and status.st_mtime < time.time() - _IN_USE:
                file.unlink()
