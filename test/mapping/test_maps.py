"""Maps as localisation gives them: tilted, far from their origin, or wrong at first. The oracle stands in for the networks."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from robots import turned
from scipy.spatial import KDTree
from stage import SMALL, fuse, opened

from scene_reasoning import sim
from scene_reasoning.cli.replay import _verdict
from scene_reasoning.localization.localizer import JUMPED
from scene_reasoning.outputs.export import export
from scene_reasoning.scene.records import Step
from scene_reasoning.scene.transforms import inverse, separation, transform
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.oracle import Oracle

MAPS = {"optical": pose((0.3, 1, 2)) @ turned("zx", 40, 118), "utm": pose((691_234.5, 5_334_567.8, 520), 0.7)}


@cache
def visits():
    scenario = replace(sim.tiny(), lens=SMALL)
    return scenario, [list(scenario.frames(number)) for number in range(2)]


def moved(frame, link):
    up = None if link[2, 2] == 1 else link[:3, 2]
    return replace(frame, map_from_camera=link @ frame.map_from_camera, map_from_odom=link @ frame.map_from_odom, up=up)


def remembered(folder, link):
    """With a restart between the visits."""
    scenario, frames = visits()
    for visit in frames:
        with opened(folder, Oracle(scenario).models) as memory:
            assert not fuse(memory, *(moved(frame, link) for frame in visit)).warnings
            list(memory.process())
    return opened(folder, Oracle(scenario).models, engine="program")


@pytest.fixture(scope="module")
def control(tmp_path_factory):
    with remembered(tmp_path_factory.mktemp("control"), np.eye(4)) as memory:
        yield memory


def relations(memory, folder):
    (path,) = export(memory, folder, None, ["graph"])
    graph = json.loads(path.read_text())
    labels = {thing["id"]: thing["label"] for thing in graph["objects"]}
    return {(labels[edge["subject"]], labels[edge["object"]]) for edge in graph["relations"] if edge["relation"] == "on"}


@pytest.mark.parametrize("name", MAPS)
def test_any_map_gives_the_same_words_with_positions_in_that_map(control, tmp_path, name):
    link, question = MAPS[name], "What is on the table?"
    with remembered(tmp_path / "store", link) as memory:
        found, true = (sorted(one.changes(), key=lambda change: change.caption) for one in (memory, control))
        assert true and [change.caption for change in found] == [change.caption for change in true]
        for change, other in zip(found, true, strict=True):
            assert change.target == pytest.approx(transform(link, np.array(other.target)), abs=0.02, rel=0)

        answer, known = memory.ask(question), {thing.id: thing for thing in memory.objects()}
        assert answer.status == "answered"
        assert {thing.label for thing in answer.objects} == {thing.label for thing in control.ask(question).objects}
        assert all(thing.position == pytest.approx(known[thing.id].position, abs=1e-6, rel=0) for thing in answer.objects)
        (teapot,) = memory.find("the teapot")
        assert known[teapot.object.support].label == "table"
        assert relations(memory, tmp_path / "found") == relations(control, tmp_path / "true")

        cloud, true_cloud = transform(inverse(link), memory.cloud()[0].astype(float)), control.cloud()[0]
        assert np.percentile(KDTree(true_cloud).query(cloud)[0], 90) < 0.025
        (ply,) = export(memory, tmp_path / "cloud", None, ["ply"])
        head, _, body = ply.read_bytes().partition(b"end_header\n")
        points = np.frombuffer(body, [("position", "<f8" if b"double" in head else "<f4", 3), ("color", "u1", 3)])["position"]
        assert np.array_equal(points, memory.cloud()[0])


def test_a_map_that_restarts_at_another_tilt_is_registered_to_the_stored_one(tmp_path):
    first, second = visits()[1]
    later = turned("x", 20) @ MAPS["optical"]
    with opened(tmp_path) as memory:
        fuse(memory, *(moved(frame, MAPS["optical"]) for frame in first))
        fuse(memory, *(moved(frame, later) for frame in second))
        before, after = (snapshot.map_from_world for snapshot in map(memory._snapshots.get, (1, 2)))
    distance, angle = separation(inverse(MAPS["optical"]) @ before, inverse(later) @ after)
    assert distance < 0.15 and angle < 3


def test_a_tilt_that_shows_too_late_is_a_warning(tmp_path):
    first, second = ([moved(frame, MAPS["optical"]) for frame in visit] for visit in visits()[1])
    with opened(tmp_path) as memory:
        fuse(memory, *(replace(frame, up=None) for frame in first))
        assert "Start a new store" in " ".join(fuse(memory, *second).warnings)


def test_localisation_that_starts_from_its_last_pose_and_then_corrects_itself_is_trusted(tmp_path):
    first, (start, corrected) = visits()[1]
    wrong = first[-1].map_from_camera @ inverse(start.map_from_camera)
    start = replace(start, map_from_camera=first[-1].map_from_camera, map_from_odom=wrong)
    with opened(tmp_path) as memory:
        fuse(memory, *first)
        snapshot = fuse(memory, start, replace(corrected, stamp=start.stamp + 20 * 10**9))
        keys = [memory._snapshots.header(key) for key in snapshot.keyframes]
    assert snapshot.warnings == (JUMPED,)
    np.testing.assert_allclose(snapshot.map_from_world, np.eye(4), atol=0.01)
    for key, shot in zip(keys, visits()[0].visits[1].shots, strict=True):
        assert key.alignment == "aligned" and separation(key.world_from_camera, shot.world_from_camera)[0] < 0.05


@pytest.mark.parametrize(("field", "spoil"), [("color", lambda color: color | 252), ("depth", np.zeros_like)])
def test_blind_views_confirm_nothing_and_are_not_told_as_no_changes(tmp_path, field, spoil):
    first, second = visits()[1]
    with opened(tmp_path) as memory:
        assert _verdict(Step(fuse(memory, *first), ())) == "no changes"
        snapshot = fuse(memory, *(replace(frame, **{field: spoil(getattr(frame, field))}) for frame in second))
    assert not snapshot.keyframes and "so no change is claimed there" in snapshot.warnings[0]
    assert _verdict(Step(snapshot, ())) == "nothing could be judged"
