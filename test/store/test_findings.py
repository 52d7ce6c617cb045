"""The history of objects, as each snapshot knew it."""

from dataclasses import replace

import numpy as np
import pytest
from stage import contents, opened

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.records import Change, SceneObject, Snapshot
from scene_reasoning.sim.mesh import pose
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings, Results
from scene_reasoning.store.lessons import LessonTable
from scene_reasoning.store.scenes import Scenes
from scene_reasoning.store.snapshots import Snapshots

MUG = SceneObject(1, "mug", "red", (1.0, 0.0, 0.5), (0.1, 0.1, 0.1), first_seen=10, last_seen=10, embedding=np.ones(2))
ADD = Change(1, 1, "add", 1, "mug", "red", None, MUG.position, "A red mug was added.", 0.9, 0, 10)


@pytest.fixture
def store(tmp_path):
    """Five snapshots, ten nanoseconds apart. Before the last, the map turns a quarter and rises by a metre."""
    database = Database(tmp_path, create=True)
    snapshots, findings = Snapshots(database), Findings(database)
    for number in range(1, 6):
        map_from_world = pose((0, 0, 1), np.pi / 2) if number == 5 else np.eye(4)
        snapshots.add(Snapshot(number, 10 * number, 10 * number, np.eye(4), map_from_world), [], 0, "")
    findings.add(Results(1, 0.0, "{}", {1: (MUG, b"")}, seen=[1], changes=[(ADD, b"", b"")]))
    yield findings, Scenes(snapshots, findings, LessonTable(database))
    database.close()


def test_each_snapshot_keeps_its_own_state_and_last_sighting(store):
    findings, _ = store
    for number, fields in enumerate([{"seen": [1]}, {"doubted": [1]}, {}, {"seen": [1]}], 2):
        findings.add(Results(number, 0.0, "{}", **fields))
    found = [(thing.state, thing.last_seen) for number in range(1, 6) for thing in findings.objects(number)]
    assert found == [("present", 10), ("present", 20), ("unconfirmed", 20), ("unconfirmed", 20), ("present", 50)]


def test_versions_names_and_merges_count_from_their_snapshot_on(store):
    findings, scenes = store
    findings.add(Results(2, 0.0, "{}", {1: (replace(MUG, label="cup"), b"")}))
    findings.add(Results(3, 0.0, "{}"))
    assert scenes.at(3).objects[0].label == "cup"
    findings.rename(1, "trophy", 3)
    findings.add(Results(4, 0.0, "{}", {1: None}))
    assert [[thing.label for thing in scenes.at(number).objects] for number in (4, 3, 2, 1)] == [[], ["trophy"], ["cup"], ["mug"]]
    assert scenes.at(4).earlier(29).snapshot.id == 2 and scenes.at(4).earlier(9) is None


def test_positions_come_in_the_map_of_the_snapshot_asked_about(store):
    findings, scenes = store
    for number in range(2, 6):
        findings.add(Results(number, 0.0, "{}"))
    before, after = scenes.at(4), scenes.at(5)
    assert (before.objects[0].position, before.changes[0].target, before.floor) == (MUG.position, MUG.position, 0)
    assert after.objects[0].position == after.changes[0].target == pytest.approx((0, 1, 1.5))
    assert (after.objects[0].yaw, after.floor, after.changes[0].source) == (pytest.approx(np.pi / 2), 1, None)


def test_results_and_their_cursor_are_stored_together_or_not_at_all(store, tmp_path):
    findings, _ = store
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="Cannot write"):
        findings.add(Results(2, 0.0, "{}", {1: (MUG, b"")}, seen=[1], changes=[(ADD, b"", b"")]))
    assert contents(tmp_path) == before and findings.processed() == 1


def test_reading_step_by_step_equals_reading_afresh(store, tmp_path):
    findings, scenes = store
    cup = replace(MUG, id=2, label="cup")
    news = [{"objects": {2: (cup, b"")}, "seen": [2]}, {"doubted": [1]}, {"seen": [1], "objects": {2: None}}, {}]
    for number, fields in enumerate(news, 2):
        scenes.at(number - 1)
        findings.add(Results(number, 0.0, "{}", **fields))
        with opened(tmp_path) as fresh:
            assert (scenes.at(number).objects, scenes.at(number).changes) == (fresh.objects(), fresh.changes())
    assert findings.objects(5)[0] is findings.objects(5)[0]
    steps = scenes.at(3).steps
    assert (list(steps), steps[-1], steps[1:]) == ([(10, 10), (20, 20), (30, 30)], (30, 30), [(20, 20), (30, 30)])


def test_a_name_outlasts_a_look_at_an_earlier_snapshot(store):
    findings, _ = store
    findings.add(Results(2, 0.0, "{}"))
    findings.rename(1, "trophy", 2)
    assert [findings.objects(number)[0].label for number in (1, 2)] == ["mug", "trophy"]
