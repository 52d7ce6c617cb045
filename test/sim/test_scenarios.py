import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from scene_reasoning import sim
from scene_reasoning.scene.relations import place_of
from scene_reasoning.sim.mesh import moved
from scene_reasoning.sim.people import PERSON
from scene_reasoning.sim.render import pixel_rays


def told(scenario):
    return {(change.visit, change.type, change.thing.model.label) for change in scenario.changes if not change.optional}


def test_the_demo_shows_each_of_its_changes_clearly():
    second = {(1, "move", "mug"), (1, "add", "teddy bear"), (1, "remove", "backpack")}
    third = {(2, "remove", "vase"), (2, "add", "teapot"), (2, "remove", "bottle"), (2, "add", "basketball")}
    assert told(sim.demo()) == second | third


def test_the_true_scene_follows_the_visits():
    tiny = sim.tiny()
    assert told(tiny) == {(1, "move", "mug"), (1, "add", "teapot"), (2, "remove", "bottle")}
    scene = tiny.scene()
    places = {(thing.color, thing.label): place_of(thing, scene.objects, scene.floor) for thing in scene.objects if thing.label != "table"}
    assert places == dict.fromkeys([("gray", "laptop"), ("red", "mug"), ("blue", "teapot")], "on the table")
    assert "bottle" in [thing.label for thing in tiny.scene(0).objects]


def test_a_seed_gives_the_same_frames_in_any_order():
    first = sim.tiny(3)
    next(first.frames(0))
    a, b, other = (next(scenario.frames(1)) for scenario in (first, sim.tiny(3), sim.tiny(4)))
    assert all(np.array_equal(getattr(a, part), getattr(b, part)) for part in ("color", "depth", "map_from_camera"))
    assert not np.array_equal(a.color, other.color)


@pytest.mark.parametrize("seed", range(2))
def test_what_a_room_shows_lies_in_its_true_box(seed):
    room = sim.random_room(seed)
    shot, objects = room.visits[0].shots[0], {thing.id: thing for thing in room.scene().objects}
    view = room.view(shot)
    points = moved(shot.world_from_camera, pixel_rays(room.lens) * view.depth[..., None])
    assert len(objects) > 12
    assert view.ids.any()
    for id in np.unique(view.ids[view.ids > 0]):
        thing, offsets = objects[id], points[view.ids == id] - objects[id].position
        level = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(-1j * thing.yaw)
        assert (np.abs([level.real, level.imag, offsets[:, 2]]).max(axis=1) <= np.array(thing.size) / 2 + 1e-3).all()


@pytest.mark.parametrize("seed", range(3))
def test_ceiling_pairs_follow_the_protocol(seed):
    scenario = sim.ceiling(seed)
    assert Counter(visit.event for visit in scenario.visits[1:]) == dict.fromkeys(["add", "remove", "move", "replace", "none"], 2)
    furniture = {"cabinet", "clock", "tv stand", "television", "armchair", "nightstand", "chair", "stool"}
    for number, (before, after) in enumerate(pairwise(scenario.visits), 1):
        assert 3 <= sum(thing.model.label not in furniture for thing in after.shots[0].things) <= 5
        expected = {"none": [], "replace": ["add", "remove"]}.get(after.event, [after.event])
        assert sorted(change.type for change in scenario.changes if change.visit == number and not change.optional) == expected
        shifts = np.abs([(a.world_from_camera - b.world_from_camera)[:3, 3] for a, b in zip(before.shots, after.shots, strict=True)])
        assert shifts.shape == (8, 3)
        assert 0.05 < shifts.max() <= 0.2


def test_a_patrol_has_people_one_jump_and_truth_in_the_map_of_the_time():
    patrol = sim.patrol(0, laps=2)
    shots = [shot for visit in patrol.visits for shot in visit.shots]
    assert sum(not np.array_equal(a.map_from_world, b.map_from_world) for a, b in pairwise(shots)) == 1
    assert any((patrol.view(shot).ids == PERSON).any() for shot in shots if shot.people)
    frame, shot = next(patrol.frames(7)), patrol.visits[7].shots[0]
    assert not np.allclose(frame.map_from_odom, np.eye(4))
    assert 0 < np.linalg.norm((np.linalg.solve(frame.map_from_odom, frame.map_from_camera) - shot.world_from_camera)[:3, 3]) < 0.2
    truth = json.loads(json.dumps(patrol.truth()))
    assert np.allclose(truth["objects"][0]["position"], moved(frame.map_from_odom, patrol.visible()[0].centre), atol=1e-3)
    assert len(told(patrol)) >= 4


def test_each_action_at_the_bench_shows_a_hand_and_ends_still():
    bench = sim.bench(0, rounds=1)
    assert sorted(visit.event for visit in bench.visits[1:]) == ["add", "move", "none", "remove", "replace"]
    assert Counter(kind for _, kind, _ in told(bench)) == {"add": 2, "remove": 2, "move": 1}
    assert set(np.diff([shot.seconds for visit in bench.visits for shot in visit.shots])) == {0.25}
    for visit in bench.visits[1:]:
        assert (bench.view(visit.shots[3]).ids == PERSON).sum() > 1000
        assert not any(shot.people for shot in visit.shots[-12:])
