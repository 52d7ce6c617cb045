import numpy as np
import pytest
from wire import COLOR, DEPTH, INFO, SECOND, START, at, header, recording, write_bag

from scene_reasoning.config import Settings
from scene_reasoning.sensors import Assembler, examine_bag, find_cameras
from scene_reasoning.sensors.health import Finding, Troubles, Watch
from scene_reasoning.sensors.messages import stamp_of

RATE = 10


def stream_of(seconds, change=lambda topic, message, time: message, space="/cam", frame="eye"):
    """The messages of each moment. `change` may alter one, or give None to lose it."""
    static, *rest = recording(np.arange(seconds * RATE) / RATE, space, frame)
    moments = [[(topic, change(topic, message, i / RATE)) for topic, message in rest[4 * i : 4 * i + 4]] for i in range(seconds * RATE)]
    return [[static], *([item for item in moment if item[1]] for moment in moments)]


def watched(change, seconds=12, **link):
    """A live camera's finding after each second."""
    assembler = Assembler(Settings())
    assembler.use(find_cameras({topic: message.__msgtype__ for topic, message in recording()}, Settings())[0])
    watch, findings = Watch(assembler.streams[0], 4, 0), []
    for index, moment in enumerate(stream_of(seconds, change)):
        for item in moment:
            assembler.add(*item)
            list(assembler.frames())
        if index and index % RATE == 0:
            findings.append(watch.look(index / RATE, **link))
    return findings


def lost(chosen, after=0.0):
    return lambda topic, message, time: None if topic in chosen and time >= after else message


def stamped(chosen, stamp):
    def change(topic, message, time):
        if topic in chosen:
            holder = message.transforms[0] if topic == "/tf" else message
            holder.header = header(stamp(stamp_of(holder)), holder.header.frame_id)
        return message

    return change


def damaged(topic, message, time):
    if topic == COLOR and time % 1 < 0.2:
        message.data = message.data[:9]
    return message


TROUBLES = {
    "no camera_info": (lost([INFO]), f"nothing has arrived on {INFO}"),
    "unplugged": (lost([COLOR, DEPTH], 2), f"nothing is arriving on {COLOR} or {DEPTH}; check that the camera is plugged in"),
    "no localisation": (lost(["/tf"]), "no transform from 'map' to 'eye'"),
    "localisation stops": (lost(["/tf"], 2), "s behind the images; check that its publisher runs"),
    "transforms from the past": (stamped(["/tf"], lambda stamp: stamp - 112 * SECOND), "one clock (chrony"),
    "transforms 112 s ahead": (stamped(["/tf"], lambda stamp: stamp + 112 * SECOND), "one clock (chrony"),
    "transforms 3 s ahead": (stamped(["/tf"], lambda stamp: stamp + 3 * SECOND), "one clock (chrony"),
    "drift": (stamped([COLOR], lambda stamp: stamp + (stamp > at(2)) * 60 * SECOND), "s apart, and max_skew allows 0.05 s"),
    "no /clock": (stamped([COLOR, DEPTH], lambda stamp: 0), "do not advance; if its driver has use_sim_time, publish /clock"),
    "some images damaged": (damaged, f"frames were dropped: the image on {COLOR} cannot be used"),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_each_trouble_is_logged_with_its_fix_within_ten_seconds_and_lasts(trouble):
    change, said = TROUBLES[trouble]
    findings, troubles = watched(change), Troubles()
    logged = [news for finding in findings[:10] for news in troubles.news([finding])]
    assert logged
    assert all(said in finding.message and not finding.ok for finding in (logged[-1], findings[-1]))


def test_a_sound_camera_is_never_in_trouble_even_with_a_clock_offset_that_its_transforms_share():
    findings = watched(lost([]), 5, best_effort={COLOR}, lateness=112.0)
    assert all(finding.ok for finding in findings)
    assert "stamped 112.0 s before this computer's clock" in findings[-1].message
    assert findings[-1].values[COLOR] == "50 messages, 10.0 Hz, best effort"


def test_old_poses_from_a_clock_ahead_are_not_used_in_silence():
    last = watched(TROUBLES["transforms 3 s ahead"][0])[-1]
    assert last.values["frames"] > 30
    assert "transforms are stamped 3.0 s ahead" in last.message


def test_best_effort_that_loses_images_is_named():
    last = watched(lambda topic, message, time: None if topic == COLOR and time % 1 else message, 5, best_effort={COLOR, DEPTH})[-1]
    assert f"1.0 of 10.0 images a second arrive on {COLOR}: its QoS is best effort" in last.message
    assert not last.ok


def test_images_lost_to_best_effort_are_not_blamed_on_the_cable():
    message = watched(lost([DEPTH], 1), 6, best_effort={DEPTH})[-1].message
    assert message.startswith(f"only 0.0 of 10.0 images a second arrive on {DEPTH}")
    assert "plugged" not in message


def test_the_log_tells_each_cause_once_a_minute_and_its_end():
    reports = [Finding("a", False, f"{n} lost") for n in range(70)] + [Finding("a", False, "other")] * 2 + [Finding("a", True, "fine")] * 2
    troubles = Troubles()
    assert [news.message for report in reports for news in troubles.news([report])] == ["3 lost", "63 lost", "other", "fine"]


def bag_findings(path, *streams, begin=START):
    messages = [item for moments in zip(*streams, strict=True) for moment in moments for item in moment]
    return {finding.part: finding for finding in examine_bag(write_bag(path / "bag", messages, begin=begin), Settings(frame_rate=1))}


def test_a_camera_that_is_unplugged_during_a_bag_is_named(tmp_path):
    rear = stream_of(14, lambda topic, message, time: message if time < 2 else None, "/rear", "back")
    findings = bag_findings(tmp_path, stream_of(14), rear, begin=at(112))
    assert [(part, finding.ok) for part, finding in findings.items()] == [("bag", True), ("camera cam", True), ("camera rear", False)]
    assert "no frame in the last 13 s: nothing is arriving on /rear/color/image_raw" in findings["camera rear"].message
    assert "clock offset" in findings["camera cam"].message


def test_frames_that_still_wait_at_the_end_of_a_bag_are_counted_as_lost(tmp_path):
    assert "gave 2 frames and lost 3: the transform" in bag_findings(tmp_path, stream_of(5, lost(["/tf"], 2)))["camera cam"].message
