import os
import stat
import time

import pytest

from scene_reasoning.config import Settings
from scene_reasoning.errors import StoreError
from scene_reasoning.evaluation import cache
from scene_reasoning.evaluation.replaying import replay


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))


def test_any_edit_changes_a_fingerprint_but_compiling_does_not(tmp_path):
    (tmp_path / "code.py").write_text("a = 1")
    before = cache.fingerprint(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__/code.pyc").write_text("compiled")
    assert cache.fingerprint(tmp_path) == before
    (tmp_path / "code.py").write_text("a = 2")
    assert cache.fingerprint(tmp_path) != before


def test_outputs_outlive_an_edit_to_the_logic_but_not_to_the_networks(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_PACKAGE", package := tmp_path / "package")
    (package / "perception/backends").mkdir(parents=True)
    first = cache.outputs_file("lab")
    (package / "perception/masks.py").touch()
    assert cache.outputs_file("lab") == first != cache.outputs_file("office")
    (package / "perception/backends/sam2.py").touch()
    assert cache.outputs_file("lab") != first
    assert stat.S_IMODE(first.parent.stat().st_mode) == 0o700


def test_the_least_recently_used_outputs_are_deleted_unless_in_use(monkeypatch):
    files = [cache.outputs_file(name) for name in "abcd"]
    for file, age in zip(files, (0, 60, 5000, 9000), strict=True):
        file.write_bytes(b"x" * 10)
        os.utime(file, (time.time() - age,) * 2)
    for limit, kept in ((30, 3), (5, 2)):
        monkeypatch.setattr(cache, "LIMIT", limit)
        assert set(cache.outputs_file("e").parent.iterdir()) == set(files[:kept])


def test_a_damaged_cache_is_named(tmp_path):
    cache.outputs_file("lab", "grounded").write_text("This is no database. " * 50)
    with pytest.raises(StoreError, match=r"Cannot use the cache .*Delete that file"):
        replay(tmp_path / "store", Settings(), lambda memory: [memory.claim("captioning")], "lab")


def test_a_home_that_cannot_be_written_costs_only_the_cache(tmp_path, caplog):
    (tmp_path / "ros").touch()
    assert replay(tmp_path / "store", Settings(), lambda _: [], "lab").seconds is not None
    assert "not cached" in caplog.text
