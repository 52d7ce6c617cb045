"""Samples for the `change` score: every event that the tracker finds in a labelled scene, and whether it happened."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from scene_reasoning.change.captioner import Observed, Told
from scene_reasoning.change.narrator import Narrator
from scene_reasoning.change.processor import SnapshotProcessor
from scene_reasoning.config import Settings
from scene_reasoning.evaluation.metrics import RADIUS, match
from scene_reasoning.perception.models import Models
from scene_reasoning.scene.places import Places, in_map
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.snapshots import Snapshots
from scene_reasoning.training.scores.samples import Sample
from scene_reasoning.training.scores.scenes import LabelledScene


class _Judge:
    """Stands in for the captioner, and holds each event against the labels in place of telling it."""

    def __init__(self, scene: LabelledScene) -> None:
        self._truth, self.samples = scene.truth, list[Sample]()

    def describe(self, observed: Observed, narrator: Narrator) -> Iterator[Told]:
        visit, reports = self._truth["visits"][observed.snapshot.id - 1], []
        for event, *ends, _ in observed.events:
            old, new = (one and in_map([one], observed.snapshot.map_from_world, Places())[0] for one in ends)
            thing = new or old
            assert thing
            places = {"from": old and old.position, "to": new and new.position}
            reports.append({"type": event.type, "label": thing.label, "old_label": old and old.label, **places})
        labels = [label for label in self._truth["changes"] if label["visit"] == visit]
        found, _ = match(labels, reports, self._truth.get("radius", RADIUS))
        for report, recorded in zip(reports, observed.events, strict=True):
            hits = [(label["type"], sum(end.report is report for end in ends.values())) for label, ends in zip(labels, found, strict=True)]
            due = bool(report["from"]) + bool(report["to"])
            ends_right = sum(count for kind, count in hits if (kind == "move") == (report["type"] == "move"))
            happened = ("move", 2) in hits if report["type"] == "move" else ends_right == due
            if recorded.event.features:
                self.samples.append(Sample("change", recorded.event.features, happened))
        return iter(())


def event_samples(scene: LabelledScene, store: Path, settings: Settings, models: Models) -> list[Sample]:
    """Processes the snapshots of a fused store, with a `change` score that lets every event through."""
    judge, scores = _Judge(scene), store / "scores.json"
    certain = {"features": [], "limits": [[], []], "layers": [[[], [1.0]]]}
    scores.write_text(json.dumps(json.loads(Path(settings.scores).read_bytes()) | {"change": certain}))
    settings = settings.model_copy(update={"scores": str(scores)})
    with closing(Database(store, create=False)) as database:
        snapshots = Snapshots(database)
        processor = SnapshotProcessor(snapshots, Findings(database), settings, Places(), models, judge)
        for number in range(snapshots.latest() or 0):
            processor.process(snapshots.get(number + 1))
    return judge.samples
