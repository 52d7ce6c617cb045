"""Whatever a driver puts in a message, the assembler gives a sound frame or a reason, and never raises."""

import copy
import random

import numpy as np
import pytest
from wire import COLOR, DEPTH, DEPTH_INFO, INFO, compressed, info, packed, raw, recording, rvl, tf, view

from scene_reasoning.config import Settings
from scene_reasoning.mapping.intake import usable
from scene_reasoning.sensors import Assembler, Camera

WHOLE = [0, 1, 2, 3, 119, 160, 480, 8192, 8193, 2**16, 2**31 - 1]
REAL = [0.0, -1.0, 1.0, 1e-30, 1e-3, 1e9, 1e300, -1e300, float("nan"), float("inf")]
WORDS = ["", "rgb8", "16UC1", "32FC1", "yuv422", "bayer_rggb8", "rgb16", "equidistant", "rational_polynomial", "/eye", "ir", "map", "é;"]
FORMATS = ["jpeg", "bayer_rggb8; png", "rgb16; png", "32FC1; compressedDepth png", "16UC1; compressedDepth rvl", "32FC1; rvl", ";"]
RGB, MM = view()


def messages(chance):
    color = chance.choice([raw(RGB, "rgb8"), compressed(packed(".jpg", RGB), "jpeg")])
    depths = [compressed(bytes(12) + packed(".png", MM), "16UC1; compressedDepth"), compressed(RVL, "16UC1; compressedDepth rvl")]
    depth = chance.choice([raw(MM, "16UC1"), *depths])
    depth.header.frame_id = chance.choice(["eye", "ir"])
    lens = info(d=chance.choice([(), (0.1, 0, 0, 0, 0)]))
    mount = ("/tf_static", tf("eye", "ir", shift=(0.02, 0, 0)))
    return [*copy.deepcopy(POSES), mount, (INFO, lens), (DEPTH_INFO, info()), (COLOR, color), (DEPTH, depth)]


POSES, RVL = recording([0])[:2], bytes(12) + rvl(MM)


def spoil(message, chance):
    name = chance.choice([name for name in vars(message) if not name.startswith("_")])
    value = getattr(message, name)
    if isinstance(value, np.ndarray):
        value = value[: chance.randrange(len(value) + 1)].copy() if name in ("data", "d") and chance.random() < 0.3 else value.copy()
        for _ in range(2 if len(value) else 0):
            value[chance.randrange(min(len(value), chance.choice([40, 10**6])))] = (
                chance.randrange(256) if name == "data" else chance.choice(REAL)
            )
    elif isinstance(value, int | float | str):
        value = chance.choice(REAL if isinstance(value, float) else WHOLE if isinstance(value, int) else WORDS + FORMATS)
    else:
        spoil(value[0] if isinstance(value, list) else value, chance)
    setattr(message, name, value)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("fixed", "seeds"), [(False, [*range(400), 3509]), (True, range(60))])
def test_spoiled_messages(fixed, seeds):
    frames = 0
    for seed in seeds:
        chance, assembler = random.Random(seed), Assembler(Settings(fixed=fixed))
        assembler.use([Camera("cam", COLOR, DEPTH, INFO, DEPTH_INFO, color_rectified=chance.random() < 0.3)])
        sent = messages(chance)
        for _ in range(chance.randint(1, 3)):
            spoil(chance.choice(sent)[1], chance)
        for item in sent:
            assembler.add(*item)
        if frame := next(assembler.frames(flush=True), None):
            assert usable(frame) is frame, seed
            frames += 1
        else:
            assert assembler.streams[0].trouble(), seed
    assert 0.2 < frames / len(seeds) < 0.9
