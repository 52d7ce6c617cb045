"""The same scene gives the same changes from any driver, in any bag, with no option set."""

import pytest
from drivers import DRIVERS, record

from scene_reasoning import sim
from scene_reasoning.memory import SceneMemory


def told(changes):
    """Without the noun, which may differ between near names such as cup and mug."""
    return sorted(
        (change["snapshot"], change["type"], change["color"], [*(change["from"] or ()), *(change["to"] or ())]) for change in changes
    )


@pytest.mark.parametrize("name", [pytest.param(name, marks=() if name == "kinect_v1" else pytest.mark.slow) for name in DRIVERS])
def test_the_same_scene_gives_the_same_changes(replayed, tmp_path, name, caplog):
    with SceneMemory(tmp_path / "store") as memory:
        list(memory.replay(record(tmp_path, sim.tiny(), DRIVERS[name])))
        found = [change.to_json() for change in memory.changes()]
    expected = [change for step in replayed.steps for change in step["changes"]]
    assert len(expected) == 3
    assert told(found) == [(*kind, pytest.approx(places, abs=0.03)) for *kind, places in told(expected)]
    assert not caplog.text
