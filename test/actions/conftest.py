from contextlib import closing

import pytest
from chronicle import Chronicle

from scene_reasoning.config import Settings
from scene_reasoning.memory import SceneMemory


@pytest.fixture
def room(tmp_path):
    with closing(Chronicle(tmp_path / "store")) as room:
        yield room


@pytest.fixture
def memory(room):
    with SceneMemory(room.folder, Settings(engine="program")) as memory:
        yield memory
