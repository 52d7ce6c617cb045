import random
from collections import defaultdict

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from wire import COLOR, DEPTH, INFO, LEVEL, SECOND, START, at, header, info, raw, recording

from scene_reasoning.config import Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.scene.frame import Intrinsics
from scene_reasoning.sensors import Assembler, find_cameras
from scene_reasoning.sensors.messages import stamp_of
from scene_reasoning.sensors.upright import upright_pose


def assemble(messages, flush=True, topics=None, **values):
    settings = Settings(**values)
    assembler, frames = Assembler(settings), []
    assembler.use(find_cameras({topic: message.__msgtype__ for topic, message in topics or messages}, settings)[0])
    for topic, message in messages:
        assembler.add(topic, message)
        frames += assembler.frames()
    return frames + list(assembler.frames(flush)), assembler.streams


def times(frames):
    return [round((frame.stamp - START) / SECOND, 3) for frame in frames]


def delayed(messages, late_topic, places):
    return [item for _, item in sorted(enumerate(messages), key=lambda pair: pair[0] + (places if pair[1][0] == late_topic else 0))]


def restamped(messages, chosen_topic, stamp):
    for topic, message in messages:
        if topic == chosen_topic:
            message.header = header(stamp(stamp_of(message)), message.header.frame_id)
    return messages


def test_frames_are_thinned_by_header_time_before_decoding():
    messages = recording(np.arange(30) / 30)
    for topic, message in messages:
        if topic == COLOR and round((stamp_of(message) - START) * 30 / SECOND) not in (0, 8, 15, 23):
            message.encoding = "undecodable"
    frames, (stream,) = assemble(messages)
    assert times(frames) == [0, 0.267, 0.5, 0.767]
    assert stream.dropped == 0


