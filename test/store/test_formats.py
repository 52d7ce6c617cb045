"""A store of every released format opens whole, and goes on.

format1/scene.db.gz was written by commit d1df0c1 from three simulated views of a table, with a jump of the map before the last, a zone
and a given name. format2/scene.db.gz was written by commit c756f20 (0.2.0) from a robot's views and two fixed cameras, one of them
bumped and one contradicting the map. It has a withdrawn keyframe, a given name, and the zones of format2/places.yaml, one of them ignored.
Each read.json is what that commit read from the store at each snapshot.
"""

import fcntl
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from stage import contents, fuse, opened, rows

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.frame import SECOND, Frame
from scene_reasoning.store.database import FORMAT
from scene_reasoning.store.images import unpack_color, unpack_depth

FIXTURES = Path(__file__).parent
SCHEMA = "SELECT type, name, sql FROM sqlite_master ORDER BY name"


def unpacked(number, tmp_path):
    (folder := tmp_path / "old").mkdir()
    (folder / "scene.db").write_bytes(gzip.decompress((FIXTURES / f"format{number}" / "scene.db.gz").read_bytes()))
    assert rows(folder, "PRAGMA user_version") == [(number,)]
    return folder


@pytest.fixture
def old(tmp_path):
    return unpacked(1, tmp_path)


@pytest.mark.parametrize("number", [1, 2])
def test_a_released_format_reads_as_it_did(number, tmp_path):
    old = unpacked(number, tmp_path)
    before = contents(old)
    with opened(old) as memory:
        for at, then in enumerate(json.loads((FIXTURES / f"format{number}" / "read.json").read_text()), 1):
            for records, due in ((memory.objects(at), then["objects"]), (memory.changes(at=at), then["changes"])):
                assert [{field: one.to_json()[field] for field in due[0]} for one in records] == due
            assert [list(step) for step in memory.scene(at).steps] == then["steps"]
            assert len(memory.cloud(at)[0]) == pytest.approx(then["points"], rel=0.1)
        assert [picture.shape for picture in memory.pictures(2)] == [(240, 320, 3)] * 2
    after = contents(old)
    after["images"] = [row[:3] for row in after["images"]]
    assert all(after[table] == before[table] for table in before.keys() - {"epoch"})
    opened(tmp_path / "new").close()
    assert rows(old, SCHEMA) == rows(tmp_path / "new", SCHEMA) and rows(old, "PRAGMA user_version") == [(FORMAT,)]


def test_format_1_goes_on_in_its_last_map_frame(old):
    with opened(old) as memory:
        key, last = memory.keyframes()[0], memory.scene().snapshot
        color, depth = memory.images(key.id)
        poses = last.map_from_world @ key.world_from_camera, last.map_from_world
        snapshot = fuse(
            memory, Frame(key.camera, last.stamp + 60 * SECOND, unpack_color(color), unpack_depth(depth), key.intrinsics, *poses)
        )
        (step,) = memory.process()
        assert np.allclose(snapshot.map_from_world, last.map_from_world, atol=0.02)
        assert sorted((change.type, change.object) for change in step.changes) == [("move", 4), ("remove", 5)]
        objects = memory.objects()
        assert memory.prune() == "" and memory.objects() == objects
    assert rows(old, "PRAGMA auto_vacuum") == [(1,)]


def test_format_2_keeps_its_name_its_withdrawal_and_its_bumped_camera(tmp_path):
    with opened(unpacked(2, tmp_path), places=str(FIXTURES / "format2" / "places.yaml")) as memory:
        assert "anna's laptop" in [thing.label for thing in memory.objects()]
        assert 2 not in [key.id for key in memory.keyframes()]
        key = [key for key in memory.keyframes() if key.camera == "right"][-1]
        color, depth = memory.images(key.id)
        frame = Frame("right", memory.reach() + SECOND, unpack_color(color), unpack_depth(depth), key.intrinsics, key.map_from_camera)
        snapshot = fuse(memory, frame)
        assert (snapshot.keyframes, snapshot.warnings) == ((key.id,), ())


def test_an_upgrade_that_fails_leaves_the_older_format(old):
    rows(old, "CREATE INDEX doubt_runs_by_last ON doubt_runs (first)")
    before = contents(old)
    with pytest.raises(StoreError, match="Cannot open"):
        opened(old)
    assert contents(old) == before and rows(old, "PRAGMA user_version") == [(1,)]


def test_no_upgrade_happens_under_a_running_older_version(old):
    with (old / "fusion.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(StoreError, match="An older version already runs fusion"):
            opened(old)
    assert rows(old, "PRAGMA user_version") == [(1,)]
