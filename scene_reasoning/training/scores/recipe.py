"""The order in which the scores are fitted, and the work folder that lets an interrupted run go on."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.files import atomic_write, write_whole
from scene_reasoning.memory import SceneMemory
from scene_reasoning.perception.backends.cached import cached_models
from scene_reasoning.perception.scores import SHIPPED, Score
from scene_reasoning.training.scores.events import event_samples
from scene_reasoning.training.scores.fitting import Design, fit
from scene_reasoning.training.scores.samples import Sample, Sampler
from scene_reasoning.training.scores.scenes import SIMULATED, LabelledScene

STAGES: dict[str, dict[Score, Design]] = {
    "masks": {"whole": Design(hidden=24, decay=8, real_share=0.2)},
    "pairs": {"same": Design(hidden=0, decay=4, real_share=0.15)},
    "instances": {
        "real": Design(hidden=0, decay=2, real_share=0.4),
        "gone": Design(hidden=8, decay=10, real_share=0.4, balanced=True),
        "match": Design(hidden=0, decay=2, real_share=0.5, balanced=True),
        "noun": Design(hidden=0, decay=1, real_share=0.6),
        "color": Design(hidden=0, decay=1, real_share=0.5),
    },
    "events": {"change": Design(hidden=0, decay=5, real_share=0.4)},
}
"""Each stage takes its samples with the scores of those before it."""


class Recipe:
    """The folder holds fused stores, the networks' outputs, each stage's samples, and `scores.json`."""

    def __init__(self, folder: Path, scenes: Sequence[LabelledScene], threads: int = 2) -> None:
        self._folder, self._scenes, self.scores = folder, scenes, folder / "scores.json"
        folder.mkdir(parents=True, exist_ok=True)
        if not self.scores.exists():
            shutil.copyfile(SHIPPED, self.scores)
        self.settings = Settings(period=0, threads=threads, scores=str(self.scores))
        self.models = cached_models(folder / "outputs.db", self.settings)

    @contextmanager
    def store(self, scene: LabelledScene) -> Iterator[Path]:
        """A passing copy of a store with the scene's snapshots and no objects."""
        kept = self._folder / "fused" / scene.name
        if not kept.exists():
            with atomic_write(kept) as draft, SceneMemory(draft, self.settings) as memory:
                for frames in scene.visits():
                    for frame in frames:
                        memory.observe(frame)
                    memory.close_step()
        with tempfile.TemporaryDirectory() as scratch:
            yield shutil.copytree(kept, Path(scratch, "store"))

    def samples(self, stage: str, scene: LabelledScene) -> list[Sample]:
        path = self._folder / stage / f"{scene.name}.json"
        if not path.exists():
            with self.store(scene) as store:
                if stage == "events":
                    found = event_samples(scene, store, self.settings, self.models)
                else:
                    with closing(Sampler(scene, store, self.settings, self.models)) as sampler:
                        found = list(getattr(sampler, stage)())
            write_whole(path, json.dumps(found, default=float))
        return [Sample(*row) for row in json.loads(path.read_bytes())]

    def fitted(self, stage: str, without: str = "") -> dict[Score, Any]:
        """A stage's scores, from every scene but those of one group."""
        scenes = [scene for scene in self._scenes if scene.group != without]
        rows = [(one, scene.group != SIMULATED) for scene in scenes for one in self.samples(stage, scene)]
        models = {}
        for score, design in STAGES[stage].items():
            features, outcomes, real = zip(*((one.features, one.outcome, real) for one, real in rows if one.score == score), strict=True)
            models[score] = fit(features, np.array(outcomes, float), np.array(real), design)
        return models

    def fit(self, stage: str) -> None:
        write_whole(self.scores, json.dumps(json.loads(self.scores.read_bytes()) | self.fitted(stage)))

    def leave_out(self, group: str) -> Path:
        """Scores that are fitted to no label of a group."""
        models = {score: model for stage in STAGES for score, model in self.fitted(stage, without=group).items()}
        write_whole(path := self._folder / f"without-{group}.json", json.dumps(models))
        return path
