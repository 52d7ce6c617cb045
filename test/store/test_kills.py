"""A short run of test/kills.py. It has a process of its own, since it forks."""

import json
import subprocess
import sys
from pathlib import Path


def test_writers_that_are_killed_lose_and_double_nothing():
    command = [sys.executable, str(Path(__file__).parents[1] / "kills.py"), "--kills", "5"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stderr
    tally = json.loads(done.stdout)
    assert tally["kills"] == 5 and tally["whole histories"] >= 1
