"""Kills the product's writers at random, and checks that nothing is lost or doubled: `tools/loopback python test/kills.py --kills 200`.

The victims are the fusion node, which plays a bag, and the captioning node; with `--replay`, also `replay`. Each goes on from what the last
one left, while another process listens to the changes. They are forked from this one and use the simulator's true masks and labels in place
of the networks, so that a kill costs about a second.
"""

import argparse
import ctypes
import gc
import json
import mmap
import os
import random
import shutil
import signal
import sqlite3
import tempfile
import threading
import time
import traceback
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import conftest  # noqa: F401  It keeps ROS traffic on this computer.
import cv2
import rclpy
from stage import SMALL, contents, opened, rows

from scene_reasoning import sim
from scene_reasoning.objects import perceiver
from scene_reasoning.perception.backends import loading
from scene_reasoning.ros import captioning, fusion  # noqa: F401  Imported once, and not by every victim.
from scene_reasoning.ros.display import TOPICS
from scene_reasoning.ros.main import run_node
from scene_reasoning.ros.messages import message_class
from scene_reasoning.sim.oracle import Oracle

WHERE = ("outside a transaction", "between the statements of a transaction", "inside COMMIT")
PREFIXES = {
    "snapshots": "id <= {closed}",
    "keyframes": "snapshot <= {closed}",
    "images": "keyframe IN (SELECT id FROM keyframes WHERE snapshot <= {closed})",
    "keyframe_places": "id IN (SELECT id FROM keyframes WHERE snapshot <= {closed})",
    "objects": "snapshot <= {processed}",
    "changes": "snapshot <= {processed}",
    "pictures": "change IN (SELECT id FROM changes WHERE snapshot <= {processed})",
}


def kill_after(seconds, clock):
    """The kernel sends the SIGKILL, so it also lands in the middle of a library's call."""
    library, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    event = (ctypes.c_int * 16)(0, 0, signal.SIGKILL)
    assert library.timer_create(clock, event, ctypes.byref(timer)) == 0
    assert library.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, *divmod(int(seconds * 1e9) + 1, 10**9)), None) == 0


def aim(rng, where, lifetime):
    """Arranges this process's death, and has it keep a note of where it is."""
    target, countdown = rng.randrange(3), [rng.randrange(2), rng.randrange(12)]

    def trace(statement):
        word = statement.split()[0].rstrip(";") if statement.strip() else ""
        where[0] = {"BEGIN": 1, "COMMIT": 2}.get(word, where[0])
        if target == 1 and where[0] == 1 and not countdown[0]:
            countdown[1] -= 1
            if countdown[1] < 0:
                os.kill(os.getpid(), signal.SIGKILL)
        if word == "COMMIT":
            if target == 2 and not countdown[0]:
                kill_after(10 ** rng.uniform(-4.7, -3), time.CLOCK_MONOTONIC)
            countdown[0] = max(0, countdown[0] - 1)

    class Watched(sqlite3.Connection):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.set_trace_callback(trace)

        def __exit__(self, *failure):
            result, where[0] = super().__exit__(*failure), 0
            return result

        def executescript(self, script):
            result, where[0] = super().executescript(script), 0
            return result

    sqlite3.connect = partial(sqlite3.connect, factory=Watched)
    if target == 0:
        kill_after(rng.uniform(0, lifetime), time.CLOCK_PROCESS_CPUTIME_ID)


