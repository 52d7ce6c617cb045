"""Damage costs only what is damaged, a read-only store can be read, and a kill loses no publication."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace

import pytest
from stage import Filmed, at, fuse, opened, rows, visit

from scene_reasoning.errors import StoreError
from scene_reasoning.outputs.report import write_report
from scene_reasoning.store.codecs import report_damage


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    stage = Filmed()
    stage.folder = tmp_path_factory.mktemp("whole")
    stage.put("gray", "laptop", 0, 0.15)
    box, stage.teapot = stage.put("yellow", "cereal box", -0.4, 0), stage.put("blue", "teapot", 0, 0, on=stage.cabinet)
    with opened(stage.folder, stage.models) as memory:
        visit(memory, stage.frame(0), stage.frame(2, stage.cabinet))
        stage.take(box)
        visit(memory, stage.frame(60))
    stage.take(stage.teapot)
    stage.next = stage.frame(120), stage.frame(122, stage.cabinet)
    return stage


@pytest.fixture
def copy(stage, tmp_path):
    return shutil.copytree(stage.folder, tmp_path / "copy")


LAPTOP = 'id IN (SELECT id FROM objects WHERE record LIKE \'%"label": "laptop"%\')'


@pytest.mark.parametrize(
    "damage",
    [
        "images SET depth = CAST(substr(depth, 1, 900) || zeroblob(64) || substr(depth, 965) AS BLOB) WHERE keyframe = 3",
        "images SET color = zeroblob(64), checksum = NULL WHERE keyframe = 1",
        "keyframes SET world_from_camera = zeroblob(128) WHERE id = 1",
        "snapshots SET map_from_world = zeroblob(5) WHERE id = 2",
        f"objects SET body = zeroblob(64) WHERE {LAPTOP}",
        f"objects SET record = substr(record, 1, 40) WHERE {LAPTOP}",
        "changes SET record = CAST(x'ff00' AS TEXT)",
        "graph_edges SET a_from_b = zeroblob(128)",
        "epoch SET state = substr(state, 1, 40)",
    ],
)
def test_damage_is_named_and_the_rest_goes_on(stage, copy, damage, caplog):
    rows(copy, f"UPDATE {damage}")
    report_damage.cache_clear()
    with opened(copy, stage.models) as memory:
        assert "teapot" in [thing.label for thing in memory.objects()] and len(memory.cloud()[0])
        assert [(change.type, change.label) for change in visit(memory, *stage.next)] == [("remove", "teapot")]
        assert memory.prune() == "" and memory.find("anything")
    assert write_report(copy, copy / "report.html", memory.settings).stat().st_size
    assert "The store is damaged, and goes on without" in caplog.text


def test_a_still_camera_whose_only_image_is_damaged_stores_another(stage, tmp_path):
    with opened(tmp_path) as memory:
        fuse(memory, stage.next[0])
    rows(tmp_path, "UPDATE images SET depth = zeroblob(64)")
    with opened(tmp_path) as memory:
        steps = [fuse(memory, replace(stage.next[0], stamp=at(seconds))) for seconds in (200, 210)]
    assert [(step.keyframes, step.warnings) for step in steps] == [((2,), ())] * 2


def test_an_emptied_database_is_no_new_store(copy):
    (copy / "scene.db").write_bytes(b"")
    with pytest.raises(StoreError, match="is empty, so its history is lost"):
        opened(copy)


def test_a_store_that_cannot_be_written_is_read_and_left_as_it_is(stage, copy, monkeypatch):
    """Permissions do not bind root, so the answer to the one question about them is given here."""
    before = {path.name: path.read_bytes() for path in copy.iterdir()}
    monkeypatch.setattr(os, "access", lambda *_: False)
    with opened(copy) as memory:
        assert memory.objects() and len(memory.changes()) == 1 and memory.pictures(1)
        with pytest.raises(StoreError, match="Cannot write"):
            memory.relabel(memory.objects()[0].id, "lamp")
    assert {path.name: path.read_bytes() for path in copy.iterdir()} == before


def test_a_change_that_was_stored_but_not_sent_is_sent_once_after_the_restart(stage, copy):
    def killed(_):
        raise KeyboardInterrupt

    with opened(copy, stage.models) as memory, suppress(KeyboardInterrupt):
        memory.observe(stage.next[1])
        memory.close_step()
        list(memory.publish_changes(killed))
    sent = []
    for _ in range(2):
        with opened(copy) as memory:
            assert list(memory.publish_changes(sent.append)) == []
    assert [[change.label for change in step.changes] for step in sent] == [["teapot"]]
