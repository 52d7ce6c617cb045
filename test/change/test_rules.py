"""The rules of the memory, with the real networks. Each story is played once, and its tests only read the store."""

import math
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from stage import Stage, at, opened, rows, visit

from scene_reasoning.scene.transforms import inverse, project, transform
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.names import accepted_names
from scene_reasoning.sim.people import PERSON, person, random_looks
from scene_reasoning.sim.render import Instance, Lens, look_at
from scene_reasoning.store.images import unpack_mask


def find(memory, thing, snapshot=None):
    """The one remembered object at a true thing's place."""
    (found,) = [one for one in memory.objects(snapshot) if math.dist(one.position, thing.centre) < 0.08]
    return found


def assert_at(point, thing):
    assert math.dist(point, thing.centre) < 0.08


def around(frame, thing, pixels):
    (row,), (column,), _ = project(transform(inverse(frame.map_from_camera), thing.centre[None]), frame.intrinsics, frame.depth.shape)
    return np.s_[max(0, row - pixels) : row + pixels, max(0, column - pixels) : column + pixels]


@pytest.fixture(scope="module")
def travels(tmp_path_factory):
    """A teapot moves, leaves, returns, and turns up on the cabinet before its old place is seen again."""
    folder, stage, told = tmp_path_factory.mktemp("travels"), Stage(), {}
    (places := folder / "places.yaml").write_text("zones:\n  kitchen: {x: [0, 2], y: [0, 2]}\n  bay 3: {x: [-2, 0], y: [-2, 0]}\n")
    stage.put("gray", "laptop", 0, 0.2)
    spots = [stage.put("blue", "teapot", -0.4, -0.15)]
    with opened(folder, places=str(places)) as memory:
        told["first"] = visit(memory, stage.frame(0))
        identity, first = find(memory, spots[0]).id, memory.objects()
        spots.append(stage.move(spots[0], 0.4, -0.15))
        told["elsewhere"] = visit(memory, stage.frame(60, stage.cabinet))
        told["moved"] = visit(memory, stage.frame(120))
        stage.take(spots[1])
        told["left"] = visit(memory, stage.frame(180))
        stage.home.put(spots[0])
        told["back"] = visit(memory, stage.frame(240))
        spots.append(stage.move(spots[0], 0, 0, stage.cabinet))
        told["turned up"] = visit(memory, stage.frame(300, stage.cabinet))
        memory.relabel(find(memory, spots[2]).id, "Heirloom")
        told["explained"] = visit(memory, stage.frame(360))
        stage.take(spots[2])
        spots.append(stage.move(spots[2], 0.33, 0, stage.cabinet))
        told["renamed"] = visit(memory, stage.frame(420, stage.cabinet))
        yield SimpleNamespace(memory=memory, folder=folder, told=told, spots=spots, id=identity, first=first)


def test_what_is_seen_for_the_first_time_is_remembered_without_a_caption(travels):
    assert travels.told["first"] == travels.told["elsewhere"] == ()
    teapot = find(travels.memory, travels.spots[0], 1)
    assert (teapot.label, teapot.color, teapot.zone) == ("teapot", "blue", "kitchen")


def test_not_seen_is_not_gone(travels):
    teapot = find(travels.memory, travels.spots[0], 2)
    assert (teapot.id, teapot.state, teapot.last_seen) == (travels.id, "present", at(0))


def test_a_place_is_compared_with_the_last_time_that_it_was_seen(travels):
    (move,) = travels.told["moved"]
    assert (move.type, move.object, move.earliest, move.latest) == ("move", travels.id, at(0), at(120))
    assert_at(move.source, travels.spots[0])
    assert_at(move.target, travels.spots[1])
    assert 0.5 < move.confidence <= 1


def test_a_thing_that_returns_is_back_under_its_old_id(travels):
    (gone,), (back,) = travels.told["left"], travels.told["back"]
    assert (gone.type, gone.object, gone.target, gone.earliest, gone.latest) == ("remove", travels.id, None, at(120), at(180))
    assert (back.type, back.object, back.source, back.earliest, back.latest) == ("add", travels.id, None, at(180), at(240))
    assert re.fullmatch(r"The blue teapot was removed from the (table|desk) in the kitchen\.", gone.caption)
    assert re.fullmatch(r"The blue teapot is back, on the (table|desk) in the kitchen\.", back.caption)
    assert [thing.id for thing in travels.memory.scene(4).gone] == [travels.id]