class Trial:
    def __init__(self, folder, seed, replays):
        self.folder, self.rng, self.replays = folder, random.Random(seed), ["replay"] * replays
        scenario = replace(sim.tiny(), lens=SMALL)
        last = scenario.visits[-1]
        unchanged = replace(last, shots=[replace(shot, seconds=shot.seconds + 60) for shot in last.shots])
        scenario = replace(scenario, visits=[*scenario.visits, unchanged])
        loading.load_models = Oracle(scenario).models
        self.bag = sim.write_bag(folder / "bag", [frame for visit in range(4) for frame in scenario.frames(visit)])
        with self.open("whole") as memory:
            self.steps = len(list(memory.replay([self.bag])))
            self.objects = [[], *(memory.objects(at) for at in range(1, self.steps + 1))]
            self.changes = {change.id for change in memory.changes()}
            assert self.steps == 4 and self.changes
        self.whole = contents(folder / "whole")
        started = time.process_time()
        with self.open("timed") as memory:
            list(memory.replay([self.bag]))
            self.lifetime = (time.process_time() - started) / 2

    def open(self, name):
        return opened(self.folder / name, period=10)

    def node(self, role, is_done, *parameters):
        """Runs a node until its work is done."""

        def stop():
            with self.open("store") as memory:
                while not is_done(memory) or signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                    time.sleep(0.05)
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=stop, daemon=True).start()
        values = f"store:={self.folder / 'store'}", "threads:=1", *parameters
        run_node(role, ["--ros-args", "--disable-external-lib-logs", "--log-level", "error", *(w for one in values for w in ("-p", one))])

    def fusion(self):
        self.node("fusion", lambda memory: memory.latest() == self.steps, f"bag:={self.bag}")

    def captioning(self):
        self.node("captioning", lambda _: rows(self.folder / "store", "SELECT snapshot FROM unpublished") == [(self.steps + 1,)])

    def replay(self):
        with self.open("store") as memory:
            list(memory.replay([self.bag]))

    def listen(self):
        rclpy.init(args=[])
        node = rclpy.create_node("listener")
        with (self.folder / "heard").open("a", buffering=1) as file:
            node.create_subscription(message_class(TOPICS["changes"]), "scene_reasoning/changes", lambda one: print(one.id, file=file), 100)
            rclpy.spin(node)

    def heard(self):
        """The ids of the changes that were published since the last call."""
        time.sleep(0.5)
        ids = [int(line) for line in (self.folder / "heard").read_text().split()]
        os.truncate(self.folder / "heard", 0)
        return ids

    def start(self, role, where=None):
        seed = self.rng.random()
        if process := os.fork():
            return process
        try:
            if where:
                aim(random.Random(seed), where, self.lifetime)
            getattr(self, role)()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    def check(self):
        """On a copy, so that the next victim finds the files as the last one left them. Returns the store's progress."""
        shutil.rmtree(copy := self.folder / "copy", ignore_errors=True)
        shutil.copytree(self.folder / "store", copy)
        with self.open("copy") as memory:
            closed, processed = memory.latest() or 0, memory.processed() or 0
            assert memory.objects() == self.objects[processed]
        assert rows(copy, "PRAGMA integrity_check") == [("ok",)]
        for table, condition in PREFIXES.items():
            due = rows(self.folder / "whole", f"SELECT * FROM {table} WHERE {condition.format(closed=closed, processed=processed)}")
            assert rows(copy, f"SELECT * FROM {table}") == due, f"{table} differs at snapshot {closed}, processed {processed}"
        return closed, processed

    def round(self, tally, kills):
        """From an empty store to a whole history. Once the kills are used up, the rest runs undisturbed."""
        shutil.rmtree(self.folder / "store", ignore_errors=True)
        (self.folder / "store").mkdir()
        closed = processed = 0
        while processed < self.steps:
            role = self.rng.choice([*self.replays, "captioning", *["fusion"] * 4 * (closed < self.steps)])
            where = mmap.mmap(-1, 1)
            beside = self.start("fusion" if role == "captioning" else "captioning") if role != "replay" else None
            status = os.waitpid(self.start(role, where if tally["kills"] < kills else None), 0)[1]
            if beside:
                os.kill(beside, signal.SIGKILL)
                assert os.waitstatus_to_exitcode(os.waitpid(beside, 0)[1]) in (0, -signal.SIGKILL)
            assert os.waitstatus_to_exitcode(status) in (0, -signal.SIGKILL)
            if status:
                tally.update(["kills", role, WHERE[where[0]]])
            closed, processed = self.check()
        assert contents(self.folder / "store") | {"unpublished": []} == self.whole
        if not self.replays:
            # The last kill may have come between a commit and its publication.
            assert os.waitpid(self.start("captioning"), 0)[1] == 0
            heard = self.heard()
            assert set(heard) == self.changes, f"{heard} were published"
            tally["changes heard twice"] += len(heard) - len(self.changes)
        tally["whole histories"] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", action="store_true", help="Also kill `replay`, which publishes nothing")
    options = parser.parse_args()
    # A pool of threads does not survive a fork.
    cv2.setNumThreads(0)
    perceiver.Classifier = cache(perceiver.Classifier)
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), options.seed, options.replay)
        gc.freeze()
        listener = trial.start("listen")
        try:
            while tally["kills"] < options.kills:
                trial.round(tally, options.kills)
        finally:
            os.kill(listener, signal.SIGKILL)
    print(json.dumps(tally, sort_keys=True))


if __name__ == "__main__":
    main()
