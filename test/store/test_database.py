"""The store's file: who may read it, who may write it, and what a failed write leaves."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from stage import Stage, at, contents, fuse, opened, rows

from scene_reasoning.errors import StoreError
from scene_reasoning.memory import SceneMemory
from scene_reasoning.store.database import FORMAT


@pytest.fixture(scope="module")
def frame():
    return Stage().frame(0)


def test_the_store_is_private_whatever_the_umask(frame, tmp_path):
    umask = os.umask(0)
    try:
        with opened(tmp_path / "store") as memory:
            fuse(memory, frame)
            modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    finally:
        os.umask(umask)
    assert [modes[name] for name in ("store", "scene.db", "scene.db-wal", "scene.db-shm")] == [0o700, 0o600, 0o600, 0o600]


def test_a_newer_format_is_refused(tmp_path):
    opened(tmp_path).close()
    rows(tmp_path, f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(StoreError, match=f"has format {FORMAT + 1}, and this version reads up to {FORMAT}. Upgrade"):
        opened(tmp_path)


def test_another_programs_database_is_left_alone(tmp_path):
    rows(tmp_path, "CREATE TABLE theirs (value)")
    before = (tmp_path / "scene.db").read_bytes()
    with pytest.raises(StoreError, match="another program's database"):
        opened(tmp_path)
    assert (tmp_path / "scene.db").read_bytes() == before


def test_a_damaged_or_impossible_store_is_explained(tmp_path):
    (tmp_path / "scene.db").write_text("no database " * 100)
    with pytest.raises(StoreError, match="file is not a database"):
        opened(tmp_path)
    with pytest.raises(StoreError, match=r"Cannot open the store .* Not a directory"):
        opened(tmp_path / "scene.db" / "store")


def test_reading_makes_no_store(tmp_path):
    with pytest.raises(StoreError, match="There is no store in"):
        SceneMemory(tmp_path / "store", create=False)
    assert not (tmp_path / "store").exists()


def test_several_can_create_one_store_at_once(tmp_path):
    with ThreadPoolExecutor(3) as pool:
        for folder in (tmp_path / str(trial) for trial in range(20)):
            for memory in list(pool.map(opened, [folder] * 3)):
                assert memory.latest() is None
                memory.close()
            assert rows(folder, "PRAGMA journal_mode") == [("wal",)]


def test_a_second_writer_is_refused_until_the_first_closes(frame, tmp_path):
    with opened(tmp_path) as second:
        with opened(tmp_path) as first:
            fuse(first, frame)
            with pytest.raises(StoreError, match="Another process already runs fusion"):
                second.observe(frame)
            assert second.latest() == 1
        assert fuse(second, replace(frame, stamp=at(60))).id == 2


def test_a_snapshot_is_stored_whole_or_not_at_all(frame, tmp_path):
    with opened(tmp_path) as memory:
        empty = contents(tmp_path)
        rows(tmp_path, "CREATE TRIGGER failing BEFORE INSERT ON keyframe_runs BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        with pytest.raises(StoreError, match=r"Cannot write the store .* disk is full"):
            fuse(memory, frame)
        assert contents(tmp_path) == empty
        rows(tmp_path, "DROP TRIGGER failing")
        snapshot = memory.close_step()
    assert (snapshot.id, snapshot.keyframes) == (1, (1,))
    assert rows(tmp_path, "SELECT keyframe FROM images") == [(1,)]


def test_closing_stores_the_open_step(frame, tmp_path):
    with opened(tmp_path) as memory:
        memory.observe(frame)
    memory.close()
    assert rows(tmp_path, "SELECT id, stamp FROM snapshots") == [(1, at(0))]


def test_a_second_questions_node_is_refused_and_a_reader_is_not(tmp_path):
    with opened(tmp_path) as first, opened(tmp_path) as second:
        first.claim("questions")
        with pytest.raises(StoreError, match="Another process already runs questions"):
            second.claim("questions")
        assert second.objects() == []
