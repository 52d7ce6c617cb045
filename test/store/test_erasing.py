"""What must not stay in the store: people, ignored zones, and what `forget` is told to erase."""

from dataclasses import replace

import numpy as np
import pytest
from running import records, refusal
from stage import Filmed, contents, fuse, opened, rows, visit

from scene_reasoning.errors import StoreError
from scene_reasoning.localization.localizer import WITHHELD
from scene_reasoning.scene.transforms import transform, unproject
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.people import PERSON, person, random_looks
from scene_reasoning.sim.render import Instance, look_at
from scene_reasoning.sim.scenario import Scenario, Shot
from scene_reasoning.store.images import GRAY, unpack_color, unpack_depth


@pytest.fixture
def stage(tmp_path):
    stage = Filmed()
    stage.put("gray", "laptop", 0, 0.15)
    stage.box = stage.put("yellow", "cereal box", -0.4, 0)
    stage.teapot = stage.put("blue", "teapot", 0, 0, on=stage.cabinet)
    x, y, _ = stage.teapot.centre
    stage.zone = f"{{top: {{x: [{x - 0.2}, {x + 0.2}], y: [{y - 0.2}, {y + 0.2}]}}}}"
    (tmp_path / "ignore.yaml").write_text(f"ignore: {stage.zone}")
    return stage


def teapot_shown(stage, memory, keyframe):
    """The share of the teapot's pixels that are still blue or have depth, in a keyframe of the cabinet."""
    color, depth = memory.images(keyframe)
    frame, color = stage.teapot_view, unpack_color(color).astype(int)
    near = np.linalg.norm(transform(frame.map_from_camera, unproject(frame.depth, frame.intrinsics)) - stage.teapot.centre, axis=2) < 0.1
    return ((color[..., 2] - color[..., 0] > 30) | (unpack_depth(depth) > 0))[near].mean()


