"""The front of this package: finding, watching and teaching, and the dispatch that tells instructions from questions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from scene_reasoning.actions.rules import read_rule
from scene_reasoning.actions.teaching import Statement, cleaned, is_kind_of, read_statement
from scene_reasoning.actions.watching import Resolve, Watcher, called, present
from scene_reasoning.config import Settings
from scene_reasoning.errors import SettingsError, StoreError, WordingError
from scene_reasoning.query.program import Declined
from scene_reasoning.query.speech import MOST_NAMED, name, sentence
from scene_reasoning.scene.english import listed, with_article
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.lessons import Lesson
from scene_reasoning.scene.level import found_in_map, is_level, levelled
from scene_reasoning.scene.places import load_places
from scene_reasoning.scene.records import Answer, Found, Scene, SceneObject, Status, Watch
from scene_reasoning.scene.relations import place_of, support_of
from scene_reasoning.scene.vocabulary import load_vocabulary
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings
from scene_reasoning.store.lessons import LessonTable
from scene_reasoning.store.scenes import Scenes
from scene_reasoning.store.snapshots import Snapshots
from scene_reasoning.store.watches import WatchTables

if TYPE_CHECKING:
    from scene_reasoning.actions.approach import NavigationMap
    from scene_reasoning.actions.sightings import Sightings


def object_in(scene: Scene | None, identity: int) -> SceneObject:
    """By its id, whether it is present or gone."""
    if not (thing := next((one for one in (*scene.objects, *scene.gone) if one.id == identity), None) if scene else None):
        raise StoreError(f"There is no object {identity}. `objects` lists the ids.")
    return thing


class Actions:
    """Carries out what a user asks to have done. Descriptions go to the question engine through `resolve`."""

    def __init__(
        self, database: Database, snapshots: Snapshots, findings: Findings, scenes: Scenes, settings: Settings, resolve: Resolve
    ) -> None:
        self._snapshots, self._findings, self._scenes, self._settings, self._resolve = snapshots, findings, scenes, settings, resolve
        self._lessons, self._nouns = LessonTable(database), load_vocabulary(settings.vocabulary)
        self.watcher = Watcher(WatchTables(database), scenes.at, resolve, self._nouns)

    @cached_property
    def _sightings(self) -> "Sightings":
        from scene_reasoning.actions.sightings import Sightings

        return Sightings(self._snapshots)

    def _latest(self) -> Scene | None:
        return self._scenes.at(done) if (done := self._findings.processed()) else None

    def obey(self, text: str, scene: Scene | None, conversation: str) -> Answer | None:
        """The reply to a sentence that sets a watch or teaches, or None for any other."""

        def reply(status: Status, words: str, things: Sequence[SceneObject]) -> Answer:
            return Answer(text, status, None, words, tuple(things), float(status == "accepted"), as_of=scene.snapshot.id if scene else None)

        try:
            if rule := read_rule(text, required=False):
                watch, things = self.watcher.add(text, rule, self._latest(), self._zones(), conversation)
                return reply("accepted", watch.sentence, things)
            if statement := read_statement(text, self._nouns):
                return reply("accepted", *self._learn(statement, scene, conversation))
        except Declined as declined:
            return reply(declined.status, declined.sentence, declined.objects)
        except SettingsError as error:
            return reply("not_understood", str(error), ())
        return None

    def find(self, description: str, scene: Scene | None, navigation: "NavigationMap | None", most: int) -> list[Found]:
        answer = self._resolve(description, scene, "")
        if answer.status in ("not_understood", "unsupported"):
            raise WordingError(answer.sentence)
        return [self.locate(thing, scene, navigation) for thing in present(answer)[:most]] if scene else []

    def locate(self, thing: SceneObject, scene: Scene, navigation: "NavigationMap | None" = None) -> Found:
        from scene_reasoning.actions.approach import approach

        if not is_level(scene.snapshot):
            return found_in_map(self.locate(object_in(levelled(scene), thing.id), levelled(scene)), scene.snapshot)
        support = support_of(thing, scene.objects, scene.floor)
        thing = replace(thing, support=support.base.id if support else None)
        if not (sighted := self._sightings.surroundings(scene, thing)):
            return Found(thing, None, None)
        surface, seen_from, around = sighted
        return Found(thing, approach(thing, surface, around, self._settings, navigation), seen_from)

    def picture(self, identity: int, scene: Scene | None) -> Array:
        thing = object_in(scene, identity)
        assert scene
        return self._sightings.picture(scene, thing)

    def points(self, identity: int, scene: Scene | None) -> Array:
        thing = object_in(scene, identity)
        assert scene
        return self._sightings.points(scene, thing)

    def watch(self, text: str) -> Watch:
        try:
            rule = read_rule(text, required=True)
            assert rule
            return self.watcher.add(text, rule, self._latest(), self._zones(), "")[0]
        except Declined as declined:
            raise WordingError(declined.sentence) from None

    def _zones(self) -> list[str]:
        return list(scene.zones if (scene := self._latest()) else load_places(self._settings.places).zones)

    def teach(self, identity: int, word: str, relabel: bool) -> tuple[SceneObject, str]:
        """Names an object, or corrects its label. Returns it, and a sentence that says what was learnt."""
        word, indefinite = cleaned(word)
        thing = object_in(scene := self._latest(), identity)
        assert scene
        before = {one.id: one for one in scene.objects}
        if relabel:
            word = self._scenes.relabel(identity, word).label
            lesson = Lesson(identity, "label", word, is_kind_of(word, thing, self._nouns))
        else:
            lesson = Lesson(identity, "name", word, indefinite or (word.islower() and word in self._nouns))
        self._lessons.add(lesson, scene.snapshot.id)
        scene = self._scenes.at(scene.snapshot.id)
        alike = [one for one in scene.objects if one.id != identity and getattr(one, lesson.field) != getattr(before[one.id], lesson.field)]
        place = place_of(thing, scene.objects, scene.floor) if thing.state != "gone" else None
        taught = object_in(scene, identity)
        said = with_article(word) if lesson.is_kind else word if relabel else called(taught)
        words = sentence(" ".join(filter(None, ["I will remember that the", name(thing), place, "is", said])))
        return taught, words + (f" So {'is 1 object' if len(alike) == 1 else f'are {len(alike)} objects'} like it." if alike else "")

    def _learn(self, statement: Statement, scene: Scene | None, conversation: str) -> tuple[str, list[SceneObject]]:
        thing = self._meant(statement, scene, conversation)
        word = f"{statement.word} {thing.label}" if statement.word.endswith("'s") or statement.word == "my" else statement.word
        # "That is a visitor mug" says nothing new about the kind of a mug.
        relabel = statement.is_kind and is_kind_of(cleaned(word)[0].lower(), thing, self._nouns)
        taught, words = self.teach(thing.id, word if relabel or not statement.is_kind else cleaned(word)[0], relabel)
        return words, [taught]

    def _meant(self, statement: Statement, scene: Scene | None, conversation: str) -> SceneObject:
        """The one object that a statement is about. "That" is the object last talked of, or the only one of the kind that is said."""
        if number := re.fullmatch(r"object (\d{1,18})", statement.subject):
            try:
                return object_in(scene, int(number[1]))
            except StoreError as error:
                raise Declined("not_seen", str(error)) from None
        focus = [] if statement.subject else present(self._resolve("it", scene, conversation))
        if not (description := statement.subject or (statement.hint and f"the {statement.hint}")):
            if len(focus) != 1:
                raise Declined("ambiguous", 'Which object do you mean? Ask about it first, or describe it: "The red mug is Anna\'s mug".')
            return focus[0]
        answer = self._resolve(description, scene, conversation)
        things = present(answer)
        if len(focus) == 1 and (not things or focus[0].id in {thing.id for thing in things}):
            return focus[0]
        if not things:
            raise Declined("not_seen" if answer.status == "answered" else answer.status, answer.sentence)
        if len(things) > 1:
            assert scene
            choices = [f"the {name(one)} {place_of(one, scene.objects, scene.floor) or ''}".strip() for one in things[:MOST_NAMED]]
            raise Declined("ambiguous", f"Which do you mean: {listed(choices, 'or')}? Say it again with that description.", tuple(things))
        return things[0]
