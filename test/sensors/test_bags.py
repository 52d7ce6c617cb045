import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
import yaml
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from wire import COLOR, SECOND, START, at, recording, view, write_bag, write_ros1

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors import bags_in, check_bag, read_frames

SQLITE = StoragePlugin.SQLITE3


def bare(bag, pattern):
    return Path(shutil.move(next(bag.glob(pattern)), bag.parent))


def without_metadata(bag):
    (bag / "metadata.yaml").unlink()
    return bag


def humble(path):
    """Before Iron, a bag held no type definitions."""
    database = sqlite3.connect(next(write_bag(path, recording(), SQLITE).glob("*.db3")))
    database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;")
    database.close()
    return path


def split(path):
    messages = recording()
    first, second = write_bag(path, messages[:7]), write_bag(path.with_name("bag_1"), messages[7:], begin=at(1))
    shutil.move(second / "bag_1.mcap", first)
    metadata = yaml.safe_load((write_bag(path.with_name("whole"), messages) / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"] |= {"relative_file_paths": ["bag.mcap", "bag_1.mcap"], "duration": {"nanoseconds": 2 * SECOND}}
    (first / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    return first


FORMS = {
    "mcap": lambda path: write_bag(path, recording()),
    "sqlite3": lambda path: write_bag(path, recording(), SQLITE),
    "bare mcap": lambda path: bare(write_bag(path, recording()), "*.mcap"),
    "bare db3": lambda path: bare(write_bag(path, recording(), SQLITE), "*.db3"),
    "metadata file": lambda path: write_bag(path, recording()) / "metadata.yaml",
    "zstd file": lambda path: write_bag(path, recording(), SQLITE, (CompressionMode.FILE, CompressionFormat.ZSTD)),
    "zstd messages": lambda path: write_bag(path, recording(), SQLITE, (CompressionMode.MESSAGE, CompressionFormat.ZSTD)),
    "zstd chunks": lambda path: write_bag(path, recording(), compression=(CompressionMode.STORAGE, CompressionFormat.ZSTD)),
    "bare zstd file": lambda path: bare(write_bag(path, recording(), SQLITE, (CompressionMode.FILE, CompressionFormat.ZSTD)), "*.zstd"),
    "zstd messages without metadata": lambda path: without_metadata(FORMS["zstd messages"](path)),
    "humble": humble,
    "split": split,
    "split without metadata": lambda path: without_metadata(split(path)),
    "ros 1": lambda path: write_ros1(path, recording()),
    "recorded 112 s off": lambda path: write_bag(path, recording(), begin=START + 112 * SECOND),
    "static transforms last": lambda path: write_bag(path, recording()[1:] + recording()[:1]),
    "namespaced transforms": lambda path: write_bag(path, [(t.replace("/tf", "/r/tf"), m) for t, m in recording(space="/r/cam")]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_bag_gives_the_same_frames(tmp_path, form, caplog):
    bag = FORMS[form](tmp_path / "bag")
    frames, (color, depth) = list(read_frames(bag, Settings())), view()
    assert [frame.stamp for frame in frames] == [at(0), at(1), at(2)]
    assert check_bag(bag, Settings()) == (at(0), at(2))
    assert not caplog.text
    for index, frame in enumerate(frames):
        assert np.array_equal(frame.color, color)
        np.testing.assert_allclose(frame.depth, depth / 1000, atol=1e-6)
        np.testing.assert_allclose(frame.map_from_camera[:3], [[0, 0, 1, index / 10], [-1, 0, 0, 0], [0, -1, 0, 1]], atol=1e-9)


def file_of(path, data):
    path.write_bytes(data)
    return path


def cut_off(path):
    file = next(write_bag(path, recording()).glob("*.mcap"))
    file.write_bytes(file.read_bytes()[:30_000])
    return path


def without(*topics):
    return lambda path: write_bag(path, [item for item in recording() if item[0] not in topics])


@pytest.mark.parametrize(
    ("build", "said"),
    [
        (lambda path: path, "There is no bag at"),
        (lambda path: path.mkdir() or path, "is empty"),
        (lambda path: file_of(path.with_suffix(".mcap"), b""), "is empty"),
        (lambda path: write_bag(path, []), "is empty"),
        (lambda path: file_of(path.with_suffix(".db3"), b"words"), "Cannot read"),
        (lambda path: file_of(path.with_suffix(".txt"), b"words"), "Cannot read"),
        (cut_off, "cut off"),
        (lambda path: write_bag(path, recording()[:2]), "no colour image and no depth image"),
        (without("/tf", "/tf_static"), "no /tf.*--fixed"),
        (without("/tf_static"), "no transform from 'map' to 'eye'.*/tf_static"),
    ],
)
def test_a_useless_bag_is_named_with_what_it_lacks(tmp_path, build, said):
    bag = build(tmp_path / "bag")
    for read in (check_bag, lambda *given: list(read_frames(*given))):
        with pytest.raises(SensorError, match=said) as caught:
            read(bag, Settings())
        assert str(bag) in str(caught.value)
        assert "\n" not in str(caught.value)


def test_a_later_split_alone_takes_its_static_transforms_from_the_first(tmp_path):
    messages = recording()
    bare(write_bag(tmp_path / "run_0", messages[:5]), "*.mcap")
    later = bare(write_bag(tmp_path / "run_1", messages[5:], begin=at(1)), "*.mcap")
    assert [frame.stamp for frame in read_frames(later, Settings())] == [at(1), at(2)]


def test_a_folder_of_bags_is_its_bags(tmp_path):
    bags = [write_bag(tmp_path / name, recording()) for name in ("monday", "tuesday")]
    (tmp_path / "truth.json").write_text("{}")
    assert bags_in(tmp_path) == bags
    assert [bags_in(one) for one in (bags[0], tmp_path / "none")] == [[bags[0]], [tmp_path / "none"]]


def test_bare_files_in_one_folder_are_one_bag_only_if_they_are_splits(tmp_path):
    for folder, names, one in (
        ("splits", ["run_0.mcap.zstd", "run_1.mcap", "._run_1.mcap"], True),
        ("listed", ["a.mcap", "b.mcap", "metadata.yaml"], True),
        ("visits", ["monday.mcap", "tuesday.mcap"], False),
        ("mixed", ["monday.db3", "tuesday.bag"], False),
    ):
        (path := tmp_path / folder).mkdir()
        files = [file_of(path / name, b"") for name in names]
        assert bags_in(path) == ([path] if one else files)


def test_lost_frames_are_reported_and_the_rest_kept(tmp_path, caplog):
    messages = recording(range(6))
    for _, message in [item for item in messages if item[0] == COLOR][2:]:
        message.data = message.data[:100]
    assert len(list(read_frames(write_bag(tmp_path / "bag", messages), Settings()))) == 2
    assert f"gave 2 frames and lost 4: the image on {COLOR} cannot be used" in caplog.text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("realsense_viewer.bag", "no /tf"),
        ("spot_raw.bag", "no camera_info.*no /tf"),
        ("spot_compressed.bag", "no camera_info.*no /tf"),
        ("spot_compressed_depth.bag", "no colour image"),
        ("talker_no_images", "no colour image and no depth image"),
    ],
)
def test_bags_from_other_tools(recordings, name, said):
    with pytest.raises(SensorError, match=said):
        check_bag(recordings / "odd_bags" / name, Settings())


def test_a_real_recording(recordings):
    frames = list(read_frames(recordings / "kitchen" / "visit1", Settings()))
    assert len(frames) == 6
    assert all(frame.map_from_camera[2, 1] < -0.3 for frame in frames)  # The image's down is the world's.
