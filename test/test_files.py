import pytest

from scene_reasoning.errors import SettingsError
from scene_reasoning.files import atomic_write, write_whole


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write_whole(file := tmp_path / "new/note.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(file) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path, path.read_text()) for path in file.parent.iterdir()] == [(file, "old")]


def test_a_folder_appears_only_when_it_is_complete(tmp_path):
    with atomic_write(tmp_path / "bag") as draft:
        draft.mkdir()
        (draft / "part").touch()
        assert not (tmp_path / "bag").exists()
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "bag", tmp_path / "bag/part"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SettingsError, match=f"Cannot write {tmp_path}: Is a directory"):
        write_whole(tmp_path, "text")
