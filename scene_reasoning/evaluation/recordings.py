"""Which bags make one history, and which truth file labels them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scene_reasoning.evaluation.timeline import is_called
from scene_reasoning.sensors import bags_in

_TRUTHS = ("truth.json", "truth.yaml", "truth.yml")
_BAG_FILES = (".mcap", ".db3", ".bag")


class Recording(NamedTuple):
    name: str
    paths: tuple[Path, ...]
    """Bags, or folders of bags."""
    truth: Path | None


def without_truths(paths: Sequence[Path], truth: Path | None) -> list[Path]:
    """A shell's `runs/*` lists the truth files along with the bags."""
    return [path for path in paths if path != truth and not f".{path.name}".endswith(tuple(f".{name}" for name in _TRUTHS))]


def as_one(paths: Sequence[Path], truth: Path | None) -> Recording:
    named = paths[0] if len(paths) == 1 else Path(os.path.commonpath(paths)) if paths else truth
    return Recording(named.name if named and named.name else "recording", tuple(paths), truth)


def by_truth(paths: Sequence[Path]) -> list[Recording]:
    """Each path has a truth file inside it, under its name, or beside it. Those with the same file are one recording."""
    groups: dict[Path, list[Path]] = {}
    truths = {path: _truth_of(path) for path in paths}
    for path, truth in truths.items():
        groups.setdefault(truth or path, []).append(path)
    found = [as_one(group, truths[group[0]]) for group in groups.values()]
    names = [recording.name for recording in found]
    return [one._replace(name=str(one.paths[0])) if names.count(one.name) > 1 else one for one in found]


def _truth_of(path: Path) -> Path | None:
    places = [(path, ""), (path.parent, f"{path.name}."), (path.parent, f"{path.stem}."), (path.parent, "")]
    return next((file for folder, prefix in places for name in _TRUTHS if os.path.isfile(file := folder / f"{prefix}{name}")), None)  # noqa: PTH113


def bags_of(paths: Sequence[Path], visits: Sequence[str] = ()) -> list[Path]:
    """A folder of bags stands for those in it, or for the visits if it holds some. A visit that it lacks is a bag that is missing."""
    found = []
    for path in paths:
        inside = sorted(child for child in path.glob("*") if child.is_dir() or child.suffix in _BAG_FILES)
        called = {visit: next((child for child in inside if is_called(child, visit)), None) for visit in visits}
        is_recording = any(called.values()) and not (path / "metadata.yaml").exists()
        found += [bag or path / visit for visit, bag in called.items()] if is_recording else bags_in(path)
    return list(dict.fromkeys(found))
