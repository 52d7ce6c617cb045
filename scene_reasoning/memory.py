"""The front door: frames go in, and objects, changes and answers come out."""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scene_reasoning.change.dependencies import ModelCheck, needed_keyframes
from scene_reasoning.config import Settings, checked
from scene_reasoning.errors import SettingsError, StoreError
from scene_reasoning.process import reuse_memory, trim, wait_briefly
from scene_reasoning.scene.frame import SECOND, Array, Frame
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.places import Places, load_places
from scene_reasoning.scene.records import Answer, Change, Scene, SceneObject, Snapshot, Step
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.scenes import Scenes, changes_in_map
from scene_reasoning.store.snapshots import Snapshots
from scene_reasoning.store.upkeep import MEGABYTE, Upkeep

if TYPE_CHECKING:
    from scene_reasoning.change.processor import SnapshotProcessor
    from scene_reasoning.mapping.clouds import Clouds
    from scene_reasoning.mapping.fuser import Fuser
    from scene_reasoning.perception.models import Models
    from scene_reasoning.query import Answerer

LONGEST_NAME = 60


class SceneMemory:
    """A store, and the three jobs done on it. Each job loads its code and models on first use, so reading needs none of them."""

    def __init__(
        self, store: str | Path, settings: Settings | None = None, create: bool = True, models: "Callable[[Settings], Models] | None" = None
    ) -> None:
        """`models` loads the segmenter and the embedder, in place of the pretrained ones that the settings name."""
        self._load_models = models
        self.settings = settings or Settings()
        self._places: Places = load_places(self.settings.places)
        self._database = Database(store, create)
        self._snapshots, self._findings = Snapshots(self._database), Findings(self._database)
        self._scenes = Scenes(self._snapshots, self._findings)
        self._upkeep = Upkeep(self._database, self.settings, partial(needed_keyframes, self._findings))
        self._drawing = threading.Lock()
        self._drawn = 0
        self._model = ModelCheck(self._findings, self.settings.naming_model)

    def __enter__(self) -> "SceneMemory":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stores the open time step, if there is one, and frees the store and the models."""
        jobs = [job for job in ("_fuser", "_captioner", "_clouds", "_answerer") if job in vars(self)]
        try:
            self._retire_fuser()
        finally:
            self._database.close()
            for job in jobs:
                vars(self).pop(job, None)
            if jobs:
                # Caches of bound methods hold the models and views in cycles.
                gc.collect()
                trim()

    def claim(self, role: Literal["fusion", "captioning", "questions"]) -> None:
        """Takes a job now rather than on first use, so that a second copy or a missing model is an error at once."""
        if role == "questions":
            self._database.claim(role)
            self._model.verify()
        else:
            getattr(self, {"fusion": "_fuser", "captioning": "_captioner"}[role])

    def observe(self, frame: Frame) -> list[Snapshot]:
        """Fuses a frame. Returns the time steps that it closed."""
        return self._fuser.observe(frame)

    def close_step(self) -> Snapshot | None:
        """Closes the time step now. None if no frame came since the last."""
        return self._fuser.close()

    def process(self) -> Iterator[Step]:
        """Finds the objects and changes of every snapshot that is waiting."""
        while (done := self.processed() or 0) < (self.latest() or 0):
            self._captioner.process(self._snapshots.get(done + 1))
            yield self._step(done + 1)
            self._upkeep.hold_budget(done + 1)
            trim()

    def _step(self, number: int) -> Step:
        snapshot = self._snapshots.get(number)
        return Step(snapshot, tuple(changes_in_map(self._findings.changes(number - 1, number), snapshot.map_from_world)))

    def replay(self, bags: Sequence[str | Path], progress: bool = False) -> Iterator[Step]:
        """Fuses and processes bags in time order, skipping what the store already holds."""
        from scene_reasoning.sensors import read_frames

        self._retire_fuser()
        ordered = self.admit(bags)
        # Its own, which `close` does not know of: a step that is cut short is dropped, so that a second run gives the same history.
        fuser = self._new_fuser(self._insist_on_room)
        self.claim("captioning")
        yield from self.process()
        for bag in ordered:
            for frame in read_frames(bag, self.settings, progress):
                fuser.observe(frame)
                yield from self.process()
            fuser.close()
            yield from self.process()

    def admit(self, bags: Sequence[str | Path]) -> list[str | Path]:
        """The bags in time order, once all are known to be readable, and either new to the store or already in it."""
        from scene_reasoning.sensors import read_frames
        from scene_reasoning.store.bags import in_order

        ordered, reach = in_order(bags, self.settings), self.reach()
        for start, bag in ordered:
            if reach is not None and start <= reach and not self._snapshots.began_with(next(read_frames(bag, self.settings))):
                raise StoreError(
                    f"{bag} starts at {start / SECOND:.3f}, which is older than the store's history. Replay it into a new store."
                )
        return [bag for _, bag in ordered]

    def _insist_on_room(self, more: int) -> str:
        """A bag can wait, and a step that is stored without its images would be skipped by the next run."""
        if trouble := self._upkeep.lack_of_space(more):
            raise StoreError(f"{trouble} Then replay the same bags again.")
        return ""

    def latest(self) -> int | None:
        """The last snapshot that has closed."""
        return self._snapshots.latest()

    def reach(self) -> int | None:
        """Its header time."""
        return self._snapshots.get(latest).stamp if (latest := self.latest()) else None

    def processed(self) -> int | None:
        """The last snapshot whose objects and changes are known."""
        return self._findings.processed()

    def scene(self, at: int | None = None) -> Scene | None:
        """All that was known at a snapshot: by default the last one processed, and None if there is none yet."""
        done = self.processed()
        if at is not None and not 0 < at <= (done or 0):
            self._snapshots.get(at)
            raise StoreError(f"Snapshot {at} has not been processed yet. Wait for the captioning node, or run `replay` again.")
        return self._scenes.at(at or done) if done else None

    def objects(self, at: int | None = None) -> list[SceneObject]:
        return list(scene.objects) if (scene := self.scene(at)) else []

    def changes(self, since: int | None = None, at: int | None = None) -> list[Change]:
        """Those that may have happened after `since`, oldest first."""
        return [change for change in scene.changes if since is None or change.latest > since] if (scene := self.scene(at)) else []

    def history(self, at: int | None = None) -> Iterator[Step]:
        """Every processed step up to a snapshot, as `process` gave it: in its own map frame."""
        return map(self._step, range(1, scene.snapshot.id + 1 if (scene := self.scene(at)) else 0))

    def keyframes(self, at: int | None = None) -> list[Keyframe]:
        """Those up to a snapshot whose images are still stored, oldest first, without any that it knew to be misplaced."""
        number = scene.snapshot.id if (scene := self.scene(at)) else 0
        misplaced = set(self._snapshots.withdrawn(0, number))
        return [key for key in self._snapshots.kept(number) if key.id not in misplaced]

    def images(self, keyframe: int) -> tuple[bytes, bytes]:
        """A keyframe's colour as JPEG, and its depth as a 16-bit PNG of millimetres."""
        return self._snapshots.images(keyframe)

    def warnings(self) -> tuple[str, ...]:
        """Those of the last snapshot that has closed. A trouble that lasts is in every snapshot."""
        return self._snapshots.get(latest).warnings if (latest := self.latest()) else ()

    def ask(self, question: str, at: int | None = None, engine: str | None = None) -> Answer:
        engine = engine and checked({"engine": engine}).engine
        self._model.verify()
        return self._answerer.ask(question, self.scene(at), engine)

    def cloud(self, at: int | None = None) -> tuple[Array, Array]:
        """The points of all that was seen up to a snapshot, in its map frame, and their colours."""
        with self._drawing:
            snapshot = scene.snapshot if (scene := self.scene(at)) else None
            last, self._drawn = self._drawn, snapshot.id if snapshot else 0
            if self._snapshots.withdrawn(last, self._drawn):
                vars(self).pop("_clouds", None)
            return self._clouds.at(snapshot)

    def pictures(self, change: int) -> tuple[Array, Array]:
        """From before and after a change, in RGB."""
        from scene_reasoning.store.images import unpack_color

        before, after = self._findings.pictures(change)
        return unpack_color(before), unpack_color(after)

    def relabel(self, identity: int, name: str) -> SceneObject:
        """Gives an object a name for good. Captions and answers use it from now on."""
        name = " ".join(name.lower().split())
        if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
            raise SettingsError(f"A name has 1 to {LONGEST_NAME} printable characters.")
        if not (scene := self.scene()) or all(thing.id != identity for thing in (*scene.objects, *scene.gone)):
            raise StoreError(f"There is no object {identity}. `objects` lists the ids.")
        self._findings.rename(identity, name, scene.snapshot.id)
        scene = self._scenes.at(scene.snapshot.id)
        return next(thing for thing in (*scene.objects, *scene.gone) if thing.id == identity)

    def megabytes(self) -> float:
        """The size of the store, as `budget` counts it."""
        return self._database.size() / MEGABYTE

    def prune(self) -> str:
        """Deletes images down to the `budget`, or without one the outdated ones. Returns why the budget cannot be met, or nothing."""
        shortfall = self._upkeep.prune(self.processed() or 0)
        self._database.shrink()
        return shortfall

    @cached_property
    def _fuser(self) -> "Fuser":
        return self._new_fuser(self._upkeep.lack_of_space)

    def _retire_fuser(self) -> None:
        if "_fuser" in vars(self):
            self.close_step()
            del self._fuser

    def _new_fuser(self, lack_of_space: Callable[[int], str]) -> "Fuser":
        from scene_reasoning.mapping.fuser import Fuser

        self._database.claim("fusion")
        return Fuser(self._snapshots, self.settings, self._places, lack_of_space)

    @cached_property
    def _captioner(self) -> "SnapshotProcessor":
        self._database.claim("captioning")
        self._model.verify()
        wait_briefly()
        from scene_reasoning.change.processor import SnapshotProcessor
        from scene_reasoning.perception.backends.loading import load_models

        models = (self._load_models or load_models)(self.settings)
        captioner = SnapshotProcessor(self._snapshots, self._findings, self.settings, self._places, models)
        self._model.adopt()
        reuse_memory()
        trim()
        return captioner

    @cached_property
    def _clouds(self) -> "Clouds":
        from scene_reasoning.mapping.clouds import Clouds

        return Clouds(self._snapshots, self._findings, self.settings)

    @cached_property
    def _answerer(self) -> "Answerer":
        from scene_reasoning.query import Answerer

        return Answerer(self.settings)
