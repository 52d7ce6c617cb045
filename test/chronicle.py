"""Writes a store's history directly, with no frames and no models: a desk, a cabinet, a fire exit, and what comes and goes."""

import json
from dataclasses import replace

import numpy as np
from study import FIRST, POSE, box

from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Change, Snapshot
from scene_reasoning.store.database import Database
from scene_reasoning.store.findings import Findings, Results
from scene_reasoning.store.images import pack_color
from scene_reasoning.store.snapshots import Snapshots

DESK, CABINET, FLOOR, EXIT = (0, 3, 0.75), (2, 3, 0.9), (1, 1, 0), (-3, 0, 0)
ZONES = json.dumps({"Fire exit": {"x": [-4, -2], "y": [-1, 1]}, "west wing": {"x": [-9, -1.5], "y": [-5, 5]}})
PICTURE = pack_color(np.full((24, 32, 3), 128, np.uint8))


class Chronicle:
    def __init__(self, folder):
        self.folder, self._database = folder, Database(folder, create=True)
        self._snapshots, self._findings = Snapshots(self._database), Findings(self._database)
        self._rng, self._now, self._number, self._told = np.random.default_rng(0), FIRST, 0, 0
        self.things, self._versions, self._changes = {}, {}, []
        self.desk, self.cabinet = (
            self.list("desk", "brown", (0, 3, 0), (1.6, 0.8, 0.75)),
            self.list("cabinet", "white", (2, 3, 0), (0.9, 0.45, 0.9)),
        )
        self.laptop, self.mug = self.list("laptop", "gray", DESK, (0.34, 0.24, 0.2)), self.list("mug", "red", (0.5, 3, 0.75))
        self.step()

    def close(self):
        self._database.close()

    def list(self, label, color, place, size=(0.1, 0.1, 0.1), like=None):
        """Notes an object without a change. It looks like no other, unless it is `like` one."""
        vector = self._rng.standard_normal(768) * (0.01 if like else 1) + (self.things[like].embedding if like else 0)
        facts = {"embedding": vector / np.linalg.norm(vector), "alternatives": ((label, 0.9),), "first_seen": self._now + 1}
        return self._keep(box(len(self.things) + 1, label, color, *place, size, **facts))

    def add(self, label, color, place, **more):
        identity = self.list(label, color, place, **more)
        self._tell("add", identity, None, self.things[identity].position)
        return identity

    def move(self, identity, place, explains=None):
        """To the place where an add was told already, if it `explains` one. A gone object comes back."""
        old = self.things[identity]
        self._keep(new := replace(old, position=(*place[:2], place[2] + old.size[2] / 2), state="present"))
        self._tell(*(("add", identity, None) if old.state == "gone" else ("move", identity, old.position)), new.position)
        if explains:
            self._versions[explains] = self.things[explains] = None
            added = next(change.id for change in self._findings.changes(0, self._number) if change.object == explains)
            self._changes[-1] = replace(self._changes[-1], supersedes=added)

    def remove(self, identity):
        self._keep(replace(self.things[identity], state="gone", last_seen=self._now))
        self._tell("remove", identity, self.things[identity].position, None)

    def step(self, minutes=1, looking=True):
        before, self._now, self._number = self._now, self._now + round(minutes * 60 * SECOND), self._number + 1
        self._snapshots.add(Snapshot(self._number, self._now - SECOND, self._now, POSE, np.eye(4)), [], 0, "")
        seen = [thing.id for thing in self.things.values() if thing and thing.state != "gone" and looking]
        told = [(replace(change, snapshot=self._number, earliest=before, latest=self._now), PICTURE, PICTURE) for change in self._changes]
        self._findings.add(Results(self._number, 0.0, ZONES, self._versions, seen, changes=told))
        self._versions, self._changes = {}, []

    def _keep(self, thing):
        self.things[thing.id], self._versions[thing.id] = thing, (thing, b"")
        return thing.id

    def _tell(self, kind, identity, source, target):
        thing, self._told = self.things[identity], self._told + 1
        self._changes.append(
            Change(self._told, 0, kind, identity, thing.label, thing.color, source, target, f"{kind} {thing.label}.", 0.9, 0, 0)
        )
