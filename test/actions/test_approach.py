"""Approach poses: on made-up point clouds, and on simulated patrols, where the simulator judges them."""

import math
from collections import Counter

import numpy as np
import pytest
from stage import opened, visit
from study import box

from scene_reasoning import sim
from scene_reasoning.actions.approach import NavigationMap, Surroundings, approach
from scene_reasoning.config import Settings
from scene_reasoning.scene.transforms import inverse, transform, turn
from scene_reasoning.sim.oracle import Oracle
from scene_reasoning.sim.render import look_at
from scene_reasoning.sim.sight import Seen, Sight

TABLE, MUG = box(1, "table", "brown", 0, 0, 0, (1.2, 0.8, 0.75)), box(2, "mug", "red", 0, -0.2, 0.75, (0.1, 0.1, 0.1))
CAMERA = (0.0, -2.0, 1.2)


def block(x, y, z):
    """Points that fill ranges."""
    return np.stack(np.meshgrid(*(np.arange(low, high + 1e-6, 0.025) for low, high in (x, y, z))), axis=-1).reshape(-1, 3)


def plan(*more, floor=0.0, navigation=None, **settings):
    points = np.vstack([block((-3, 3), (-3, 3), (0, 0)), *more])
    around = Surroundings(points, [TABLE, MUG], floor, np.array([CAMERA]), 0.4, 0.4)
    return approach(MUG, np.array([MUG.position]), around, Settings(**settings), navigation)


def test_it_stands_clear_within_reach_and_faces_the_object():
    for radius in (0.2, 0.5):
        (x, y, z), yaw = vars(plan(robot_radius=radius)).values()
        assert -0.2 - 1.05 < y < -0.4 - radius
        assert (z, yaw) == (0, pytest.approx(math.atan2(-0.2 - y, -x)))


def test_it_goes_round_a_screen_that_hides_the_object():
    assert plan(block((-1.5, 1.5), (-0.5, -0.45), (0, 1.6))).position[1] > -0.1


def test_it_keeps_off_a_planners_obstacles_and_unknown_cells():
    origin = turn(np.pi / 2)
    origin[:2, 3] = 3, -3
    for value in (100, -1):
        cells = np.zeros((60, 60), np.int8)
        cells[:, :26] = value  # All below y = -0.4
        assert plan(navigation=NavigationMap(cells, 0.1, origin)).position[1] > (-0.1 if value > 0 else -0.4)
    assert plan(navigation=NavigationMap(cells * 0 + 100, 0.1, origin)) is None


def test_with_no_floor_it_is_where_the_robot_stood_and_a_fixed_camera_is_no_robot():
    assert plan(floor=None).position == (0, -2, 0)
    assert plan(floor=None, fixed=True) is None


def collides(place, instances, radius, height=1.5):
    """With the box of any part of the home that reaches between the floor and the robot's top."""
    for instance in instances:
        mesh, world_from_model = instance[:2]
        heights = transform(world_from_model, np.array(mesh.bounds, float))[:, 2]
        low, high = np.array(mesh.bounds)[:, :2]
        local = transform(inverse(world_from_model), place)[:2]
        if heights.max() > 0.01 and heights.min() < height and np.linalg.norm(local - local.clip(low, high)) < radius:
            return True
    return False


def judged(scenario, memory):
    """Counts over all objects listed at the end. Each is judged against its room as it was at the robot's last visit."""
    counts, shots = Counter(), [one.shots[-1] for one in scenario.visits]
    world_from_map = inverse(shots[-1].map_from_world)
    for found in memory.find("anything", most=1000):
        centre, counts["objects"] = transform(world_from_map, np.array(found.object.position)), counts["objects"] + 1
        if not found.approach:
            continue
        things = next(shot for shot in reversed(shots) if (np.sign(shot.world_from_camera[:2, 3]) == np.sign(centre[:2])).all()).things
        thing = min(things, key=lambda one: math.dist(one.centre, centre) + 0.5 * (one.model.label != found.object.label))
        place, yaw = transform(world_from_map, np.array(found.approach.position)), found.approach.yaw
        ahead, eye = world_from_map[:3, :3] @ (math.cos(yaw), math.sin(yaw), 0), place * (1, 1, 0) + (0, 0, 1.35)
        free = not collides(place, [*(one.instance for one in things), *scenario.home.structure], Settings().robot_radius)
        for name, slope in (("tilting", (centre[2] - eye[2]) / math.dist(centre[:2], eye[:2])), ("rigid", -math.tan(math.radians(25)))):
            seen = Sight(things, scenario.home.structure, look_at(eye, eye + ahead + (0, 0, slope)), scenario.lens).of(thing)
            counts[f"free and shown, {name}"] += free and seen >= Seen.GLIMPSED
            counts[f"free and shown clearly, {name}"] += free and seen == Seen.CLEARLY
        counts["free"] += free
        counts["within reach"] += math.dist(place[:2], centre[:2]) - max(found.object.size[:2]) / 2 <= Settings().reach
    return counts


@pytest.mark.slow
def test_poses_on_patrols_are_free_and_show_their_objects(tmp_path):
    counts = Counter()
    for seed in range(201, 206):
        scenario = sim.patrol(seed, laps=2)
        with opened(tmp_path / str(seed), Oracle(scenario).models) as memory:
            for number in range(len(scenario.visits)):
                visit(memory, *scenario.frames(number))
            counts += judged(scenario, memory)
    print(dict(counts))
    assert counts["free and shown clearly, tilting"] >= 0.95 * counts["objects"]