def test_a_move_supersedes_the_add_that_it_explains(travels):
    (add,), (move,) = travels.told["turned up"], travels.told["explained"]
    assert add.type == "add" and add.object != travels.id and add.caption.endswith(" at bay 3.")
    assert (move.type, move.object, move.supersedes, move.earliest, move.latest) == ("move", travels.id, add.id, at(240), at(300))
    assert (find(travels.memory, travels.spots[2], 6).id, find(travels.memory, travels.spots[2], 7).id) == (add.object, travels.id)


def test_a_given_name_lasts_through_a_merge_and_a_move(travels):
    (move,) = travels.told["renamed"]
    assert (move.type, move.object, move.label) == ("move", travels.id, "heirloom")
    assert move.caption.startswith("The blue heirloom was moved")
    assert find(travels.memory, travels.spots[3]).label == "heirloom"


def test_later_steps_leave_an_earlier_snapshot_as_it_was(travels):
    with opened(travels.folder) as reader:
        assert reader.objects(1) == travels.first
        assert [change.type for change in reader.changes(at=4)] == ["move", "remove"]
        assert [change.snapshot for change in reader.changes(since=at(240))] == [6, 7, 8]


def blue(colors):
    return colors[..., 2].astype(int) > colors[..., 0].astype(int) + 60


def test_pictures_show_the_place_with_the_thing_and_without_it(travels):
    for name, present in (("left", [True, False]), ("back", [False, True])):
        pictures = travels.memory.pictures(travels.told[name][0].id)
        assert [picture.shape for picture in pictures] == [(240, 320, 3)] * 2
        assert [blue(picture[100:140, 140:180]).mean() > 0.3 for picture in pictures] == present


def test_the_cloud_shows_a_thing_only_while_it_is_there(travels):
    counts = {}
    for snapshot in (3, 4, 2):
        points, colors = travels.memory.cloud(snapshot)
        near = np.linalg.norm(points - travels.spots[1].centre, axis=1) < 0.15
        counts[snapshot] = int((near & blue(colors) & (points[:, 2] > 0.78)).sum())
    assert counts[3] > 40 and counts[4] < 0.1 * counts[3] and counts[2] == 0


@pytest.fixture(scope="module")
def disguises(tmp_path_factory):
    """Much happens to the images and nothing to the things, until the last steps."""
    folder, stage, told = tmp_path_factory.mktemp("disguises"), Stage(), {}
    (places := folder / "places.yaml").write_text("mute: [toys]")
    laptop, pot = stage.put("gray", "laptop", 0, 0.2), stage.put("blue", "teapot", -0.42, -0.15)
    with opened(folder, places=str(places)) as memory:
        visit(memory, stage.frame(0))
        frame = stage.frame(60)
        told["light"] = visit(memory, replace(frame, color=(frame.color * (0.66, 0.6, 0.52)).astype(np.uint8)))
        frame = stage.frame(120)
        screen = around(frame, replace(laptop, world_from_model=laptop.world_from_model @ pose((0, 0.12, 0.02))), 22)
        frame.color[screen] = (220, 30, 40)
        told["screen"] = visit(memory, frame)
        frame = stage.frame(180)
        frame.depth[around(frame, pot, 70)] = 0
        told["no depth"] = visit(memory, frame)
        frame = stage.frame(240)
        told["dark"] = visit(memory, replace(frame, color=frame.color * 0))
        told["lit again"] = visit(memory, stage.frame(300))
        frame = stage.frame(310)
        told["glare"] = visit(memory, replace(frame, color=np.minimum(frame.color * 2.5, 255).astype(np.uint8)))
        told["glare"] += visit(memory, stage.frame(320))
        frame = stage.frame(330)
        told["no colour"] = visit(memory, replace(frame, color=np.dstack([frame.color.mean(axis=2).astype(np.uint8)] * 3)))
        told["no colour"] += visit(memory, stage.frame(340))
        told["lost"] = visit(memory, replace(stage.frame(360, stage.cabinet), map_from_camera=stage.view() @ pose((0, 0, -0.6))))
        walker = person(random_looks(np.random.default_rng(1)), 0.5)
        stage.take(pot)
        place = pose((*stage.spot(-0.33, -0.55)[:2, 3], 0), 0.3)
        frame = stage.frame(420, people=[Instance(walker, place, PERSON)])
        told["person"] = visit(memory, frame)
        figure = (frame.depth > 0) & (stage.frame(420).depth - frame.depth > 0.1)
        hidden = find(memory, pot)
        bear = stage.put("pink", "teddy bear", 0.42, -0.15)
        told["clear"] = visit(memory, stage.frame(480, camera="wide", lens=Lens(848, 480, 560)))
        yield SimpleNamespace(memory=memory, told=told, hidden=hidden, bear=bear, figure=figure, folder=folder)


