"""Colour words from pixels alone, as the light changes."""

from dataclasses import replace

import numpy as np
import pytest
from stage import Stage

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.color import color_word, palette
from scene_reasoning.perception.scores import Scores
from scene_reasoning.scene.records import COLORS
from scene_reasoning.sim.scenario import Scenario, Shot

PAINTS = ("red", "green", "blue", "yellow", "purple", "white")
NO_OPINION = np.full(len(COLORS), 1 / len(COLORS))


@pytest.fixture(scope="module")
def vases():
    stage = Stage()
    things = [stage.put(color, "vase", -0.5 + 0.2 * index, 0) for index, color in enumerate(PAINTS)]
    ids = Scenario("vases", 0, stage.home, []).view(Shot(0, stage.view(), stage.home.things)).ids[::2, ::2]
    return stage.frame(0), [np.nonzero(ids == thing.id) for thing in things]


@pytest.mark.parametrize("light", [(1, 1, 1), (0.65, 0.65, 0.65), (1.15, 1.15, 1.15), (1, 0.94, 0.86), (0.86, 0.93, 1)])
def test_colours_hold_under_dim_bright_warm_and_cool_light(vases, light):
    frame, pixels = vases
    view = View(replace(frame, color=(frame.color * light).clip(0, 255).astype(np.uint8)), frame.map_from_camera, 6)
    words = [color_word(palette(view, where), NO_OPINION, Scores()) for where in pixels]
    assert words[:-1] == list(PAINTS[:-1])
    assert words[-1] in ("white", "gray")


def test_a_thing_of_many_colours_has_no_colour_word():
    assert color_word(NO_OPINION, NO_OPINION, Scores()) is None


@pytest.mark.parametrize("wood", [(225, 185, 150), (190, 130, 80), (205, 180, 175)])
def test_white_stays_white_on_a_wooden_table_that_fills_the_view(vases, wood):
    frame, _ = vases
    color = np.full_like(frame.color, wood)
    color[200:280, 280:360] = (218, 220, 232)
    view = View(replace(frame, color=color), frame.map_from_camera, 6)
    assert color_word(palette(view, tuple(np.mgrid[105:135, 145:175].reshape(2, -1))), NO_OPINION, Scores()) == "white"
