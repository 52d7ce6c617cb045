"""What the rows work on. Each bag and store is made when a row first needs it."""

import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import yaml

from scene_reasoning.bench.programs import Program, Run
from scene_reasoning.bench.rooms import Room
from scene_reasoning.bench.stores import grow
from scene_reasoning.config import Settings, as_parameters
from scene_reasoning.memory import SceneMemory
from scene_reasoning.scene.frame import Frame
from scene_reasoning.sensors import read_frames
from scene_reasoning.sim import write_bag

MOST_OBJECTS, MOST_SNAPSHOTS = 1000, 1000
_QUESTIONS = (
    "Is there a {a}?",
    "Where is the {a}?",
    "How many things are on the {b}?",
    "What colour is the {a}?",
    "What is next to the {a}?",
    "Is the {a} bigger than the {b}?",
    "How far is the {a} from the {b}?",
    "What happened to the {b}?",
    "How many red things are there?",
    "What changed?",
)


def step(memory: SceneMemory, frames: Sequence[Frame]) -> None:
    """Fuses and processes the frames, as one time step if the period is 0."""
    for frame in frames:
        memory.observe(frame)
    memory.close_step()
    list(memory.process())


class Input:
    """Visits to one place, as bags."""

    def __init__(self, name: str, settings: Settings, folder: Path, bags: Sequence[Path] = ()) -> None:
        self.name, self.settings, self._folder = name, settings, folder
        self._given = bags

    @cached_property
    def bags(self) -> Sequence[Path]:
        """A first visit, and perhaps a second with nothing changed."""
        return self._given

    @cached_property
    def visits(self) -> Sequence[Path]:
        """A first visit, and others after things have changed."""
        return self._given

    @cached_property
    def inventory(self) -> tuple[Path, Run]:
        """The store of the first visit, and the `replay` that made it."""
        store = self.fresh()
        return store, self.command("replay", self.bags[0], "--period", "0", "--store", store)

    def frames(self, most: int) -> list[Frame]:
        """In a row, from a moving camera."""
        return list(islice(read_frames(self.bags[0], self.settings), most))

    def fresh(self) -> Path:
        """A path that is not taken, and that goes when the benchmark ends."""
        return Path(tempfile.mkdtemp(dir=self._folder), self.name)

    def copy(self, store: Path) -> Path:
        return Path(shutil.copytree(store, self.fresh()))

    def memory(self, store: Path, **changed: object) -> SceneMemory:
        return SceneMemory(store, self.settings.model_copy(update=changed))

    def command(self, *arguments: str | Path, program: Program | None = None) -> Run:
        """Runs `scene-reasoning` in a process of its own."""
        arguments += ("--params-file", self._parameters) if "--store" in arguments else ()
        return (program or Program()).run(*arguments)

    @cached_property
    def _parameters(self) -> Path:
        (file := self.fresh()).write_text(yaml.safe_dump(as_parameters(self.settings)), encoding="utf-8")
        return file


class Simulated(Input):
    """Small is two views of one table. Large is a tour of a room, and a store of ten such rooms with a long history."""

    def __init__(self, size: str, seed: int, settings: Settings, folder: Path) -> None:
        # What the user's own cameras and rooms need would hide or misplace the simulated ones.
        usual = {
            name: Settings.model_fields[name].default for name in ("camera", "cameras", "topics", "fixed", "map_frame", "places", "budget")
        }
        super().__init__(size, settings.model_copy(update=usual), folder)
        self.large = size == "large"
        self.room, self.other_room = Room(seed, whole=self.large), Room(seed + 1, whole=self.large)

    @cached_property
    def bags(self) -> Sequence[Path]:
        return [write_bag(self.fresh(), self.room.tour(number, stray=0.1 * number)) for number in range(2)]

    @cached_property
    def visits(self) -> Sequence[Path]:
        return [write_bag(self.fresh(), frames) for frames in self.room.visits(2 if self.large else 5)]

    def frames(self, most: int) -> list[Frame]:
        return self.room.sweep(most)

    @cached_property
    def store(self) -> Path:
        """Leave it as it is."""
        store = self.copy(self.inventory[0])
        if self.large:
            grow(store, 10, MOST_OBJECTS, MOST_SNAPSHOTS)
        return store

    @cached_property
    def questions(self) -> list[str]:
        """Ten kinds, each about five pairs of the things that were found."""
        with self.memory(self.inventory[0]) as memory:
            labels = [thing.label for thing in memory.objects()] or ["mug"]
        pairs = [(labels[-1 - turn % len(labels)], labels[turn % 2 % len(labels)]) for turn in range(5)]
        return [question.format(a=a, b=b) for a, b in pairs for question in _QUESTIONS]
