"""Records and bodies as the plain arrays of a shard."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.training.shards import Shard


def fields_of(thing: SceneObject) -> dict[str, Any]:
    return {name: value for name, value in vars(thing).items() if name != "embedding"}


def object_of(fields: dict[str, Any], **more: Any) -> SceneObject:
    fields = fields | {"position": tuple(fields["position"]), "size": tuple(fields["size"])} | more
    fields["alternatives"] = tuple(map(tuple, fields["alternatives"]))
    return SceneObject(**fields)


def pack(notes: Sequence[Any], groups: Sequence[Sequence[Body]]) -> Shard:
    """A note in JSON for each group of bodies."""
    bodies = [body for group in groups for body in group]
    vectors = [np.zeros(0) if body.record.embedding is None else body.record.embedding for body in bodies]
    rows = [(fields_of(body.record), len(body.points), len(vector)) for body, vector in zip(bodies, vectors, strict=True)]
    text = json.dumps({"notes": notes, "groups": list(map(len, groups)), "bodies": rows})
    return {
        "json": np.frombuffer(text.encode(), np.uint8),
        "points": np.concatenate([np.zeros((0, 6)), *(body.points for body in bodies)], dtype=np.float32),
        "palettes": np.array([body.palette for body in bodies], np.float32),
        "embeddings": np.concatenate([np.zeros(0), *vectors], dtype=np.float16),
    }


def unpack(shard: Shard) -> list[tuple[Any, list[Body]]]:
    content = json.loads(shard["json"].tobytes())
    rows = content["bodies"]
    points, vectors = (
        np.split(shard[name], np.cumsum([row[at] for row in rows], dtype=int)) for at, name in ((1, "points"), (2, "embeddings"))
    )
    bodies = (
        Body(object_of(fields, embedding=vectors[index] if length else None), points[index], shard["palettes"][index])
        for index, (fields, _, length) in enumerate(rows)
    )
    return [(note, [next(bodies) for _ in range(count)]) for note, count in zip(content["notes"], content["groups"], strict=True)]
