"""The ignored zones that the store remembers, so that a run without the places file still leaves them out."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from scene_reasoning.errors import StoreError
from scene_reasoning.scene.frame import Pose
from scene_reasoning.scene.places import Zone
from scene_reasoning.store.database import Database


class IgnoredZone(NamedTuple):
    """A zone, and the `world_from_map` under which it was first used. That is None until a pose has been verified."""

    zone: Zone
    world_from_map: Pose | None


class ZoneTable:
    """Reads and writes the ignored zones by name."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, IgnoredZone]:
        found = {}
        for name, zone, pose in self._database.rows("SELECT name, zone, world_from_map FROM ignored_zones ORDER BY name"):
            try:
                found[name] = IgnoredZone(Zone.model_validate_json(zone), np.array(json.loads(pose)).reshape(4, 4) if pose else None)
            except (ValueError, TypeError):
                # To go on without it would photograph the zone.
                advice = f"Run `unignore {json.dumps(name)}`, and list the zone in the places file."
                raise StoreError(f'The ignored zone "{name}" is damaged in the store {self._database.folder}. {advice}') from None
        return found

    def put(self, zones: Mapping[str, IgnoredZone]) -> None:
        rows = [(name, zone.model_dump_json(), None if pose is None else json.dumps(pose.tolist())) for name, (zone, pose) in zones.items()]
        if rows:
            with self._database.transaction() as connection:
                connection.executemany("REPLACE INTO ignored_zones VALUES (?, ?, ?)", rows)

    def remove(self, name: str) -> None:
        with self._database.transaction() as connection:
            if not connection.execute("DELETE FROM ignored_zones WHERE name = ?", (name,)).rowcount:
                names = ", ".join(f'"{one}"' for (one,) in self._database.rows("SELECT name FROM ignored_zones")) or "none"
                raise StoreError(f'The store {self._database.folder} does not ignore a zone "{name}". It ignores: {names}.')
