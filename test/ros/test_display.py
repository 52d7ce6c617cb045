from itertools import takewhile

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointField
from visualization_msgs.msg import Marker, MarkerArray

from scene_reasoning.ros.conversions import MARKERS, cloud_message, header, side_by_side
from scene_reasoning.ros.display import TOPICS
from scene_reasoning.ros.markers import CHANGE_COLORS, answer_markers, scene_markers
from scene_reasoning.ros.messages import make_message
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Answer, Change, Scene, SceneObject, Snapshot

MUG = SceneObject(1, "café mug", "red", (1, 2, 3), (0.4, 0.2, 0.1), yaw=np.pi / 2)
CAPTION = "The red café mug was moved from the desk to the cabinet by the window."
CHANGES = [
    Change(1, 2, "move", 1, "café mug", "red", (0, 0, 3), (1, 2, 3), CAPTION, 0.9, 0, SECOND),
    Change(2, 2, "remove", 7, "book", None, (5, 5, 0), None, "The book is gone.", 0.9, 0, SECOND),
]


def drawn(snapshot, seconds):
    scene = Scene(Snapshot(snapshot, 0, seconds * SECOND, np.eye(4), np.eye(4)), [MUG], changes=CHANGES)
    markers = deserialize_message(serialize_message(make_message(MARKERS, **scene_markers(scene, "map"))), MarkerArray).markers
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    cleared = {marker.ns for marker in takewhile(lambda marker: marker.action == Marker.DELETEALL, markers)}
    assert cleared == {"objects", "labels", "changes", "arrows", "captions"}
    return {(marker.ns, marker.id): marker for marker in markers if marker.action == Marker.ADD}


def test_boxes_arrows_and_readable_captions():
    markers = drawn(2, 1)
    corners = np.array([(point.x, point.y, point.z) for point in markers["objects", 0].points])
    assert len(corners) == 24
    assert np.ptp(corners, axis=0) == pytest.approx((0.2, 0.4, 0.1))
    assert [(point.x, point.y) for point in markers["arrows", 1].points] == [(0, 0), (1, 2)]
    assert ("arrows", 2) not in markers
    kinds = [markers[key].type for key in (("objects", 0), ("arrows", 1), ("changes", 1), ("captions", 1))]
    assert kinds == [Marker.LINE_LIST, Marker.ARROW, Marker.CUBE, Marker.TEXT_VIEW_FACING]
    assert markers["changes", 2].color.r == pytest.approx(CHANGE_COLORS["remove"][0])
    caption = markers["captions", 1]
    assert caption.text.replace("\n", " ") == CAPTION.replace("é", "e")
    assert max(map(len, caption.text.splitlines())) <= 32
    assert 0 < caption.scale.x < caption.scale.z


def test_old_changes_and_old_answers_go_away():
    assert {group for group, _ in drawn(400, 4000)} == {"objects", "labels"}
    shown = make_message(MARKERS, **answer_markers(Answer("?", "answered", "red", "It is red.", (MUG,)), "map")).markers
    cleared = make_message(MARKERS, **answer_markers(Answer("?", "not_seen", None, "I have not seen one."), "map")).markers
    assert [(marker.ns, marker.id, Marker.DELETE) for marker in shown] == [(marker.ns, marker.id, marker.action) for marker in cleared]


def test_the_cloud_packs_colour_as_pcl_does():
    fields = cloud_message(np.array([[1, 2, 3]], np.float32), np.array([[0x11, 0x22, 0x33]], np.uint8), header("map", 0))
    cloud = make_message(TOPICS["cloud"], **fields)
    assert {field.datatype for field in cloud.fields} == {PointField.FLOAT32}
    assert {field.name: field.offset for field in cloud.fields} == {"x": 0, "y": 4, "z": 8, "rgb": 12}
    assert np.frombuffer(cloud.data, "<f4")[:3].tolist() == [1, 2, 3]
    assert np.frombuffer(cloud.data, "<u4")[3] == 0x112233


def test_before_is_left_of_after_whatever_their_sizes():
    image = side_by_side([(np.full((900, 300, 3), 50, np.uint8), np.full((1, 2, 3), 200, np.uint8))], header("map", 0))
    image = make_message(TOPICS["change_image"], **image)
    pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
    assert pixels[image.height // 2, [image.width // 4, image.width * 3 // 4], 0].tolist() == [50, 200]
