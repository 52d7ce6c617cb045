"""The object pool, and rooms as lists of its items."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from scene_reasoning.query.network.bodies import Body
from scene_reasoning.scene.records import SceneObject
from scene_reasoning.training.shards import Shard
from scene_reasoning.training.vqa.packing import fields_of, object_of, pack, unpack

Split: TypeAlias = Literal["train", "valid", "test"]


@dataclass(frozen=True, eq=False)
class Item:
    """One model of the pool, centred in x and y, standing on z = 0 and with a yaw of 0."""

    name: str
    truth: SceneObject
    sights: Sequence[Body]
    """What was seen of it, each time from one side."""

    @property
    def split(self) -> Split:
        """Validation and test items appear only in their own split, and training items in all. A hash of the name decides."""
        tenth = zlib.crc32(self.name.encode()) % 10
        return "train" if tenth < 7 else "valid" if tenth == 7 else "test"

    def at(self, identity: int, x: float, y: float, base: float, yaw: float) -> "Placed":
        return Placed(self, replace(self.truth, id=identity, position=(x, y, base + self.truth.size[2] / 2), yaw=yaw))


class Placed(NamedTuple):
    """An item in a room, with its true box there."""

    item: Item
    truth: SceneObject


def pack_items(items: Sequence[Item]) -> Shard:
    return pack([(item.name, fields_of(item.truth)) for item in items], [item.sights for item in items])


def unpack_items(shard: Shard) -> list[Item]:
    return [Item(name, object_of(truth), sights) for (name, truth), sights in unpack(shard)]