def on_disk(folder, data):
    """Whether any of some pieces of the data is in the store's files."""
    files = b"".join(path.read_bytes() for path in folder.glob("scene.db*"))
    return any(data[start : start + 48] in files for start in range(len(data) // 2, len(data) - 48, 499))


def test_a_person_is_blanked_in_the_keyframe_in_the_pictures_and_on_the_disk(stage, tmp_path):
    view = look_at(np.array([0.3, -1.2, 1.4]), np.array([0.6, 2, 0.9]))
    someone = Instance(person(random_looks(np.random.default_rng(1)), 0), pose((-0.1, 0.9, 0), np.pi), PERSON)
    with opened(tmp_path, stage.models) as memory:
        visit(memory, stage.frame(0, pose=view))
        stage.put("red", "teddy bear", -0.3, -0.2)
        fuse(memory, stage.frame(60, people=[someone], pose=view))
        original = memory.images(2)[1]
        assert on_disk(tmp_path, original)
        (step,) = memory.process()
        stored, pictures = unpack_color(memory.images(2)[0]), [memory.pictures(change.id) for change in step.changes]
        assert not on_disk(tmp_path, original)
    shown = Scenario("", 0, stage.home, [], lens=stage.lens).view(Shot(0, view, stage.home.things, (someone,))).ids == PERSON
    assert shown.sum() > 3000 and (np.abs(stored[shown].astype(int) - GRAY) < 12).all(axis=1).mean() > 0.99
    (before, after) = ((one[..., 2].astype(int) - one[..., 0] > 90).sum() for one in pictures[0])
    assert after < before + 100 and (np.abs(pictures[0][1].astype(int) - GRAY) < 4).all(axis=2).sum() > 500


def test_the_store_remembers_an_ignored_zone_until_it_is_removed(stage, tmp_path):
    stage.teapot_view = stage.frame(2, stage.cabinet)
    with opened(tmp_path, places=str(tmp_path / "ignore.yaml")) as memory:
        fuse(memory, stage.frame(0))
    with opened(tmp_path) as memory:
        assert fuse(memory, stage.teapot_view).keyframes == (2,) and teapot_shown(stage, memory, 2) == 0
    assert 'It ignores: "top"' in refusal("unignore", "other", "--store", tmp_path)
    assert records("unignore", "top", "--store", tmp_path) == [{"zone": "top"}]
    with opened(tmp_path) as memory:
        assert teapot_shown(stage, memory, fuse(memory, stage.frame(4, stage.cabinet)).keyframes[-1]) > 0.9


def test_with_an_ignored_zone_nothing_is_stored_until_the_pose_is_verified(stage, tmp_path):
    def rebooted(seconds, of):
        frame = stage.frame(seconds, of)
        return replace(frame, map_from_camera=pose((6, -3, 0), 2.0) @ frame.map_from_camera, map_from_odom=np.eye(4))

    stage.teapot_view = stage.frame(0, stage.cabinet)
    with opened(tmp_path, places=str(tmp_path / "ignore.yaml")) as memory:
        fuse(memory, replace(stage.frame(0), map_from_odom=np.eye(4)))
        withheld = fuse(memory, rebooted(600, stage.cabinet))
        assert (withheld.keyframes, withheld.warnings) == ((), (WITHHELD,)) and rows(tmp_path, "SELECT * FROM glances") == []
        assert fuse(memory, rebooted(602, stage.cabinet), rebooted(604, stage.table)).keyframes == (1, 2)
        assert teapot_shown(stage, memory, 2) == 0


def test_a_zone_that_drift_uncovered_is_blanked_when_the_loop_closes(stage, tmp_path):
    stage.teapot_view, drift = stage.frame(3, stage.cabinet), pose((0, 0.6, 0))
    drifted = replace(stage.teapot_view, map_from_camera=drift @ stage.view(stage.cabinet))
    with opened(tmp_path, places=str(tmp_path / "ignore.yaml")) as memory:
        fuse(memory, *(replace(frame, map_from_odom=np.eye(4)) for frame in (stage.frame(0), drifted)))
        assert teapot_shown(stage, memory, 2) > 0.9
        fuse(memory, *(replace(stage.frame(*look), map_from_odom=np.linalg.inv(drift)) for look in ((4, stage.cabinet), (6,))))
        assert teapot_shown(stage, memory, 2) == 0


def test_forget_after_takes_the_history_back_and_the_memory_goes_on(stage, tmp_path):
    with opened(tmp_path, stage.models) as memory:
        visit(memory, stage.frame(0))
        then, objects = contents(tmp_path), memory.objects()
        stage.take(stage.box)
        assert len(visit(memory, stage.frame(60), stage.frame(62, stage.cabinet))) == 1
        image = memory.images(3)[0]
        assert "already runs fusion" in refusal("forget", "--after", 1, "--store", tmp_path)
        with pytest.raises(StoreError, match="has no snapshot 5"):
            memory.forget_after(5)
        forgotten = memory.forget_after(1)
        assert (forgotten.snapshots, forgotten.images, forgotten.changes) == (1, 2, 1) and not on_disk(tmp_path, image)
        now = contents(tmp_path)
        assert {table for table in then if then[table] != now[table]} <= {"epoch", "graph_edges", "keyframe_places_node"}
        assert memory.objects() == objects and memory.changes() == []
        assert [change.type for change in visit(memory, stage.frame(30))] == ["remove"]


def test_forget_zone_erases_a_place_and_nothing_else(stage, tmp_path):
    (places := tmp_path / "params.yaml").write_text(f"places: {tmp_path / 'zones.yaml'}")
    (tmp_path / "zones.yaml").write_text(f"zones: {stage.zone}")
    stage.teapot_view = stage.frame(62, stage.cabinet)
    stage.take(stage.teapot)
    with opened(tmp_path, stage.models) as memory:
        visit(memory, stage.frame(0), stage.frame(2, stage.cabinet))
        stage.home.put(stage.teapot)
        stage.take(stage.box)
        assert len(visit(memory, stage.frame(60), stage.frame(62, stage.cabinet))) == 2
        depth, table = memory.images(4)[1], memory.images(3)
    assert 'no zone "top"' in refusal("forget", "--zone", "top", "--store", tmp_path)
    (line,) = records("forget", "--zone", "top", "--store", tmp_path, "--params-file", places)
    assert (line["images"], line["changes"]) == (2, 1) and not on_disk(tmp_path, depth)
    assert b"teapot" not in (tmp_path / "scene.db").read_bytes()
    with opened(tmp_path, stage.models) as memory:
        assert teapot_shown(stage, memory, 4) == 0 and memory.images(3) == table
        assert [change.type for change in memory.changes()] == ["remove"] and memory.pictures(memory.changes()[0].id)
        assert visit(memory, stage.frame(120, stage.cabinet)) == () and "teapot" in [thing.label for thing in memory.objects()]
