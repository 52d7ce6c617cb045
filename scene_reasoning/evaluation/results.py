"""The result of each seed, kept on disk so that a run can be stopped and resumed."""

import hashlib
import json
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import scene_reasoning
from scene_reasoning.evaluation.suite import Suite, Trial
from scene_reasoning.files import atomic_write


class Result(NamedTuple):
    tally: Counter[str]
    mistakes: list[str]
    seconds: float


def fingerprint(*folders: Path) -> str:
    """It changes with the name or content of any file in them, caches of compiled code aside."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.relative_to(folder).parts:
                digest.update(bytes(path.relative_to(folder)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:12]


class Results:
    """Those of this very code, with its data files, and of these assets."""

    def __init__(self, folder: Path, assets: Path | None = None) -> None:
        self.folder = folder / fingerprint(Path(scene_reasoning.__file__).parent, *([assets] if assets else []))
        self.folder.mkdir(parents=True, exist_ok=True)
        self._assets = assets

    def of(self, suite: Suite, seed: int, keep_store: bool = False) -> Result:
        """Runs the seed unless its result, and its store if that is wanted, are there already."""
        path = self.folder / f"{suite.name}-{seed}.json"
        store = path.with_suffix(".store")
        if not path.exists() or (keep_store and not store.exists()):
            mistakes: list[str] = []
            started = time.monotonic()
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                trial = Trial(Path(scratch, "store"), mistakes.append, self._assets)
                tally = suite.run(seed, trial)
                if keep_store and trial.store.exists():
                    shutil.rmtree(store, ignore_errors=True)
                    trial.store.rename(store)
            with atomic_write(path) as draft:
                draft.write_text(json.dumps(Result(tally, mistakes, time.monotonic() - started)._asdict(), indent=1))
        saved = json.loads(path.read_text())
        return Result(Counter(saved["tally"]), saved["mistakes"], saved["seconds"])
