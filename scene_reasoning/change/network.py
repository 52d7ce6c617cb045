"""The paper's network as a captioner: it is shown each region that may have changed, and words what it sees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import torch

from scene_reasoning.change.captioner import Observed, Told
from scene_reasoning.change.narrator import Narrator
from scene_reasoning.change.pictures import HEIGHT, WIDTH
from scene_reasoning.change.regions import Feed, Observation, Region, find_regions
from scene_reasoning.config import Settings
from scene_reasoning.errors import ModelError
from scene_reasoning.geometry.covisibility import best_covering
from scene_reasoning.networks.captioner.language import color_and_label
from scene_reasoning.networks.captioner.network import INPUTS, load_network
from scene_reasoning.networks.captioner.reading import Reading, read
from scene_reasoning.objects.links import Links
from scene_reasoning.perception.backends.pretrained import placement
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.keyframe import Keyframe
from scene_reasoning.scene.records import COLORS, Change, SceneObject, Snapshot
from scene_reasoning.scene.transforms import inverse, project, transform
from scene_reasoning.store.images import pack_color

_MOST_TIMES = 3
"""How many earlier sightings are gone through for one that shows a place."""


class Candidate(NamedTuple):
    region: Region
    observations: tuple[Observation, Observation]
    inputs: tuple[dict[str, Array], dict[str, Array]]
    """Before and after."""


class NetworkCaptioner:
    """A `ChangeCaptioner` that runs the multimodal change captioner on regions where two times differ."""

    def __init__(self, links: Links, settings: Settings) -> None:
        self._links, self._network = links, load_network(settings.captioner_weights).to(placement(settings)[0])
        torch.set_num_threads(settings.threads)
        blueprint = self._network.blueprint
        if blueprint.feed != "region":
            raise ModelError(f"{settings.captioner_weights} was trained on whole rooms, so it places nothing. Train with `feed: region`.")
        self._feed = Feed(blueprint.size, blueprint.views, blueprint.points)

    def describe(self, observed: Observed, narrator: Narrator) -> Iterator[Told]:
        snapshot, keys, people, things = observed.snapshot, observed.keyframes, observed.people, (observed.before, observed.after)
        found = [one for one in self._candidates(keys, snapshot.id - 1) if not _is_person(one.region, keys, people)]
        inputs = {name: np.array([[side[name] for side in one.inputs] for one in found]) for name in INPUTS}
        for reading in read(self._network, inputs, np.array([one.region.centre for one in found])):
            ends = found[reading.source], found[reading.target]
            before, after = (pack_color(end.observations[side].picture(end.region, WIDTH, HEIGHT)) for side, end in enumerate(ends))
            yield _change(reading, ends, snapshot, narrator, things), before, after

    def _candidates(self, keys: Sequence[Keyframe], at: int) -> Iterator[Candidate]:
        """Each place is compared with the last time that it was seen."""
        cache, pairs = self._links.cache, []
        for key in keys:
            points = transform(key.world_from_camera, cache.view(key.id).sample)
            times = groupby(cache.around(points, at), lambda other: other.seen)
            covering = (best_covering(points, key.world_from_camera, time, most=2) for _, time in times)
            pairs += [(other.seen, key.id, other.id) for time in islice(filter(None, covering), _MOST_TIMES) for other in time]
        if not pairs:
            return
        now, later = self._observation([key.id for key in keys]), list[Observation]()
        for _, group in groupby(sorted(pairs, reverse=True), lambda pair: pair[0]):
            compared = [pair[1:] for pair in group]
            then = self._observation([other for _, other in compared])
            for region in find_regions(self._links.compare(*pair) for pair in compared):
                if not any(one.shows(region) for one in later) and (old := then.of_region(region)) and (new := now.of_region(region)):
                    yield Candidate(region, (then, now), (old, new))
            later.append(then)

    def _observation(self, keyframes: Sequence[int]) -> Observation:
        return Observation([self._links.cache.view(keyframe) for keyframe in sorted(set(keyframes))], self._feed)


def _is_person(region: Region, keys: Sequence[Keyframe], people: Mapping[int, Array]) -> bool:
    """Whether every keyframe that looks at it shows a person there."""
    for key in keys:
        mask = people.get(key.id, np.zeros((1, 1), bool))
        intrinsics = key.intrinsics.scaled(mask.shape[1] / key.shape[1], mask.shape[0] / key.shape[0])
        rows, columns, inside = project(transform(inverse(key.world_from_camera), region.centre[None]), intrinsics, mask.shape)
        if inside[0] and not mask[rows[0], columns[0]]:
            return False
    return True


def _change(
    reading: Reading, ends: Sequence[Candidate], snapshot: Snapshot, narrator: Narrator, things: Sequence[Sequence[SceneObject]]
) -> Change:
    old, new = (_thing(words, end.region, known) for words, end, known in zip(reading.statement[1:], ends, things, strict=True))
    thing = new or old
    assert thing
    change = Change(
        id=0,
        snapshot=snapshot.id,
        type=reading.statement.type,  # type: ignore[arg-type]
        object=thing.id,
        label=thing.label,
        color=thing.color,
        source=old.position if old else None,
        target=new.position if new else None,
        caption=f"{reading.caption.capitalize()}.",
        confidence=max(0.0, reading.confidence),
        earliest=min(view.stamp for end in ends for view in end.observations[0].views),
        latest=snapshot.stamp,
        engine="network",
        source_place=narrator.end(old, things[0]).place if old else None,
        target_place=narrator.end(new, things[1]).place if new else None,
    )
    return replace(change, old_object=old.id, old_label=old.label, old_color=old.color) if old and change.type == "replace" else change


def _thing(words: str, region: Region, known: Sequence[SceneObject]) -> SceneObject | None:
    """As the network names it, with the id and size of the remembered object there, or with id 0."""
    if not words:
        return None
    (color, label), (x, y, z) = color_and_label(words), region.centre.tolist()
    near = [(gap, one.id, one) for one in known if (gap := float(np.linalg.norm(region.centre - one.position))) < region.radius + 0.05]
    thing = min(near)[2] if near else SceneObject(0, label, None, (x, y, z), (region.radius,) * 3)
    return replace(thing, label=label, color=color if color in COLORS else None, position=(x, y, z))
