"""Measures how the store and the process grow in simulated time, with both roles running: `python test/growth.py still`.

still   A fixed camera over an unchanged table, under light that drifts.
screen  The same, with a screen that shows another picture in every step.
patrol  A robot tours an unchanged room, never quite the same way.
busy    A fixed camera over a table on which something changes in every step. It is then pruned.
"""

import argparse
import json
import os
import tempfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from stage import Stage, at, opened, playing, rows

from scene_reasoning import sim
from scene_reasoning.sim.mesh import pose
from scene_reasoning.sim.scenario import Shot, Visit

STEPS = {"still": 8640, "screen": 1440, "patrol": 48, "busy": 60}
DAY = 86400


def table():
    stage = Stage()
    stage.put("gray", "laptop", 0, 0.15)
    stage.put("green", "plant", 0.45, 0.15)
    return stage


def still(steps, rng):
    """Rendering is dearer than fusing, so each half hour has one light, and four draws of the sensor's noise."""
    stage = table()

    @lru_cache(maxsize=1)
    def light(number):
        shots = [Shot(0, stage.view(), stage.home.things)] * 4
        return list(sim.Scenario("still", number, stage.home, [Visit(shots)], continuous=True).frames(0))

    for seconds in np.arange(steps) * DAY / steps:
        yield [replace(light(int(seconds // 1800))[rng.integers(4)], stamp=at(seconds))]


def screen(steps, rng):
    return ([playing(frame, rng)] for (frame,) in still(steps, rng))


def patrol(steps, rng):
    """Each stop is off by 10 cm and 8 degrees (one standard deviation), on top of the demo's error of localisation."""
    demo = sim.demo()
    for lap, start in enumerate(np.arange(steps) * DAY / steps):
        shots = []
        for shot in demo.visits[0].shots:
            here = pose(shot.world_from_camera[:3, 3])
            astray = here @ pose((*rng.normal(0, 0.07, 2), 0), np.radians(rng.normal(0, 8))) @ np.linalg.inv(here)
            shots.append(replace(shot, seconds=start + shot.seconds, world_from_camera=astray @ shot.world_from_camera))
        yield list(replace(demo, seed=lap, visits=[Visit(shots)]).frames(0))


def busy(steps, rng):
    stage, spots = table(), [(-0.45, 0.15), (-0.4, -0.2), (-0.1, -0.22), (0.2, -0.22), (0.45, -0.2)]
    kinds, placed = [("red", "mug"), ("blue", "teapot"), ("yellow", "vase"), ("green", "bottle"), ("pink", "teddy bear")], {}
    for seconds in np.arange(steps) * DAY / steps:
        yield [stage.frame(seconds)]
        if (spot := rng.integers(len(spots))) in placed:
            stage.take(placed.pop(spot))
        else:
            placed[spot] = stage.put(*kinds[rng.integers(len(kinds))], *spots[spot])


def resident():
    return round(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenario", choices=STEPS)
    parser.add_argument("--steps", type=int, help="Time steps in the 24 hours")
    options = parser.parse_args()
    steps = options.steps or STEPS[options.scenario]
    with tempfile.TemporaryDirectory() as folder, opened(folder) as memory:

        def report(when):
            counts = {name: rows(Path(folder), f"SELECT count(*) FROM {name}")[0][0] for name in ("snapshots", "images", "changes")}
            sizes = {"store MB": round(memory.megabytes(), 2), "process MB": resident()}
            print(json.dumps({"after": when, **counts, "objects": len(memory.objects()), **sizes}), flush=True)

        for step, frames in enumerate(globals()[options.scenario](steps, np.random.default_rng(0)), 1):
            for frame in frames:
                memory.observe(frame)
            memory.close_step()
            list(memory.process())
            memory.scene()
            if step == 1 or step % max(1, steps // 6) == 0:
                report("the first step" if step == 1 else f"{24 * step / steps:.0f} h")
        memory.prune()
        report("prune")


if __name__ == "__main__":
    main()
