"""Recorded bags as a source: which bags make one history, and which truth file labels them."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scene_reasoning.config import checked
from scene_reasoning.errors import StoreError, TruthError
from scene_reasoning.evaluation.driver import Run, Trial
from scene_reasoning.evaluation.replaying import bag_feed, readable, refuse_stale
from scene_reasoning.evaluation.scoring import score_store
from scene_reasoning.evaluation.timeline import is_called, misfits
from scene_reasoning.evaluation.truth import Truth
from scene_reasoning.evaluation.truth_file import faulty, read_truth
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sensors import bags_in

_TRUTHS = ("truth.json", "truth.yaml", "truth.yml")
_BAG_FILES = (".mcap", ".db3", ".bag")


class Recording(NamedTuple):
    """Bags that form one history, with their truth file."""

    name: str
    paths: tuple[Path, ...]
    """Bags, or folders of bags."""
    truth: Path | None

    def prepare(self, run: Run, store: Path) -> Trial | None:
        """Checks the labels, the bags and the store against each other before anything is replayed."""
        if self.truth is None:
            lack = "has no truth.json or truth.yaml" if self.paths[0].exists() else "does not exist"
            raise TruthError(f"{self.paths[0]} {lack}. Name a truth file with --truth, or make one with --draft.")
        run.truth = self.truth
        truth = read_truth(self.truth)
        run.notes += [f"The labels of {self.name} are {truth.labels}."] if truth.labels else []
        run.bags = bags_of(self.paths or ([self.truth.parent] if truth.visits else []), truth.visits)
        if not run.bags and not run.job.given:
            raise TruthError(f"{self.truth} lists no `visits`. Give the bags to replay, or a store with --store.")
        truth = _narrowed(truth, run)
        if truth.visits or any(label.visit for label in truth.changes):
            # A visit is one time step, unless the user says otherwise.
            run.job = run.job._replace(settings=checked({"period": 0} | run.job.settings.model_dump(exclude_unset=True)))
        settings = run.job.settings
        spans, faults = readable(run.bags, settings)
        run.errors += faults
        if run.bags and not spans:
            return None
        if self.paths:
            refuse_stale(store)
        with SceneMemory(store, settings, create=bool(spans)) as memory:
            scene = memory.scene()
        if not (scene or spans):
            raise StoreError(f"The store {store} holds nothing to score yet. Give the bags to replay.")
        began, ended = (spans[0].start, spans[-1].end) if spans else (0, 0)
        if scene:
            began, ended = scene.began, ended or scene.snapshot.stamp
            if others := {change.engine for change in scene.changes} - {settings.captioner}:
                raise StoreError(f"The captions in {store} are by {min(others)}. Give --captioner {min(others)}, or leave out --store.")
        if wrong := list(misfits(truth, run.bags, began, None if run.errors else ended)):
            raise faulty(self.truth, wrong)
        feed = bag_feed(store, spans, settings, run.job.progress)
        if scene:
            held = f"part of {self.name}" if feed else self.name
            run.notes.append(f"The store already held {held}, made with whatever version and settings it was then.")
        duration = sum(end - start for _, start, end in spans)
        return Trial(feed, partial(score_store, truth, spans), str(spans[0].bag) if spans else "", duration)


def _narrowed(truth: Truth, run: Run) -> Truth:
    """Drops the labels of the visits after the last bag that was given. An earlier visit without a bag is an error."""
    given = [any(is_called(bag, visit) for bag in run.bags) for visit in truth.visits]
    if strangers := [bag for bag in run.bags if truth.visits and not any(is_called(bag, visit) for visit in truth.visits)]:
        raise TruthError(f"{strangers[0]} is not among the visits of {run.truth}: {', '.join(truth.visits)}.")
    count = max((number for number, there in enumerate(given, 1) if there), default=0)
    run.errors += [f"The visit {visit} has no bag." for visit, there in zip(truth.visits[:count], given, strict=False) if not there]
    if not (later := truth.visits[count:]):
        return truth
    run.notes.append(f"The labels of {', '.join(later)} are left out, since no bag was given for them.")
    kept = {key: [label for label in getattr(truth, key) if label.visit not in later] for key in ("changes", "questions")}
    kept["questions"] = [label for label in kept["questions"] if label.when is not None]
    if truth.objects_at is None or truth.moment(truth.objects_at) in later:
        truth = truth.model_copy(update={"objects": [], "complete": None})
    return truth.model_copy(update={key: labels for key, labels in kept.items() if key in truth.model_fields_set})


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
    """Expands each folder of bags. A folder that holds some of the `visits` gives a path for every visit, even a missing one."""
    found = []
    for path in paths:
        inside = sorted(child for child in path.glob("*") if child.is_dir() or child.suffix in _BAG_FILES)
        called = {visit: next((child for child in inside if is_called(child, visit)), None) for visit in visits}
        is_recording = any(called.values()) and not (path / "metadata.yaml").exists()
        found += [bag or path / visit for visit, bag in called.items()] if is_recording else bags_in(path)
    return list(dict.fromkeys(found))
