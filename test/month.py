"""A simulated month of patrols, with reboots, loop closures, clock steps and people: `python test/month.py`.

A robot tours a flat of four rooms, and the simulator's true masks and labels stand in for the networks. Its poses are off by 3 cm and
1 degree (RMS). SLAM starts afresh every fourth day, with another origin. Its poses then drift by 0.6 m and 3 degrees over the lap,
until it closes the loop in the first room. Every fifth day one thing is taken away, and any other caption is false.
"""

import argparse
import json
import logging
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from growth import DAY, resident
from stage import SMALL, at, opened, rows

from scene_reasoning import sim
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.transforms import inverse, transform
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.oracle import Oracle
from scene_reasoning.sim.scenario import START, Visit

CLOCKS = {5: -3600 - DAY, 6: 0, 12: -START // SECOND - 12 * DAY + 60, 13: 0, 21: -2 * DAY, 23: 0}
"""The error of the robot's clock from each day on, in seconds. On day 12 it boots in 1970."""
STRAY_DAYS = (3, 17)
SMALL_THING = 0.4
"""Only for a thing smaller than this many metres is the centre of what was seen its true centre."""


class Robot:
    def __init__(self, seed, calm=False):
        self.calm = calm
        self.rng, self.oracle = np.random.default_rng(seed), Oracle()
        self.flat = replace(sim.patrol(seed, laps=2), lens=SMALL, pose_error=(0.03, 1.0))
        self.tours = [visit.shots for visit in self.flat.visits[:4]]
        self.things, self.origin, self.clock = self.tours[0][0].things, np.eye(4), 0

    def lap(self, day, start):
        """Yields each room's shots and frames. The first room comes again at the end."""
        boots = day % 4 == 0 and start == 0 and not self.calm
        if boots and day:
            self.origin = pose((*self.rng.uniform(-8, 8, 2), 0), self.rng.uniform(-np.pi, np.pi))
        if boots or not day:
            self.map_from_odom = np.eye(4)
        self.clock, count, total = 0 if self.calm else CLOCKS.get(day, self.clock), 0, sum(map(len, self.tours))
        heading = self.rng.uniform(0, 2 * np.pi)
        # A rebooted robot stands anywhere on its route.
        first = self.rng.integers(4) if boots and day else 0
        for room in range(5):
            crowd = self.rng.random() < 0.3
            shots = [
                replace(shot, seconds=day * DAY + start + 3 * (count + k), things=self.things, people=shot.people if crowd else ())
                for k, shot in enumerate(self.tours[(first + room) % 4])
            ]
            frames = []
            for frame in replace(self.flat, seed=int(self.rng.integers(2**31)), visits=[Visit(shots)]).frames(0):
                share = min(count / total, 1) * boots
                drift = pose((0.6 * share * np.cos(heading), 0.6 * share * np.sin(heading), 0), np.radians(3 * share))
                if boots and count > total:
                    self.map_from_odom, drift = self.origin @ inverse(drift) @ inverse(self.origin), np.eye(4)
                reported = {"map_from_camera": self.origin @ drift @ frame.map_from_camera, "map_from_odom": self.map_from_odom}
                frames.append(replace(frame, stamp=frame.stamp + self.clock * SECOND, **reported))
                count += 1
            if day in STRAY_DAYS and room == 1 and not self.calm:
                frames.insert(1, replace(frames[0], stamp=at(3650 * DAY)))
            yield shots, frames

    def errors(self, memory):
        """In metres, of each small object that is listed under its true label. NaN for one that has been taken away."""
        small = [thing for thing in self.tours[0][0].things if thing.model.size.max() < SMALL_THING]
        for found in memory.objects():
            if alike := [thing for thing in small if thing.model.label == found.label]:
                distances = np.linalg.norm(transform(self.origin, np.array([thing.centre for thing in alike])) - found.position, axis=1)
                yield distances.min() if alike[distances.argmin()] in self.things else np.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--laps", type=int, default=1, help="A day")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--calm", action="store_true", help="The control: no drift, no reboot and no clock step")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    robot = Robot(options.seed, options.calm)
    with tempfile.TemporaryDirectory() as folder, opened(folder, robot.oracle.models) as memory:
        for day in range(options.days):
            began, captions, taken = time.process_time(), [], None
            if day % 5 == 2:
                known = np.array([found.position for found in memory.objects()])
                loose = (one for one in robot.things if one.model.size.max() < SMALL_THING)
                taken = next(
                    (one for one in loose if np.linalg.norm(known - transform(robot.origin, one.centre), axis=1).min() < 0.2), None
                )
                robot.things = tuple(thing for thing in robot.things if thing is not taken)
            for shots, frames in (room for lap in range(options.laps) for room in robot.lap(day, lap * DAY // options.laps)):
                for frame in frames:
                    memory.observe(frame)
                ahead = (memory.close_step().stamp - shots[-1].stamp) // SECOND
                robot.oracle.note(robot.flat, [replace(shot, seconds=shot.seconds + ahead) for shot in shots])
                captions += [change.caption for step in memory.process() for change in step.changes]
            errors = list(robot.errors(memory))
            counts = {name: rows(Path(folder), f"SELECT count(*) FROM {name}")[0][0] for name in ("images", "keyframe_moves", "withdrawn")}
            line = {
                "day": day,
                "objects": len(memory.objects()),
                "measured": len(errors),
                "median m": np.nanmedian(errors),
                "worst m": np.nanmax(errors),
                "listed but taken": int(np.isnan(errors).sum()),
            }
            line |= counts | {"store MB": memory.megabytes(), "process MB": resident(), "s": time.process_time() - began}
            line = {name: round(value, 2) for name, value in line.items()} | {"taken": taken and taken.model.label, "captions": captions}
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
