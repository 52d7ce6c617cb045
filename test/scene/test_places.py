import numpy as np
import pytest

from scene_reasoning.errors import SettingsError
from scene_reasoning.scene.frame import Frame, Intrinsics
from scene_reasoning.scene.places import Places, load_places

CLEAN = """\
zones:
  café: {x: [0, 4], y: [0, 3]}
  bench 3: {x: [1, 2], y: [1, 2], z: [0.5, 1.5]}
  12:
    polygon: [[5, 0], [9, 0], [9, 1], [6, 1], [6, 4], [5, 4]]
ignore:
  bed: {x: [-3, -1], y: [0, 2]}
mute: [chair, toy]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "places.yaml").write_bytes(text.encode(encoding))
        return load_places(str(tmp_path / "places.yaml"))

    return load


def test_a_position_is_in_the_smallest_zone_that_holds_it(load):
    positions = [(1.5, 1.5, 1), (1.5, 1.5, 0.1), (5.5, 3, 0), (8, 0.5, 0), (8, 3, 0), (-2, 1, 0)]
    assert load(CLEAN).zones_at(positions) == ["bench 3", "café", "12", "12", None, None]
    assert load(CLEAN.replace("[0, 4]", "[4, 0]")).zones_at(positions[1:2]) == ["café"]
    assert load(CLEAN).zones_at([]) == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        ("---\n# My flat\n" + CLEAN.replace("\n", "  # note\n\n").rstrip(), "utf-8"),
        (CLEAN.replace("[chair, toy]", "chair, toy"), "utf-8"),
        (CLEAN.replace(" [chair, toy]", "\n- chair\n- ' toy'"), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(load, text, encoding):
    assert load(text, encoding) == load(CLEAN)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "zones:\nignore:\nmute:\n"])
def test_an_empty_file_or_heading_names_no_places(load, text):
    assert load(text) == Places() == load_places("")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ignored: {}", "ignored: unknown key"),
        ("zones: {hall: {x: [0, 1]}}", "zones.hall: .*give either x and y"),
        ("zones: {hall: {x: [1, 1], y: [0, 1]}}", "zones.hall: .*it is empty"),
        ("zones: {hall: {x: [0, .nan], y: [0, 1]}}", "zones.hall.x.1: .*finite"),
        ("zones: {hall: {x: [0,5, 1,5], y: [0, 1]}}", "zones.hall.x: .*at most 2"),
        ("ignore: {bed: {polygon: [[0, 0], [3, 0], [0, 1], [2, 2]]}}", "ignore.bed: .*its sides cross"),
        ("ignore:\n  bed: {x: [0, 1], y: [0, 1]}\n  bed: {x: [4, 5], y: [0, 1]}", "bed twice, on lines 2 and 3"),
        ("ignore:\n  bed: {x: [0, 1], y: [0, 1]}\n  'bed ': {x: [4, 5], y: [0, 1]}", "bed twice, on lines 2 and 3"),
        (CLEAN + "ignore:\n", "ignore twice, on lines .* and 9"),
        ("zones: [", "not valid YAML"),
        ("- kitchen", "top level"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_of_its_fault(load, text, words):
    with pytest.raises(SettingsError, match=words):
        load(text)


@pytest.mark.parametrize(("distance", "reading"), [(2, 2), (2, 0), (25, 0)])
def test_an_ignored_zone_is_blanked_with_or_without_depth(distance, reading):
    """The camera looks along z, and the zone fills the right of the image from column 100."""
    zone = {"x": (0.2 * distance, 99), "y": (-99, 99), "z": (distance - 0.05, distance + 0.05)}
    color, depth = np.full((120, 160, 3), 200, np.uint8), np.full((120, 160), reading, np.float32)
    frame = Places(ignore={"private": zone}).blanked(Frame("camera", 0, color, depth, Intrinsics(100, 100, 80, 60), np.eye(4)))
    assert not frame.color[:, 100:].any() and not frame.depth[:, 100:].any()
    assert (frame.color[:, :80] == 200).all() and (frame.depth[:, :80] == reading).all()
    assert color.all()
