"""The budget, pruning and a full disk."""

import resource
import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
from running import cli, records
from stage import SMALL, Filmed, Stage, at, contents, fuse, opened, rows, visit

from scene_reasoning import sim
from scene_reasoning.errors import StoreError
from scene_reasoning.sim.layout import close_view
from scene_reasoning.store.database import Database

ALL_FREE = 1e9
"""More megabytes than any disk has."""


def held(folder):
    return [keyframe for (keyframe,) in rows(folder, "SELECT keyframe FROM images")]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A mug comes and goes before a fixed camera, and a teapot stays. Every step is fused before any is processed."""
    stage, folder = Stage(SMALL), tmp_path_factory.mktemp("busy")
    stage.teapot = stage.put("blue", "teapot", -0.3, 0)
    without = stage.frame(0)
    mug = stage.put("red", "mug", 0.2, -0.2)
    stage.pair = without, stage.frame(0)
    stage.take(mug)
    with opened(folder) as memory:
        for step in range(7):
            fuse(memory, replace(stage.pair[step % 2], stamp=at(60 * step)))
        assert memory.prune() == "" and held(folder) == [1, 2, 3, 4, 5, 6, 7]
        stage.steps = list(memory.process())
    stage.folder = folder
    return stage


@pytest.fixture
def copy(busy, tmp_path):
    return shutil.copytree(busy.folder, tmp_path / "copy")


def test_captioning_that_fell_behind_tells_every_change(busy):
    assert [[change.type for change in step.changes] for step in busy.steps] == [[], *[["add"], ["remove"]] * 3]


def test_pruning_without_a_budget_deletes_only_outdated_keyframes(busy, copy):
    (line,) = records("prune", "--store", copy)
    assert held(copy) == [1, 6, 7] and (copy / "scene.db").stat().st_size / 1e6 == pytest.approx(line["after"], abs=0.001)
    assert line["after"] < line["before"] - 0.2
    before, after = contents(busy.folder), contents(copy)
    assert all(after[table] == before[table] for table in before if table != "images" and not table.startswith("keyframe_places"))


def test_the_least_budget_keeps_the_objects_and_the_log_and_the_memory_goes_on(busy, copy):
    done = cli("prune", "--store", copy, "--budget", 0.01)
    assert done.returncode == 1 and "over its budget of 0.01 MB" in done.stderr and held(copy) == [1, 7]
    with opened(copy) as memory, opened(busy.folder) as whole:
        assert all(memory.objects(at) == whole.objects(at) for at in range(1, 8)) and memory.changes() == whole.changes()
        with pytest.raises(StoreError, match="change 1 have been pruned"):
            memory.pictures(1)
        assert np.array_equal(memory.pictures(6), whole.pictures(6)) and len(memory.cloud()[0]) > 0.9 * len(whole.cloud()[0])
        stage = Stage(SMALL)
        assert [(change.type, change.label) for change in visit(memory, stage.frame(600))] == [("remove", "teapot")]


def test_a_budget_is_held_while_changes_go_on(busy, copy):
    with opened(copy, budget=0.7) as memory:
        assert memory.megabytes() > 0.9
        for step in range(7, 9):
            assert len(visit(memory, replace(busy.pair[step % 2], stamp=at(60 * step)))) == 1
            assert memory.megabytes() <= 0.7


def test_a_keyframe_that_is_pruned_under_a_reader_is_no_evidence(busy, copy):
    rows(copy, "DELETE FROM images")
    with opened(copy) as memory:
        assert len(memory.cloud()[0]) == 0
        assert fuse(memory, replace(busy.pair[0], stamp=at(600))).id == 8


def test_near_a_full_disk_no_image_is_stored_and_the_change_waits(busy, copy):
    with opened(copy, keep_free=ALL_FREE) as memory:
        steps = [fuse(memory, replace(frame, stamp=at(seconds))) for seconds, frame in zip((600, 610), busy.pair, strict=True)]
    assert [step.keyframes for step in steps] == [(7,), ()]
    assert all("so no more images are stored" in step.warnings[0] for step in steps)
    with opened(copy) as memory:
        snapshot = fuse(memory, replace(busy.pair[1], stamp=at(620)))
    assert (snapshot.keyframes, snapshot.warnings) == ((8,), ())


def test_near_a_full_disk_a_replay_stops_so_that_it_can_be_repeated(busy, copy, tmp_path):
    bag = sim.write_bag(tmp_path / "bag", [replace(busy.pair[1], stamp=at(600))])
    with opened(copy, keep_free=ALL_FREE) as memory, pytest.raises(StoreError, match="replay the same bags again"):
        list(memory.replay([bag]))
    assert contents(copy)["snapshots"] == contents(busy.folder)["snapshots"] and held(copy) == [1, 6, 7]


def test_a_write_that_the_system_refuses_loses_nothing(busy, copy):
    """A limit on the size of files fails a write half way, as a full disk does."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with opened(copy) as memory:
        memory.observe(replace(busy.pair[1], stamp=at(600)))
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, limits[1]))
            with pytest.raises(StoreError, match=r"Cannot write the store .* free space"):
                memory.close_step()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)
        assert contents(copy) == contents(busy.folder)
        assert memory.close_step().keyframes == (8,)
    assert rows(copy, "PRAGMA integrity_check") == [("ok",)]


def test_pruning_keeps_the_view_that_saw_a_thing_leave(tmp_path):
    stage = Filmed()
    stage.put("gray", "laptop", 0, 0.15)
    mug = stage.put("red", "mug", 0.35, -0.15)
    with opened(tmp_path, stage.models, budget=0.01) as memory:
        visit(memory, stage.frame(0))
        stage.take(mug)
        assert len(visit(memory, stage.frame(60, pose=close_view(stage.table, np.random.default_rng(3), 0.7)))) == 1
        visit(memory, stage.frame(62, stage.cabinet))
        memory.prune()
        stage.home.put(mug)
        assert [change.type for change in visit(memory, stage.frame(180))] == ["add"]


def test_a_full_disk_costs_outdated_images_before_it_costs_a_change(busy, copy, monkeypatch):
    with opened(copy) as memory:
        disk = 200e6 + memory.megabytes() * 1e6 - 1
        monkeypatch.setattr(Database, "room", lambda database: disk - database.size())
        snapshot = fuse(memory, replace(busy.pair[1], stamp=at(600)))
    assert (snapshot.keyframes, snapshot.warnings, held(copy)) == ((8,), (), [1, 6, 7, 8])
