"""The paper's figures: one caption for each pair, against its five true ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from scene_reasoning.evaluation.captions import caption_scores
from scene_reasoning.networks.captioner.language import TEMPLATES, Statement, color_and_label, parse
from scene_reasoning.networks.captioner.network import INPUTS, ChangeNetwork
from scene_reasoning.networks.captioner.reading import UNCHANGED, read
from scene_reasoning.training.shards import Shard


def truths(shards: Sequence[Shard]) -> list[Statement]:
    return [Statement(*row) for shard in shards for row in shard["statements"].tolist()]


def network_captions(network: ChangeNetwork, shards: Sequence[Shard]) -> Iterator[list[str]]:
    """For each pair, a caption for each change that was found."""
    for shard in shards:
        for pair in range(len(shard["statements"])):
            rows = shard["pairs"] == pair
            inputs = {name: shard[name][rows] for name in INPUTS if rows.any()}
            yield [one.caption for one in read(network, inputs, shard["centres"][rows])]


def score(found: Sequence[Sequence[str]], truth: Sequence[Statement], meteor: bool = True) -> dict[str, float]:
    """Percentages. A pair is judged by its first caption; `exact` also wants the right objects and no second caption.

    Object, colour and class count the pairs with a change, and a replace needs both of its objects.
    """
    captions = [several[0] if several else UNCHANGED.captions()[0] for several in found]
    said = [parse(caption) or UNCHANGED for caption in captions]
    changed = [(mine, true) for mine, true in zip(said, truth, strict=True) if true.type != "none"]
    shares = {
        "type": [mine.type == true.type for mine, true in zip(said, truth, strict=True)],
        "object": [_parts(mine) == _parts(true) for mine, true in changed],
        "color": [_parts(mine)[0] == _parts(true)[0] for mine, true in changed],
        "class": [_parts(mine)[1] == _parts(true)[1] for mine, true in changed],
        "exact": [mine == true and len(several) < 2 for mine, true, several in zip(said, truth, found, strict=True)],
    }
    figures = {name: 100 * float(np.mean(values)) for name, values in shares.items()}
    figures |= caption_scores(captions, [true.captions() for true in truth], meteor)
    for kind in TEMPLATES:
        pairs = [index for index, true in enumerate(truth) if true.type == kind]
        scores = caption_scores([captions[index] for index in pairs], [truth[index].captions() for index in pairs], meteor=False)
        figures |= {f"BLEU-4 {kind}": scores["BLEU-4"]} if scores else {}
    return figures


def _parts(statement: Statement) -> tuple[tuple[str, ...], ...]:
    """The colours and the classes that a caption names."""
    things = [statement.old, statement.new] if statement.type == "replace" else [statement.old or statement.new]
    return tuple(zip(*map(color_and_label, things), strict=True))