@pytest.mark.parametrize("seed", range(5))
def test_any_interleaving_of_topics_gives_the_same_frames(seed):
    chance = random.Random(seed)
    messages = recording(np.arange(28) / 15) + recording(np.arange(20) / 10 + 0.013, "/rear", "back")
    restamped(messages, COLOR, lambda stamp: stamp + chance.randrange(-30, 30) * SECOND // 1000)
    lanes = defaultdict(list)
    for index, (topic, message) in enumerate(messages):
        lanes[topic].append((topic, message))
        if topic.endswith("color/image_raw"):
            message.data = np.full_like(message.data, index)
    outcomes = []
    for _ in range(4):
        order, cursors = [topic for topic, _ in messages], {topic: iter(lane) for topic, lane in lanes.items()}
        chance.shuffle(order)
        frames, _ = assemble([next(cursors[topic]) for topic in order])
        outcomes.append([(frame.stamp, frame.camera, frame.color[0, 0, 0], frame.map_from_camera[0, 3]) for frame in frames])
    assert len(outcomes[0]) == 16
    assert outcomes == [sorted(outcomes[0])] * 4


def test_late_transforms_are_waited_for():
    frames, _ = assemble(delayed(recording(np.arange(60) / 30), "/tf", 40))
    assert len(frames) == 8
    assert [frame.map_from_camera[0, 3] for frame in frames] == pytest.approx(np.array(times(frames)) / 10, abs=1e-4)


def test_when_transforms_stop_no_old_pose_is_used_and_the_queue_is_bounded():
    frames, (stream,) = assemble([item for index, item in enumerate(recording(range(50))) if item[0] != "/tf" or index < 8])
    assert times(frames) == [0, 1]
    assert stream.dropped == 48 - stream.capacity
    assert "s behind the images" in stream.trouble()


def test_a_looping_source_starts_again():
    messages = recording(range(8))
    assert times(assemble(messages + messages[1:], flush=False)[0]) == [*range(8)] * 2


def test_drifting_stamps_are_reported_with_both_gaps():
    frames, (stream,) = assemble(
        restamped(recording(range(0, 20, 2)), COLOR, lambda stamp: stamp + min((stamp - START) // 20, 700_000_000))
    )
    assert times(frames) == [0]
    assert "0.700 s apart, and max_skew allows 0.05 s" in stream.trouble()


def test_colour_with_an_empty_header():
    messages = recording(np.arange(30) / 30)
    for topic, message in messages:
        if topic == COLOR:
            message.header = header(0, "")
    assert len(assemble(messages)[0]) == 4


def test_an_unplugged_camera_delays_the_other_only_for_a_while_and_may_return():
    front, rear = recording(range(40)), recording([0], "/rear", "back")
    assert [frame.camera for frame in assemble(rear + front, flush=False)[0]] == ["cam", "rear"] + ["cam"] * 39
    frames, _ = assemble(rear + front + recording([40, 41], "/rear", "back") + recording([40, 41]))
    assert [frame.camera for frame in frames[-4:]] == ["cam", "rear"] * 2


def test_a_silent_topic_is_named_with_counts():
    messages = recording()
    _, (stream,) = assemble([item for item in messages if item[0] != INFO], topics=messages)
    assert stream.trouble().startswith(f"nothing has arrived on {INFO} (messages: 3 on {COLOR}, 3 on {DEPTH}, 0 on {INFO})")


def test_a_missing_transform_names_both_frames_and_the_fixed_mode():
    _, (stream,) = assemble([item for item in recording() if item[0] != "/tf_static"])
    assert "from 'map' to 'eye'" in stream.trouble()
    assert "fixed:=true" in stream.trouble()


def floor_and_wall(pitch, roll=0):
    """Depth from 1.5 m above a floor and 3 m before a wall, and the true rotation."""
    rotation = (Rotation.from_euler("YX", (pitch, roll), degrees=True) * Rotation.from_quat(LEVEL)).as_matrix()
    rays = np.dstack([*np.meshgrid((np.arange(160) - 79.5) / 130, (np.arange(120) - 59.5) / 130), np.ones((120, 160))]) @ rotation.T
    depth = np.minimum(1.5 / np.maximum(-rays[..., 2], 1e-6), 3 / np.maximum(rays[..., 0], 1e-6))
    return (depth + np.random.default_rng(0).normal(0, 0.004, depth.shape)).astype(np.float32), rotation


@pytest.mark.parametrize(("pitch", "roll"), [(10, 0), (30, 8), (48, -5), (70, 0), (90, 0)])
def test_a_fixed_camera_takes_up_from_the_floor(pitch, roll):
    depth, rotation = floor_and_wall(pitch, roll)
    images = [(COLOR, raw(np.zeros((120, 160, 3), np.uint8), "rgb8", at(0))), (DEPTH, raw(depth, "32FC1", at(0)))]
    (frame,), _ = assemble([(INFO, info()), *images], fixed=True)
    assert frame.map_from_camera[2, :3] @ rotation[2] > np.cos(np.radians(1))
    assert frame.map_from_camera[:3, 3] == pytest.approx((0, 0, 1.5), abs=0.04)
    assert np.linalg.det(frame.map_from_camera) == pytest.approx(1)


def test_each_fixed_camera_finds_its_own_up():
    messages, rotations = [], {}
    for name, pitch in (("left", 20), ("right", 60)):
        depth, rotations[name] = floor_and_wall(pitch)
        messages += [(f"/{name}/color/camera_info", info()), (f"/{name}/depth/image_raw", raw(depth, "32FC1"))]
        messages += [(f"/{name}/color/image_raw", raw(np.zeros((120, 160, 3), np.uint8), "rgb8"))]
    frames, _ = assemble(messages, fixed=True)
    assert [frame.camera for frame in frames] == ["left", "right"]
    assert all(frame.map_from_camera[2, :3] @ rotations[frame.camera][2] > np.cos(np.radians(1)) for frame in frames)


@pytest.mark.parametrize("depth", [floor_and_wall(40, roll=85)[0], np.zeros((120, 160), np.float32)])
def test_a_fixed_camera_that_sees_no_floor_says_so(depth):
    with pytest.raises(SensorError, match="floor"):
        upright_pose(depth, Intrinsics(130, 130, 79.5, 59.5))
