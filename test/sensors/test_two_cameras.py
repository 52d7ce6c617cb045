"""Two fixed cameras over one bench, from their messages to the captions, with no transform at all."""

import numpy as np
import pytest
from drivers import millimetres
from scipy.spatial.transform import Rotation
from stage import Stage, at
from wire import info, raw, write_bag

from scene_reasoning.config import Settings
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sim.layout import close_view


@pytest.mark.slow
def test_one_is_bumped_and_the_other_unplugged(tmp_path, caplog):
    stage, messages = Stage(), []
    stage.put("gray", "laptop", 0, 0.15)
    stage.put("yellow", "cereal box", -0.4, 0)
    bottle = stage.put("green", "bottle", 0.45, 0.1)
    poses = {name: close_view(stage.table, np.random.default_rng(1), aside) for name, aside in (("left", -0.3), ("right", 0.3))}

    def look(seconds):
        for name, pose in poses.items():
            frame = stage.frame(seconds, pose=pose)
            fx, fy, cx, cy = frame.intrinsics
            messages.append((f"/{name}/rgb/camera_info", info(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), frame.depth.shape[::-1])))
            messages.append((f"/{name}/rgb/image_raw", raw(frame.color, "rgb8", frame.stamp)))
            messages.append((f"/{name}/depth/image_raw", raw(millimetres(frame.depth), "16UC1", frame.stamp)))

    look(0)
    bump = np.eye(4)
    bump[:3, :3], bump[0, 3] = Rotation.from_euler("y", 6, degrees=True).as_matrix(), 0.02
    poses["right"] = poses["right"] @ bump
    look(20)
    del poses["left"]
    look(40)
    stage.take(bottle)
    look(60)
    with SceneMemory(tmp_path / "store", Settings(fixed=True)) as memory:
        steps = list(memory.replay([write_bag(tmp_path / "bag", messages, begin=at(60))]))
        labels = [thing.label for thing in memory.objects()]
    assert [[(change.type, change.label) for change in step.changes] for step in steps] == [[], [], [], [("remove", "bottle")]]
    assert labels.count("laptop") == 1
    assert 'The camera "right" has moved' in steps[1].snapshot.warnings[0]
    assert "camera left: it gave no frame in the last 40 s: nothing is arriving on /left/" in caplog.text
