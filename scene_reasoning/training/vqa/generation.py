"""Writes a recipe's sets as shards, and reads them back."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from scene_reasoning.errors import SettingsError
from scene_reasoning.sim.assets import read_catalog
from scene_reasoning.training.shards import Shard, make_shards, read_shards
from scene_reasoning.training.vqa import simulated
from scene_reasoning.training.vqa.pool import Item, Split, pack_items, unpack_items
from scene_reasoning.training.vqa.recipe import Data, SetName
from scene_reasoning.training.vqa.scans import Scan, pack_scans, unpack_scans

_POOL_SHARDS = 16
_ROOMS_A_SHARD = {"plain": 50, "manipulated": 5}
_CENSUS = "census.json"


class Census(BaseModel):
    """What the training sets hold."""

    answers: Counter[str] = Counter()
    classes: set[str] = set()
    predicates: set[str] = set()
    image_width: int = 0

    def add(self, scan: Scan) -> None:
        self.answers.update(question.answer for question in scan.questions)
        self.classes.update(filter(None, scan.labels))
        self.predicates.update(scan.relations)
        self.image_width = max(
            [self.image_width, *(len(body.record.embedding) for body in scan.bodies if body.record.embedding is not None)]
        )

    def pool(self, fewest: int) -> list[str]:
        """The answers that are not rare."""
        return sorted(answer for answer, count in self.answers.items() if count >= fewest)


def read_census(folder: Path) -> Census:
    if not (folder / _CENSUS).exists():
        raise SettingsError(f"{folder} holds no finished data. Run `scene-reasoning generate` with this recipe.")
    return Census.model_validate_json((folder / _CENSUS).read_bytes())


def _rooms(data: Data, name: SetName, split: Split) -> int:
    return int(getattr(getattr(data, name), split))


def _shards(data: Data, name: SetName, split: Split) -> int:
    return math.ceil(_rooms(data, name, split) / _ROOMS_A_SHARD[name])


def _pool_shard(data: Data, assets: Path | None, number: int) -> Shard:
    if data.clevr3d:
        from scene_reasoning.training.vqa import released

        return pack_items(released.items(data.clevr3d, data.points, slice(number, None, _POOL_SHARDS)))
    from scene_reasoning.training.vqa import sights

    return pack_items(list(sights.items(sights.models(assets)[number::_POOL_SHARDS], data.views, data.seed)))


@lru_cache(maxsize=1)
def _pool(folder: Path) -> list[Item]:
    return [item for shard in read_shards(folder / "pool", _POOL_SHARDS) for item in unpack_items(shard)]


def _scans_shard(data: Data, folder: Path, name: SetName, split: Split, number: int) -> Shard:
    make: Callable[[Data, Split, bool, int], list[Scan]]
    if data.stores:
        from scene_reasoning.training.vqa.stored import room_scans as make
    elif data.clevr3d:
        from scene_reasoning.training.vqa import released

        make = partial(released.room_scans, _pool(folder), data.clevr3d)
    else:
        make = partial(simulated.room_scans, _pool(folder))
    rooms = range(_rooms(data, name, split))[number * _ROOMS_A_SHARD[name] :][: _ROOMS_A_SHARD[name]]
    return pack_scans([scan for room in rooms for scan in make(data, split, name == "manipulated", room)])


def _origin(data: Data) -> dict[str, Any]:
    return data.model_dump(mode="json", exclude={"plain", "manipulated"})


def generate(data: Data, folder: Path, assets: Path | None, jobs: int) -> Iterator[dict[str, Any]]:
    catalog = [(one.path.name, one.label, one.color, one.material, one.longest_side) for one in read_catalog(assets)] if assets else []
    origin = _origin(data) | {"assets": catalog}
    if data.stores:
        from scene_reasoning.training.vqa.stored import contents

        origin["contents"] = contents(data)
    else:
        of_pool = {key: origin[key] for key in (("clevr3d", "points") if data.clevr3d else ("views", "seed", "assets"))}
        make_shards(folder / "pool", _POOL_SHARDS, partial(_pool_shard, data, assets), of_pool, jobs)
        yield {"set": "pool", "models": len(_pool(folder))}
    census = Census()
    for split in reversed(get_args(Split)):
        for name in get_args(SetName):
            make, rooms = partial(_scans_shard, data, folder, name, split), {"rooms": _rooms(data, name, split)}
            make_shards(folder / f"{name}-{split}", _shards(data, name, split), make, origin | rooms, jobs)
            scans = read_scans(data, folder, name, split)
            for scan in scans if split == "train" else ():
                census.add(scan)
            yield {"set": f"{name}-{split}", "scenes": len(scans), "questions": sum(len(scan.questions) for scan in scans)}
    (folder / _CENSUS).write_text(census.model_dump_json(), encoding="utf-8")


def read_scans(data: Data, folder: Path, name: SetName, split: Split) -> list[Scan]:
    """With their questions as they were drawn, not yet balanced."""
    shards = read_shards(folder / f"{name}-{split}", _shards(data, name, split), _origin(data) | {"rooms": _rooms(data, name, split)})
    return [scan for shard in shards for scan in unpack_scans(shard)]