@pytest.mark.parametrize("disguise", ["light", "screen", "no depth", "dark", "lit again", "glare", "no colour", "lost", "person"])
def test_no_change_is_claimed(disguises, disguise):
    assert [change.caption for change in disguises.told[disguise]] == []


def test_the_whole_of_a_person_is_left_out(disguises):
    masks = [unpack_mask(mask, disguises.figure.shape) for (mask,) in rows(disguises.folder, "SELECT mask FROM passers")]
    assert np.logical_or.reduce(masks)[disguises.figure].mean() > 0.99


def test_a_hidden_thing_is_unconfirmed_until_its_place_is_seen_empty(disguises):
    assert disguises.hidden.state == "unconfirmed"
    assert [(change.type, change.object) for change in disguises.told["clear"]] == [("remove", disguises.hidden.id)]


def test_a_muted_thing_is_remembered_without_a_caption(disguises):
    bear = find(disguises.memory, disguises.bear)
    assert bear.label in accepted_names("teddy bear") and bear.first_seen == at(480)
    assert all(change.object != bear.id for change in disguises.memory.changes())


@pytest.fixture(scope="module")
def swaps(tmp_path_factory):
    """Of two identical teapots one moves. A vase gives way to a bear, and a red box to a blue one of the same size."""
    stage = Stage()
    stays = stage.put("green", "teapot", -0.45, -0.2)
    goes = stage.home.put(stage.home.new(stays.model, stage.spot(-0.05, -0.22)))
    vase, carton = stage.put("yellow", "vase", 0.45, 0.2), stage.put("red", "cereal box", -0.2, 0.2)
    frames = [stage.frame(0)]
    went = stage.move(goes, 0.32, -0.22)
    stage.take(vase)
    stage.take(carton)
    stage.put("pink", "teddy bear", 0.45, 0.2)
    stage.put("blue", "cereal box", -0.2, 0.2)
    frames.append(stage.frame(60))
    with opened(tmp_path_factory.mktemp("swaps")) as memory:
        changes = [visit(memory, frame) for frame in frames][1]
        yield SimpleNamespace(memory=memory, changes=changes, stays=stays, goes=goes, went=went, vase=vase, carton=carton)


def test_identical_things_invent_no_swap(swaps):
    (move,) = [change for change in swaps.changes if change.type != "replace"]
    assert (move.type, move.object) == ("move", find(swaps.memory, swaps.goes, 1).id)
    assert_at(move.target, swaps.went)
    assert find(swaps.memory, swaps.stays, 1).id == find(swaps.memory, swaps.stays, 2).id != move.object


def test_one_thing_in_the_place_of_another_replaces_it(swaps):
    (change,) = [change for change in swaps.changes if change.old_object == find(swaps.memory, swaps.vase, 1).id]
    assert re.fullmatch(r"The yellow vase on the (table|desk) was replaced by a pink [\w ]+\.", change.caption)
    assert change.type == "replace" and change.label in accepted_names("teddy bear") and change.object != change.old_object


def test_a_swap_of_the_same_size_shows_in_colour(swaps):
    (change,) = [change for change in swaps.changes if change.old_object == find(swaps.memory, swaps.carton, 1).id]
    assert (change.type, change.old_color, change.color) == ("replace", "red", "blue")


def test_what_lies_far_behind_a_wall_is_elsewhere_and_not_hidden(tmp_path):
    stage = Stage()
    teapot = stage.put("blue", "teapot", 0, 0)
    with opened(tmp_path) as memory:
        visit(memory, stage.frame(0))
        # From outside, the camera faces the teapot and sees only the outer side of the room's far wall.
        assert visit(memory, stage.frame(60, pose=look_at(np.array([0.8, -2.7, 1.0]), teapot.centre))) == ()
        assert (find(memory, teapot).state, find(memory, teapot).last_seen) == ("present", at(0))
