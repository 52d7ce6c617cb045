"""Bags as a killed recorder, a full disk or an interrupted copy leaves them."""

import bz2
import contextlib
import shutil
import sqlite3
import tracemalloc

import lz4.frame
import numpy as np
import pytest
from backports import zstd
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from wire import COLOR, at, recording, view, write_bag, write_ros1

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors import check_bag, read_frames
from scene_reasoning.sensors.unpacking import unpacked, unpacked_whole

SQLITE, COUNT = StoragePlugin.SQLITE3, 12
NOISE = np.random.default_rng(0).integers(1, 256, (COUNT, 120, 160, 3), np.uint8)


def messages(first=0, last=COUNT):
    """Noise, so that a compressed file too grows by each frame."""
    found = recording(range(first, last))
    for image, (_, message) in zip(NOISE[first:], [item for item in found if item[0] == COLOR], strict=False):
        message.data = image.ravel()
    return found


FORMS = {
    "mcap": lambda path: write_bag(path, messages()),
    "mcap, zstd chunks": lambda path: write_bag(path, messages(), compression=(CompressionMode.STORAGE, CompressionFormat.ZSTD)),
    "sqlite3": lambda path: write_bag(path, messages(), SQLITE),
    "zstd messages": lambda path: write_bag(path, messages(), SQLITE, (CompressionMode.MESSAGE, CompressionFormat.ZSTD)),
    "zstd file": lambda path: write_bag(path, messages(), compression=(CompressionMode.FILE, CompressionFormat.ZSTD)),
    "ros 1": lambda path: write_ros1(path, messages()),
    "ros 1, lz4": lambda path: write_ros1(path, messages(), "lz4"),
}


def file_of(bag):
    return bag if bag.is_file() else next(file for file in bag.iterdir() if file.suffix != ".yaml")


def whole_frames(bag):
    frames = list(read_frames(bag, Settings()))
    assert [frame.stamp for frame in frames] == [at(index) for index in range(len(frames))]
    for frame, color in zip(frames, NOISE, strict=False):
        assert np.array_equal(frame.color, color)
        np.testing.assert_allclose(frame.depth, view()[1] / 1000, atol=1e-6)
    return len(frames)


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_off_bag_is_read_as_far_as_it_is_whole_and_says_so(tmp_path, form, caplog):
    bag = FORMS[form](tmp_path / "bag")
    file = file_of(bag)
    data = file.read_bytes()
    for share in (0.97, 0.74, 0.51):
        file.write_bytes(cut := data[: int(len(data) * share)])
        caplog.clear()
        count = whole_frames(bag)
        assert share * COUNT - 3.5 < count <= share * COUNT + 1
        assert f"{file.name} is cut off" in caplog.text
        assert "read as far as it is whole" in caplog.text
        assert check_bag(bag, Settings()) in [(at(0), at(count - 1)), (at(0), at(count))]  # The last depth may lack its colour.
        assert file.read_bytes() == cut


def test_the_last_split_of_a_killed_recorder(tmp_path, caplog):
    bag = write_bag(tmp_path / "bag_9", messages(0, 6), compression=(CompressionMode.FILE, CompressionFormat.ZSTD))
    (bag / "metadata.yaml").unlink()
    last = file_of(write_bag(tmp_path / "bag_10", messages(6), begin=at(6)))
    (bag / last.name).write_bytes(last.read_bytes()[:320_000] + bytes(9000))
    assert whole_frames(bag) == 9
    assert "bag_10.mcap is cut off" in caplog.text


def test_a_missing_split_is_named(tmp_path, caplog):
    bag = write_bag(tmp_path / "bag", messages())
    metadata = (bag / "metadata.yaml").read_text()
    (bag / "metadata.yaml").write_text(metadata.replace("  - bag.mcap\n", "  - bag.mcap\n  - bag_1.mcap\n"))
    assert whole_frames(bag) == COUNT
    assert "bag_1.mcap is missing" in caplog.text


def test_messages_that_a_killed_recorder_left_in_its_journal(tmp_path):
    first, rest = (file_of(write_bag(tmp_path / f"from_{i}", messages(i, i + 6), SQLITE, begin=at(i))) for i in (0, 6))
    with contextlib.closing(sqlite3.connect(first)) as database:
        database.executescript(
            f"PRAGMA journal_mode = WAL; ATTACH '{rest}' AS rest;"
            "INSERT INTO messages (topic_id, timestamp, data) SELECT topic_id, timestamp, data FROM rest.messages;"
        )
        killed = shutil.copytree(first.parent, tmp_path / "killed")
    assert whole_frames(killed) == COUNT


def test_compressed_data_gives_no_more_than_it_declares():
    assert len(unpacked("zstd", zstd.compress(bytes(10**7)), 100)) == 100


@pytest.mark.parametrize(("name", "pack"), [("zstd", zstd.compress), ("lz4", lz4.frame.compress), ("bz2", bz2.compress)])
def test_a_chunk_is_unpacked_whole_or_refused(name, pack, monkeypatch):
    monkeypatch.setattr("scene_reasoning.sensors.unpacking._PIECE", 1000)
    first, second = NOISE[0].tobytes(), bytes(100_000)
    data, size = pack(first) + pack(second), len(first + second)
    assert unpacked_whole(name, data) == unpacked_whole(name, data, size) == first + second
    with pytest.raises(SensorError, match="more than it declares"):
        unpacked_whole(name, data, size - 1)
    with pytest.raises(EOFError):
        unpacked_whole(name, data[:-5])


def test_a_chunk_of_an_intact_bag_that_lies_about_its_size_is_not_unpacked(tmp_path):
    file = file_of(FORMS["mcap, zstd chunks"](tmp_path / "bag"))
    data, lie = bytearray(file.read_bytes()), zstd.compress(bytes(10**8))
    start = data.index(b"\x28\xb5\x2f\xfd")
    data[start : start + len(lie)] = lie
    file.write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(SensorError, match=r"bag\.mcap.*more than it declares"):
            check_bag(file, Settings())
        assert tracemalloc.get_traced_memory()[1] < 5 * 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("form", ["ros 1, lz4", "zstd messages"])
def test_what_declares_no_size_is_held_to_the_limit(tmp_path, form, monkeypatch):
    bag = FORMS[form](tmp_path / "bag")
    assert whole_frames(bag) == COUNT
    monkeypatch.setattr("scene_reasoning.sensors.unpacking.MOST_BYTES", 10_000)
    with pytest.raises(SensorError, match="so it is refused"):
        check_bag(bag, Settings())


@pytest.mark.parametrize("form", ["mcap", "sqlite3", "ros 1"])
def test_any_damage_to_a_cut_off_bag_gives_frames_or_one_message(tmp_path, form):
    file, random, outcomes = file_of(FORMS[form](tmp_path / "bag")), np.random.default_rng(2), set()
    data = np.frombuffer(file.read_bytes()[:260_000], np.uint8)
    for _ in range(25):
        damaged = data.copy()
        damaged[random.integers(0, random.choice([200, 12_000, 50_000]), 4)] = random.integers(0, 256, 4)
        file.write_bytes(damaged.tobytes())
        try:
            outcomes.add(bool(list(read_frames(file, Settings()))))
        except SensorError as error:
            assert str(file) in str(error)
            outcomes.add(False)
    assert outcomes == {True, False}
