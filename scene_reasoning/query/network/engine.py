"""The `transvqa3d` engine."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.networks.vqa.design import KIND, NOT_SEEN, UNSUPPORTED
from scene_reasoning.networks.vqa.network import load
from scene_reasoning.perception.backends.pretrained import placement
from scene_reasoning.query.network.bodies import Body
from scene_reasoning.query.network.inputs import Stage, object_arrays, stacked, word_arrays
from scene_reasoning.query.network.language import MOST_PIECES, Language
from scene_reasoning.query.network.stored import stored_body
from scene_reasoning.query.network.terms import Term, Terms
from scene_reasoning.query.parse.parser import TOO_LONG
from scene_reasoning.query.program import Declined
from scene_reasoning.scene.records import Answer, Scene, SceneObject

MOST_OBJECTS = 96
"""Its cost grows with the square. In a larger scene it looks at what the question names, and at what is nearest to that."""
_MOST_KEPT = 4096
_ATTENDED = 0.5


class _Known(NamedTuple):
    body: Body
    features: torch.Tensor


def _key(thing: SceneObject) -> tuple[object, ...]:
    """It changes when more of the object has been seen."""
    return thing.id, thing.size, thing.position, None if thing.embedding is None else thing.embedding.tobytes()


class NetworkEngine:
    """Any thread may ask."""

    def __init__(self, settings: Settings, terms: Terms) -> None:
        self._network, self._terms = load(settings.vqa_weights or None), terms
        self.card = self._network.card
        if not self.card.design.sees or "answer" not in self.card.design.losses:
            raise ModelError(
                f"{settings.vqa_weights} holds a baseline or an ablation that cannot answer about a scene. Give other weights."
            )
        self._device, self._language = placement(settings)[0], Language(self.card.design, settings)
        self._network.to(self._device)
        self._known: OrderedDict[tuple[object, ...], _Known] = OrderedDict()
        self._turn = threading.Lock()
        self._most = max((int(answer) for answer in self.card.answers if answer.isdecimal()), default=0)

    def _relevant(self, scene: Scene, terms: Sequence[Term]) -> list[SceneObject]:
        if len(scene.objects) <= MOST_OBJECTS:
            return list(scene.objects)
        meant, places = {word for term in terms for word in term.meanings}, np.array([thing.position for thing in scene.objects])
        nouns = np.array([not meant.isdisjoint(self._terms.lineage(thing.label)) for thing in scene.objects])
        named = nouns if nouns.any() else np.array([not meant.isdisjoint((t.color, t.material, t.shape)) for t in scene.objects])
        viewer = scene.snapshot.map_from_camera[:3, 3]
        away = np.linalg.norm(places - viewer, axis=1)
        centres = places[named][np.argsort(away[named])[:MOST_OBJECTS]] if named.any() else viewer[None]
        gaps = np.linalg.norm(places[:, None] - centres, axis=2).min(axis=1)
        return [scene.objects[index] for index in np.sort(np.lexsort((gaps, ~named))[:MOST_OBJECTS])]

    def _recall(self, things: Sequence[SceneObject], scene: Scene) -> list[_Known]:
        """Each object's points are read and encoded once."""
        if fresh := [stored_body(thing, scene) for thing in things if _key(thing) not in self._known]:
            arrays = {name: torch.from_numpy(value).to(self._device) for name, value in object_arrays(fresh, self.card).items()}
            features = self._network.objects.features(**arrays)
            self._known.update((_key(body.record), _Known(body, row)) for body, row in zip(fresh, features, strict=True))
        for thing in things:
            self._known.move_to_end(_key(thing))
        while len(self._known) > _MOST_KEPT:
            self._known.popitem(last=False)
        return [self._known[_key(thing)] for thing in things]

    @torch.inference_mode()
    def ask(self, question: str, scene: Scene) -> Answer:
        """Raises Declined if it has no answer."""
        if not scene.objects:
            raise Declined("not_seen", "I have not seen any object yet.")
        with self._turn:
            terms = self._terms.find(question, frozenset(thing.label for thing in scene.objects))
            things = self._relevant(scene, terms)
            known, sentence = self._recall(things, scene), self._language.read(question)
        if len(sentence.ends) == MOST_PIECES:
            raise Declined("not_understood", TOO_LONG)
        if sentence.vectors.shape[1] != self.card.word_width:
            raise ModelError(f"The model {self.card.design.encoder} is not the one that these weights were trained with.")
        bodies = [Body(thing, one.body.points, one.body.palette) for thing, one in zip(things, known, strict=True)]
        x, y, z = scene.snapshot.map_from_camera[:3, 3].tolist()
        stage = Stage(bodies, [self._terms.fits(body) for body in bodies], (x, y, z), scene.floor, self.card)
        batch = stacked([stage.arrays | word_arrays(sentence) | stage.linked(sentence, terms)])
        batch |= dict.fromkeys(("scene", "first"), torch.zeros(1, dtype=torch.long))
        batch = {name: value.to(self._device) for name, value in batch.items()}
        with torch.autocast(self._device.type, torch.float16, enabled=self._device.type == "cuda"):
            outputs = self._network.predict(batch, torch.stack([one.features for one in known]))
        confidence, place = (outputs.answers[0].float() / self.card.temperature).softmax(0).max(0)
        answer = self.card.answers[int(place)]
        if answer == UNSUPPORTED:
            raise Declined("unsupported", "The network answers only what there is now, how many, and what it is like.")
        if answer == NOT_SEEN:
            raise Declined("not_seen", "I have not seen that.")
        if answer.isdecimal() and outputs.roles is not None and outputs.attention is not None and outputs.attention.sum() > self._most:
            raise Declined("unsupported", f"The network counts only up to {self._most}. Ask the program engine.")
        attended = () if outputs.attention is None else _attended(things, outputs.attention[0].tolist(), answer)
        return Answer(question, "answered", answer, _sentence(answer), attended, float(confidence), KIND, scene.snapshot.id)


def _attended(things: Sequence[SceneObject], weights: Sequence[float], answer: str) -> tuple[SceneObject, ...]:
    """The most attended first. A count shows as many as it says, and only a "no" may rest on none."""
    count = int(answer) if answer.isdecimal() else max(sum(weight >= _ATTENDED for weight in weights), answer != "no")
    return tuple(things[index] for index in np.argsort(weights)[::-1][:count])


def _sentence(answer: str) -> str:
    if answer in ("yes", "no"):
        return "Yes, I think so." if answer == "yes" else "No, I do not think so."
    return f"I make it {answer}." if answer.isdecimal() else f"My answer is: {answer}."
