"""The front door: frames go in, and objects, changes and answers come out."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scene_reasoning.change.dependencies import ModelCheck, needed_keyframes
from scene_reasoning.config import ROLES, Settings, checked
from scene_reasoning.errors import StoreError
from scene_reasoning.process import reuse_memory, trim, wait_briefly
from scene_reasoning.scene.frame import Array, Frame
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.level import answer_in_map, levelled
from scene_reasoning.scene.places import PlacesFile
from scene_reasoning.scene.records import Alert, Answer, Change, Found, Scene, SceneObject, Snapshot, Step, Summary, Watch
from scene_reasoning.store.codecs import skipping_damage
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.lessons import LessonTable
from scene_reasoning.store.scenes import Scenes
from scene_reasoning.store.snapshots import Snapshots
from scene_reasoning.store.upkeep import MEGABYTE, Upkeep
from scene_reasoning.store.watches import WatchTables

if TYPE_CHECKING:
    from scene_reasoning.actions.approach import NavigationMap
    from scene_reasoning.actions.dispatch import Actions
    from scene_reasoning.change.processor import SnapshotProcessor
    from scene_reasoning.mapping.clouds import Clouds
    from scene_reasoning.mapping.fuser import Fuser
    from scene_reasoning.perception.models import Models
    from scene_reasoning.query import Answerer
    from scene_reasoning.store.forgetting import Forgotten


class SceneMemory:
    """A store and the three jobs done on it: fusion (`observe`), captioning (`process`) and questions (`ask`).

    Each job loads its code and models on first use, so reading a store needs none of them.
    """

    def __init__(
        self, store: str | Path, settings: Settings | None = None, create: bool = True, models: "Callable[[Settings], Models] | None" = None
    ) -> None:
        """`models` loads the segmenter and the embedder, in place of the pretrained ones that the settings name."""
        self._load_models = models
        self.settings = settings or Settings()
        self._places = PlacesFile(self.settings.places)
        self._database = Database(store, create)
        self._open()

    def _open(self) -> None:
        """Makes the readers, which cache the history, and leaves each job to be loaded on first use."""
        self._snapshots, self._findings = Snapshots(self._database), Findings(self._database)
        self._scenes = Scenes(self._snapshots, self._findings, LessonTable(self._database), self._places.zones)
        self._watches = WatchTables(self._database)
        self._upkeep = Upkeep(self._database, self.settings, partial(needed_keyframes, self._findings))
        self._model = ModelCheck(self._findings, self.settings.naming_model)
        self._fuser: Fuser | None = None
        self._processor: SnapshotProcessor | None = None
        self._answerer: Answerer | None = None
        self._clouds: Clouds | None = None
        self._actions: Actions | None = None

    def __enter__(self) -> "SceneMemory":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stores the open time step, if there is one, and frees the store and the models."""
        loaded = any((self._fuser, self._processor, self._answerer, self._clouds))
        try:
            self._retire_fuser()
        finally:
            self._database.close()
            self._fuser = self._processor = self._answerer = self._clouds = self._actions = None
            if loaded:
                # Caches of bound methods hold the models and views in cycles.
                gc.collect()
                trim()

    def claim(self, role: Literal["fusion", "captioning", "questions", "mcp"]) -> None:
        """Takes a job now rather than on first use, so that a second copy or a missing model is an error at once."""
        if role == "fusion":
            self._fusion()
        elif role == "captioning":
            self._captioning()
        elif role == "mcp":
            # Any number may serve, but none during `forget`, or it would go on telling what it has read.
            self._database.share(role)
        else:
            self._database.claim(role)
            self._model.verify()

    def observe(self, frame: Frame, live: bool = False) -> list[Snapshot]:
        """Fuses a frame. Returns the time steps that it closed. Unless it is `live`, a recording that the store holds is skipped."""
        return self._fusion().observe(frame, live)

    def close_step(self) -> Snapshot | None:
        """Closes the time step now. None if no frame came since the last."""
        return next(reversed(self._fusion().close()), None)

    def process(self) -> Iterator[Step]:
        """Finds the objects and changes of every snapshot that is waiting."""
        while (done := self.processed() or 0) < (self.latest() or 0):
            self._captioning().process(self._snapshots.get(done + 1))
            yield self._scenes.step(done + 1)
            self._upkeep.hold_budget(done + 1)
            trim()

    def replay(self, bags: Sequence[str | Path], progress: bool = False) -> Iterator[Step]:
        """Fuses and processes bags in time order, skipping what the store already holds."""
        from scene_reasoning.sensors import read_frames

        self._retire_fuser()
        ordered = self.admit(bags)
        # `close` does not store this fuser's open step. An interrupted step is dropped, so that a second run gives the same history.
        fuser = self._new_fuser(self._upkeep.require_space)
        self.claim("captioning")
        yield from self.process()
        for bag in ordered:
            for frame in read_frames(bag, self.settings, progress):
                fuser.observe(frame)
                yield from self.process()
            fuser.close(ends_recording=True)
            yield from self.process()
        self._check_watches()

    def admit(self, bags: Sequence[str | Path]) -> list[str | Path]:
        """The bags in time order, once all are known to be readable, and either new to the store or already in it."""
        from scene_reasoning.store.bags import admitted

        return admitted(bags, self._snapshots, self.settings)

    def latest(self) -> int | None:
        """The last snapshot that has closed."""
        return self._snapshots.latest()

    def reach(self) -> int | None:
        """The time of the last snapshot that has closed."""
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
        return map(self._scenes.step, range(1, scene.snapshot.id + 1 if (scene := self.scene(at)) else 0))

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

    def warning_counts(self, since: int | None = None, at: int | None = None) -> list[tuple[str, int]]:
        """The commonest warnings after a time, each with the number of snapshots that have it."""
        return self._snapshots.warning_counts(self._snapshots.closed_by(since or -1), at or self.latest() or 0)

    def ask(self, question: str, at: int | None = None, engine: str | None = None, conversation: str = "") -> Answer:
        """Questions with the same `conversation` may refer to each other. With none, a question stands alone."""
        return self.submit(question, at, engine, conversation).result()

    def submit(self, question: str, at: int | None = None, engine: str | None = None, conversation: str = "") -> Future[Answer]:
        """As `ask`, but it does not wait for the visual model. Every other answer is ready when it returns."""
        engine = engine and checked({"engine": engine}).engine
        self._model.verify()
        scene = self.scene(at)
        if obeyed := self._acting().obey(question, scene and levelled(scene), conversation):
            return self._questions().overhear(replace(answer_in_map(obeyed, scene), conversation=conversation))
        return self._questions().submit(question, scene, engine, conversation)

    def resolve(self, description: str, at: int | None = None, conversation: str = "") -> Answer:
        """The objects that a description such as "the red mug on the desk" means, best first, or why there are none."""
        return self._resolve(description, self.scene(at), conversation)

    def find(self, description: str, at: int | None = None, navigation: "NavigationMap | None" = None, most: int = 20) -> list[Found]:
        """The objects that a description means, best first, each with where to go for it. `navigation` adds a planner's obstacles."""
        return self._acting().find(description, self.scene(at), navigation, most)

    def picture(self, identity: int, at: int | None = None) -> Array:
        """An object's best view, in RGB."""
        return self._acting().picture(identity, self.scene(at))

    def points(self, identity: int, at: int | None = None) -> Array:
        """An object's surface: N x 3, in the map frame."""
        return self._acting().points(identity, self.scene(at))

    def watch(self, rule: str) -> Watch:
        """Sets a watch, such as "Tell me if the laptop leaves the desk". Its sentence repeats the rule as it was understood."""
        return self._acting().watch(rule)

    def watches(self) -> list[Watch]:
        return self._watches.watches()

    def unwatch(self, identity: int) -> Watch:
        self._check_watches()
        return self._watches.remove(identity)

    def alerts(self, since: int | None = None, at: int | None = None, after: int = 0) -> list[Alert]:
        """Those later than a time and than an alert's id, oldest first."""
        self._check_watches()
        return self._watches.alerts(scene.snapshot.id if (scene := self.scene(at)) else 0, since, after)

    def publish_alerts(self, send: Callable[[Alert], None]) -> None:
        """Sends the alerts that were never sent. After a kill, one may be sent again under the same id."""
        self._check_watches()
        for alert in self._watches.unpublished(50):
            send(alert)
            self._watches.mark_published(alert)

    def summary(self, since: int | None = None, at: int | None = None) -> Summary:
        """The net change after a time, or over the whole history."""
        return self._questions().summary(self.scene(at), since)

    def cloud(self, at: int | None = None, keyframes: set[int] | None = None) -> tuple[Array, Array]:
        """The points of all that was seen up to a snapshot, or only in some keyframes, in its map frame, and their colours."""
        from scene_reasoning.mapping.clouds import Clouds

        self._clouds = self._clouds or Clouds(self._snapshots, self._findings, self.settings)
        clouds = self._clouds if keyframes is None else Clouds(self._snapshots, self._findings, self.settings, keyframes)
        return clouds.at(scene.snapshot if (scene := self.scene(at)) else None)

    def pictures(self, change: int) -> tuple[Array, Array]:
        """From before and after a change, in RGB."""
        from scene_reasoning.store.images import unpack_color

        before, after = self._findings.pictures(change)
        with skipping_damage(f"the pictures of change {change}"):
            return unpack_color(before), unpack_color(after)
        raise StoreError(f"The pictures of change {change} are damaged.")

    def relabel(self, identity: int, name: str) -> SceneObject:
        """Corrects an object's kind for good, and that of the objects that look like it."""
        return self.teach(identity, name, relabel=True)[0]

    def teach(self, identity: int, name: str, relabel: bool = False) -> tuple[SceneObject, str]:
        """Gives an object a name beside its label. Returns the object, and a sentence that says what was learnt."""
        return self._acting().teach(identity, name, relabel)

    def megabytes(self) -> float:
        """The size of the store, as `budget` counts it."""
        return self._database.size() / MEGABYTE

    def prune(self) -> str:
        """Deletes images down to the `budget`, or without one the outdated ones. Returns why the budget cannot be met, or nothing."""
        shortfall = self._upkeep.prune(self.processed() or 0)
        self._database.shrink()
        return shortfall

    def forget_after(self, snapshot: int) -> "Forgotten":
        """Takes back every snapshot after this one, with all that it revealed. No node may be running on the store."""
        from scene_reasoning.store.forgetting import forget_after

        with self._erasing():
            return forget_after(self._snapshots, snapshot)

    def forget_zone(self, name: str) -> "Forgotten":
        """Erases a named or ignored zone from the images, with its objects and changes. No node may be running on the store."""
        from scene_reasoning.store.forgetting import find_zone, forget_zone

        with self._erasing():
            return forget_zone(self._snapshots, *find_zone(self._snapshots, self._places.current(), name))

    def unignore(self, name: str) -> None:
        """Makes the store forget that it ignores a zone."""
        from scene_reasoning.store.zones import ZoneTable

        self._retire_fuser()
        with self._database.alone("fusion"):
            ZoneTable(self._database).remove(name)

    def publish_changes(self, send: Callable[[Step], None]) -> Iterator[Step]:
        """`process`, which also sends each step. A step that was stored but not sent before a kill is sent first."""
        done, due = self.processed() or 0, self._findings.unpublished()
        if due and due <= done:
            send(self._scenes.step(due))
        if due != done + 1:
            self._findings.publish_next(done + 1)
        for step in self.process():
            send(step)
            self._findings.publish_next(step.snapshot.id + 1)
            yield step

    @contextmanager
    def _erasing(self) -> Iterator[None]:
        self._retire_fuser()
        with self._database.alone(*ROLES, "mcp"):
            yield
            self._database.shrink()
        self._open()

    def _fusion(self) -> "Fuser":
        self._fuser = self._fuser or self._new_fuser(self._upkeep.lack_of_space)
        return self._fuser

    def _retire_fuser(self) -> None:
        if self._fuser:
            self._fuser.close()
            self._fuser = None

    def _new_fuser(self, lack_of_space: Callable[[int], str]) -> "Fuser":
        from scene_reasoning.mapping.fuser import Fuser

        self._database.claim("fusion")
        return Fuser(self._snapshots, self.settings, self._places.current(), lack_of_space)

    def _captioning(self) -> "SnapshotProcessor":
        if self._processor is None:
            self._database.claim("captioning")
            self._model.verify()
            wait_briefly()
            from scene_reasoning.change.processor import SnapshotProcessor
            from scene_reasoning.perception.backends.loading import load_models

            models = (self._load_models or load_models)(self.settings)
            self._processor = SnapshotProcessor(self._snapshots, self._findings, self.settings, self._places.current(), models)
            self._model.adopt()
            reuse_memory()
            trim()
        return self._processor

    def _questions(self) -> "Answerer":
        from scene_reasoning.query import Answerer

        self._answerer = self._answerer or Answerer(self.settings)
        return self._answerer

    def _resolve(self, description: str, scene: Scene | None, conversation: str) -> Answer:
        self._model.verify()
        return self._questions().resolve(description, scene, conversation)

    def _acting(self) -> "Actions":
        from scene_reasoning.actions.dispatch import Actions

        self._actions = self._actions or Actions(
            self._database, self._snapshots, self._findings, self._scenes, self.settings, self._resolve
        )
        return self._actions

    def _check_watches(self) -> None:
        if self._watches.watches():
            self._acting().watcher.check(self.processed() or 0)
