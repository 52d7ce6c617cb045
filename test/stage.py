"""A small room to stage visits in: a table at one wall, a cabinet at the next, and a camera for each."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from scene_reasoning.config import Settings
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sim.home import Home, Room
from scene_reasoning.sim.layout import close_view, set_against
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.objects import ON_FLOORS, ON_TABLES
from scene_reasoning.sim.oracle import Oracle
from scene_reasoning.sim.render import Lens
from scene_reasoning.sim.scenario import START, Scenario, Shot, Visit

SMALL = Lens(320, 240, 262.5)
"""A quarter of the pixels, which render and fuse sooner."""


def at(seconds):
    return START + round(seconds * SECOND)


class Stage:
    def __init__(self, lens=None):
        self.lens = lens or Lens()
        self.room = Room(0, 0, 4, 4)
        self.home = Home([self.room], np.random.default_rng(0))
        self.table = self.home.put(set_against(self.home, self.room.along(0, 0.8), "table", {"table": "brown"})[0])
        self.cabinet = self.home.put(set_against(self.home, self.room.along(1, -0.8), "cabinet", {"cabinet": "white"})[0])
        self._views = {support: close_view(support, self.home.rng) for support in (self.table, self.cabinet)}

    def spot(self, x, y, on=None):
        on = on or self.table
        return on.world_from_model @ pose((x, y, on.model.size[2]))

    def put(self, color, label, x, y, on=None):
        model = (ON_TABLES | ON_FLOORS)[label].make(label, self.home.rng, color)
        return self.home.put(self.home.new(model, self.spot(x, y, on)))

    def move(self, thing, x, y, on=None):
        return self.home.put(replace(thing, world_from_model=self.spot(x, y, on)))

    def take(self, thing):
        self.home.take(thing)

    def view(self, of=None):
        return self._views[of or self.table]

    def turned(self, degrees):
        """The table's view, turned on the spot."""
        here = pose(self.view()[:3, 3])
        return here @ pose((0, 0, 0), np.radians(degrees)) @ np.linalg.inv(here) @ self.view()

    def frame(self, seconds, of=None, people=(), camera="camera", pose=None, **scenario):
        """With true poses, and with light and noise of its own."""
        shot = Shot(seconds, self.view(of) if pose is None else pose, self.home.things, tuple(people), camera)
        return next(Scenario("stage", round(seconds * 100), self.home, [Visit([shot])], **{"lens": self.lens} | scenario).frames(0))


class Filmed(Stage):
    """A stage whose frames the simulator's oracle knows, so that captioning needs no network: `opened(folder, stage.models)`."""

    def __init__(self):
        super().__init__(SMALL)
        self._oracle = Oracle()
        self.models = self._oracle.models

    def frame(self, seconds, of=None, people=(), camera="camera", pose=None, **scenario):
        shot = Shot(seconds, self.view(of) if pose is None else pose, self.home.things, tuple(people), camera)
        self._oracle.note(Scenario("stage", 0, self.home, [], lens=self.lens), [shot])
        return super().frame(seconds, of, people, camera, pose, **scenario)


def playing(frame, rng):
    """With a screen on the wall above the table, which shows blotches of random colours."""
    color, (height, width) = frame.color.copy(), frame.depth.shape
    screen = color[: height // 5, width // 10 : width // 3]
    screen[:] = cv2.resize(rng.integers(0, 256, (4, 6, 3), np.uint8), screen.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return replace(frame, color=color)


def opened(folder, models=None, **settings):
    return SceneMemory(folder, Settings(threads=1, **{"period": 0} | settings), models=models)


def fuse(memory, *frames):
    """One time step of these frames."""
    for frame in frames:
        assert memory.observe(frame) == []
    return memory.close_step()


def visit(memory, *frames):
    """The changes that one time step of these frames reveals."""
    fuse(memory, *frames)
    (step,) = memory.process()
    return step.changes


def rows(folder, query):
    with closing(sqlite3.connect(folder / "scene.db")) as connection, connection:
        return connection.execute(query).fetchall()


def contents(folder):
    """Every row of every table."""
    tables = [name for (name,) in rows(folder, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    return {table: rows(folder, f"SELECT * FROM {table}") for table in tables}
