"""Blanks the ignored zones, and keeps them over the places that they were drawn around when the map frame moves."""

import logging
from dataclasses import replace

import numpy as np

from scene_reasoning.scene.frame import Frame, Pose
from scene_reasoning.scene.places import Places
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.store.zones import IgnoredZone, ZoneTable

log = logging.getLogger(__name__)


class Privacy:
    """The ignored zones of the places file, and those that the store remembers from earlier runs."""

    def __init__(self, table: ZoneTable, places: Places) -> None:
        self._table, stored = table, table.all()
        # Format 2 kept no names, so a stored zone of the same shape is the same zone.
        same = {name: old for name, zone in places.ignore.items() for old in stored if stored[old].zone == zone}
        listed = {
            name: IgnoredZone(zone, stored[same[name]].world_from_map if name in same else None) for name, zone in places.ignore.items()
        }
        table.put({name: one for name, one in listed.items() if same.get(name) != name})
        for name in set(same.values()) - listed.keys():
            table.remove(name)
        self._zones = table.all()
        for name in sorted(self._zones.keys() - listed.keys()):
            log.warning('The zone "%s" is not in the places file, but the store still ignores it. `unignore` ends that.', name)

    def __bool__(self) -> bool:
        return bool(self._zones)

    def pin(self, world_from_map: Pose) -> None:
        """Ties the zones that are new to the world."""
        new = {name: IgnoredZone(zone, world_from_map) for name, (zone, pin) in self._zones.items() if pin is None}
        self._table.put(new)
        self._zones |= new

    def blanked(self, frame: Frame, world_from_camera: Pose, world_from_map: Pose) -> Frame:
        """Without the zones, both where they were pinned and where the map has them now, since either may be the one meant."""
        if not self._zones:
            return frame
        moved = {name: one for name, one in self._zones.items() if one[1] is not None and not np.allclose(one[1], world_from_map, 0, 1e-4)}
        layers = [({name: zone for name, (zone, _) in self._zones.items()}, world_from_map)]
        layers += [({name: zone}, pin) for name, (zone, pin) in moved.items() if pin is not None]
        blank = frame
        for zones, anchor in layers:
            blank = Places(ignore=zones).blanked(replace(blank, map_from_camera=inverse(anchor) @ world_from_camera))
        return replace(blank, map_from_camera=frame.map_from_camera)
