from itertools import count
from types import SimpleNamespace

import pytest
from wire import write_bag

from scene_reasoning.config import checked
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors import examine_bag, read_frames


@pytest.fixture
def read(tmp_path):
    """Records messages, and gives the bag's frames, whether `doctor` finds it sound, and what it says."""
    numbers = count()

    def recorded(messages, **values):
        bag, settings = write_bag(tmp_path / f"bag{next(numbers)}", messages), checked(values)
        findings = examine_bag(bag, settings)
        try:
            frames = list(read_frames(bag, settings))
        except SensorError:
            frames = []
        return SimpleNamespace(frames=frames, ok=all(one.ok for one in findings), said=" ".join(one.message for one in findings))

    return recorded
