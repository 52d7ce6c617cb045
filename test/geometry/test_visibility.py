import numpy as np
from stage import SMALL, Stage

from scene_reasoning.geometry.view import View
from scene_reasoning.geometry.visibility import SAME, UNSEEN, VisibilityTest
from scene_reasoning.sim.mesh import pose


def test_blanked_pixels_are_not_seen_through_from_further_back():
    stage = Stage(SMALL)
    first, second = stage.frame(0), stage.frame(1, pose=stage.view() @ pose((0, 0, -0.5)))
    rows, columns = np.mgrid[120:130, 150:170].reshape(2, -1)

    def verdicts():
        return set(VisibilityTest(*(View(one, one.map_from_camera, 6) for one in (first, second))).judge(rows, columns)[0].tolist())

    assert SAME in verdicts()
    first.depth[100:150, 130:190] = 0
    assert verdicts() == {UNSEEN}
