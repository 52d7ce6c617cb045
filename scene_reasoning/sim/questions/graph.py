"""A true scene as the question engine sees it, through the executor's own selector and relations."""

from dataclasses import replace
from functools import cache

import numpy as np

from scene_reasoning.query.executor import Executor
from scene_reasoning.query.grounding import conditions
from scene_reasoning.query.grounding.graph import Index, clearances
from scene_reasoning.query.grounding.selection import Selector
from scene_reasoning.query.program import Declined, Program, Things
from scene_reasoning.query.times import ALWAYS
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.records import Scene, SceneObject
from scene_reasoning.scene.vocabulary import load_vocabulary

CLEAR = 0.36
"""An object that fits a description better than this must fit it clearly, or the question is ambiguous."""


class IllPosed(Exception):
    """The draw gave no question with one clear answer, or one with a clause that changes nothing."""


def is_structure(thing: SceneObject) -> bool:
    """Floors and walls are left out of questions, since all things relate to them alike."""
    return (noun := load_vocabulary().get(thing.label)) is not None and noun.role == "structure"


class Graph:
    """A true scene with cached relation tables. Objects are referred to by their index in `objects`."""

    def __init__(self, scene: Scene) -> None:
        vocabulary = load_vocabulary()
        self.objects = [thing for thing in scene.objects if not is_structure(thing)]
        self._scene, self._executor = replace(scene, objects=self.objects), Executor(vocabulary)
        self._index = Index(self._scene, vocabulary, None)
        self._selector = Selector(self._index, self._index.now, ALWAYS)
        self._places = {thing.id: place for place, thing in enumerate(self.objects)}
        self._clearances = clearances(self.objects, self.objects) + np.diag(np.full(len(self.objects), np.inf))
        self.degrees, self.members = cache(self._degrees), cache(self._members)

    def _degrees(self, kind: str) -> Array:
        """How well a relation holds, from 0 to 1, between the object of each row and that of each column."""
        table = np.zeros(self._clearances.shape)
        rows, columns = np.nonzero(self._clearances < conditions.REACH.get(kind, np.inf))
        pairs = ((self.objects[row], self.objects[column]) for row, column in zip(rows.tolist(), columns.tolist(), strict=True))
        table[rows, columns] = [conditions.relation(kind, *pair, self._index, self._index.now) for pair in pairs]
        return table

    def _members(self, things: Things) -> list[int]:
        try:
            found = self._selector.matches(things)
        except Declined:
            raise IllPosed from None
        if any(CLEAR < score < 0.8 for _, score in found):
            raise IllPosed
        return sorted(self._places[thing.id] for thing, score in found if score > CLEAR)

    def answer(self, program: Program) -> str:
        if (answer := self._executor.run(program, self._scene).answer) is None:
            raise IllPosed
        return answer
