"""Generated data, as numbered files that are each made from their number alone."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from scene_reasoning.errors import SettingsError
from scene_reasoning.files import atomic_write, make_room, writing
from scene_reasoning.scene.frame import Array

Shard = dict[str, Array]
_ORIGIN = "origin.json"


def make_shards(folder: Path, count: int, make: Callable[[int], Shard], origin: Mapping[str, Any], jobs: int = 1) -> int:
    """Writes those of the first `count` that are missing, and returns how many. `origin` is all that `make` depends on."""
    note, text = folder / _ORIGIN, json.dumps(origin, sort_keys=True)
    make_room(note)
    if any(folder.glob("*.npz")) and (not note.exists() or note.read_text(encoding="utf-8") != text):
        raise SettingsError(f"{folder} holds data made with other settings. Name another folder.")
    note.write_text(text, encoding="utf-8")
    missing = [number for number in range(count) if not _path(folder, number).exists()]
    done = Parallel(jobs, return_as="generator_unordered")(delayed(_write)(folder, number, make) for number in missing)
    return sum(1 for _ in tqdm(done, folder.name, count, initial=count - len(missing), unit="shard", disable=None))


def read_shards(folder: Path, count: int, origin: Mapping[str, Any] | None = None) -> list[Shard]:
    """`origin` is the part of what they were made from that the caller knows."""
    if missing := [number for number in range(count) if not _path(folder, number).exists()]:
        raise SettingsError(f"{folder} lacks {len(missing)} of its {count} shards. Run `scene-reasoning generate` with this recipe.")
    made = json.loads((folder / _ORIGIN).read_bytes()) if origin and count else {}
    if other := [key for key, value in (origin or {}).items() if made.get(key, value) != value]:
        raise SettingsError(f"{folder} was made with another value of {other[0]}. Generate this recipe's data in another folder.")
    return [_read(_path(folder, number)) for number in range(count)]


def _path(folder: Path, number: int) -> Path:
    return folder / f"{number:05}.npz"


def _read(path: Path) -> Shard:
    try:
        with np.load(path) as file:
            return dict(file)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise SettingsError(f"Cannot read {path}: {error}. Delete it, and run `scene-reasoning generate` again.") from None


def _write(folder: Path, number: int, make: Callable[[int], Shard]) -> None:
    arrays: dict[str, Any] = make(number)
    with writing(path := _path(folder, number)), atomic_write(path) as draft:
        np.savez(draft, **arrays)
