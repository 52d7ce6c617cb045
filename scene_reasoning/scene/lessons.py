"""What users teach about objects, and how a taught kind is recognised in others: by the nearest taught example."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from scene_reasoning.scene.records import Change, SceneObject
from scene_reasoning.scene.vocabulary import load_vocabulary

LEAST_SIMILARITY = 0.88
"""The cosine between two objects' embeddings above which they are taken for one kind. docs/recipes.md has its precision."""
MOST_SIZE_RATIO = 1.5


class Lesson(NamedTuple):
    object: int
    field: Literal["name", "label"]
    word: str
    is_kind: bool
    """Whether the word is also true of objects that look the same, as "defibrillator" is and "Anna's mug" is not."""


def successors(changes: Sequence[Change]) -> dict[int, int]:
    """The ids of objects that a later move showed to be other objects, each with that other's id."""
    merges = {change.supersedes: change.object for change in changes if change.supersedes}
    return {change.object: merges[change.id] for change in changes if merges.get(change.id, change.object) != change.object}


def taught(things: Sequence[SceneObject], lessons: Sequence[Lesson], changes: Sequence[Change] = ()) -> list[SceneObject]:
    """The objects with the names and kinds that they were taught, or that they share with a taught object. Lessons come oldest first."""
    if not lessons:
        return list(things)
    found, heirs = {thing.id: thing for thing in things}, successors(changes)
    for field in ("label", "name"):
        own = {heirs.get(lesson.object, lesson.object): lesson for lesson in lessons if lesson.field == field}
        examples = [found[identity] for identity, lesson in own.items() if lesson.is_kind and identity in found]
        for thing, example, similarity in _lookalikes([thing for thing in found.values() if thing.id not in own], examples):
            word = own[example.id].word
            if field == "name":
                found[thing.id] = replace(thing, name=word)
            elif thing.alternatives != ((thing.label, 1.0),) and not load_vocabulary().is_a(thing.label, word):
                others = ((label, chance * (1 - similarity)) for label, chance in thing.alternatives if label != word)
                found[thing.id] = replace(thing, label=word, confidence=similarity, alternatives=((word, similarity), *others))
        if field == "name":
            found |= {identity: replace(found[identity], name=lesson.word) for identity, lesson in own.items() if identity in found}
    return list(found.values())


def _lookalikes(things: Sequence[SceneObject], examples: Sequence[SceneObject]) -> list[tuple[SceneObject, SceneObject, float]]:
    """Each thing that looks like an example of about its size, with the most similar one and the cosine of their embeddings."""
    things, examples = ([one for one in group if np.size(one.embedding) > 1] for group in (things, examples))  # type: ignore[arg-type]
    if not things or not examples:
        return []
    similarities = np.array([thing.embedding for thing in things]) @ np.array([example.embedding for example in examples]).T
    lengths = [np.log([max(*one.size, 1e-3) for one in group]) for group in (things, examples)]
    similarities[np.abs(lengths[0][:, None] - lengths[1]) > np.log(MOST_SIZE_RATIO)] = 0
    best = zip(things, similarities.argmax(axis=1).tolist(), similarities.max(axis=1).tolist(), strict=True)
    return [(thing, examples[index], min(similarity, 0.99)) for thing, index, similarity in best if similarity >= LEAST_SIMILARITY]
