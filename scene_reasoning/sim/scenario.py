"""Visits to a simulated home: their frames, rendered on demand, and their truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from scene_reasoning.scene.frame import SECOND, Frame, Pose
from scene_reasoning.scene.records import Point, Scene, SceneObject, Snapshot
from scene_reasoning.sim.home import Home
from scene_reasoning.sim.mesh import Vector, moved
from scene_reasoning.sim.model import Thing
from scene_reasoning.sim.names import accepted_names
from scene_reasoning.sim.render import Instance, Lens, View, render
from scene_reasoning.sim.sensor import Faults, mislocated, noisy_color, noisy_depth, pose_error
from scene_reasoning.sim.sight import Seen, Sight
from scene_reasoning.sim.truth import TrueChange, due_changes

START = 1_750_000_000 * SECOND
"""The header time at which every scenario begins."""


@dataclass(frozen=True, eq=False)
class Shot:
    """All that one frame shows."""

    seconds: float
    """Since `START`."""
    world_from_camera: Pose
    things: tuple[Thing, ...]
    people: tuple[Instance, ...] = ()
    camera: str = "camera"
    map_from_world: Pose = field(default_factory=lambda: np.eye(4))

    @property
    def stamp(self) -> int:
        return START + round(self.seconds * SECOND)


@dataclass(frozen=True, eq=False)
class Visit:
    """One time step. Its truth is that of its last shot."""

    shots: Sequence[Shot]
    event: str | None = None
    """What happened since the visit before, if it was one thing: add, remove, move, replace or none."""

    def in_map(self, thing: Thing) -> Point:
        x, y, z = moved(self.shots[-1].map_from_world, thing.centre).tolist()
        return x, y, z


@dataclass(frozen=True, eq=False)
class Scenario:
    """A seeded series of visits to one home, numbered from 0. The frames do not depend on the order in which they are asked for."""

    name: str
    seed: int
    home: Home
    visits: Sequence[Visit]
    lens: Lens = field(default_factory=Lens)
    pose_error: tuple[float, float] | None = None
    """RMS metres and degrees of a robot's localisation. Fixed cameras have none, and no odom frame."""
    continuous: bool = False
    """Whether the visits follow each other without a gap, under one light."""
    all_required: bool = False
    """Whether each change is due at once, however poorly it shows."""
    faulty: bool = False
    """Whether the camera has `Faults`, which the seed chooses."""

    def frames(self, visit: int) -> Iterator[Frame]:
        rng = np.random.default_rng([self.seed, visit, 1])
        light = np.random.default_rng([self.seed, 0 if self.continuous else visit, 2])
        gain = light.uniform(0.88, 1.12) * (1 + light.uniform(-0.03, 0.03) * np.array([1, 0, -1]))
        sway = light.uniform(-0.4, 0.4, 3) * (1, 1, 0)
        bias = pose_error(rng, *self.pose_error) if self.pose_error else 0
        last, view = None, None
        for shot in self.visits[visit].shots:
            content = (shot.things, [id(person) for person in shot.people], shot.world_from_camera.tolist())
            if view is None or content != last:
                last, view = content, self.view(shot, sway)
            reported = shot.world_from_camera
            if self.pose_error:
                # 0.8² + 0.6² = 1, so the visit's bias and the frame's error together have the stated RMS.
                reported = mislocated(reported, 0.8 * bias + 0.6 * pose_error(rng, *self.pose_error))
            color = noisy_color(view, gain * (1 + rng.uniform(-1, 1) * (0.005 if self.continuous else 0.05)), rng)
            map_from_odom = shot.map_from_world if self.pose_error else None
            depth = noisy_depth(view, rng)
            if self.faulty:
                color, depth = Faults.draw(np.random.default_rng([self.seed, 3])).applied(color, depth, rng)
            yield Frame(shot.camera, shot.stamp, color, depth, self.lens.intrinsics, shot.map_from_world @ reported, map_from_odom)

    def view(self, shot: Shot, sway: Vector = (0, 0, 0)) -> View:
        """Without noise, and with instance ids."""
        instances = [*(thing.instance for thing in shot.things), *shot.people, *self.home.structure]
        return render(instances, self.home.lamps, shot.world_from_camera, self.lens, sway)

    @cached_property
    def _seen(self) -> list[dict[Thing, Seen]]:
        places = dict.fromkeys(thing for visit in self.visits for thing in visit.shots[-1].things)
        seen = []
        for visit in self.visits:
            latest = {shot.world_from_camera.tobytes(): shot for shot in visit.shots}.values()
            sights = [Sight(shot.things, (*shot.people, *self.home.structure), shot.world_from_camera, self.lens) for shot in latest]
            seen.append({thing: max(sight.of(thing) for sight in sights) for thing in places})
        return seen

    @cached_property
    def changes(self) -> list[TrueChange]:
        states = [visit.shots[-1].things for visit in self.visits]
        return due_changes(states, lambda thing, visit: Seen.CLEARLY if self.all_required else self._seen[visit][thing])

    def visible(self, visit: int = -1) -> list[Thing]:
        """What is there at a visit and has been seen clearly at that place, then or before."""
        so_far = list(zip(self.visits, self._seen, strict=True))[: visit % len(self.visits) + 1]
        clear = {thing for earlier, seen in so_far for thing in earlier.shots[-1].things if seen[thing] == Seen.CLEARLY}
        return [thing for thing in self.visits[visit].shots[-1].things if thing in clear]

    def scene(self, visit: int = -1) -> Scene:
        """The true scene graph. An object is `present` if it is among `visible`, and `unconfirmed` if not."""
        then, visible, began = self.visits[visit], self.visible(visit), self.visits[0].shots[0].stamp
        last, objects = then.shots[-1], []
        for thing in last.things:
            model, turn = thing.model, last.map_from_world @ thing.world_from_model
            size, yaw = tuple(model.size.tolist()), float(np.arctan2(turn[1, 0], turn[0, 0]))
            first_seen = next(v.shots[-1].stamp for v in self.visits if any(other.id == thing.id for other in v.shots[-1].things))
            looks = (thing.id, model.label, model.color, then.in_map(thing), size, yaw, first_seen, last.stamp)
            objects.append(
                SceneObject(*looks, "present" if thing in visible else "unconfirmed", material=model.material, shape=model.shape)
            )
        camera = last.map_from_world @ last.world_from_camera
        snapshot = Snapshot(visit % len(self.visits) + 1, then.shots[0].stamp, last.stamp, camera, last.map_from_world)
        return Scene(snapshot, tuple(objects), floor=0.0, began=began)

    def truth(self) -> dict[str, Any]:
        """The content of a truth.json. Each position is in the map frame of its visit."""
        names = [f"visit{number + 1}" for number in range(len(self.visits))]

        def place(thing: Thing | None, visit: int) -> list[float] | None:
            return [round(value, 3) for value in self.visits[visit].in_map(thing)] if thing else None

        changes = [
            {
                "visit": names[c.visit],
                "type": c.type,
                "from": place(c.source, c.visit),
                "to": place(c.target, c.visit),
                "optional": c.optional,
            }
            | _labels(c.thing)
            for c in self.changes
        ]
        objects = [_labels(thing) | {"position": place(thing, -1)} for thing in self.visible()]
        head = {"scene": f"{self.name}-{self.seed}", "labels": "simulated", "visits": names}
        return head | {"changes": changes, "objects": objects, "objects_at": names[-1], "questions": []}


def _labels(thing: Thing) -> dict[str, Any]:
    model = thing.model
    return {"names": accepted_names(model.label), "colors": [model.color] if model.color else [], "size": round(float(model.size.max()), 3)}
