"""Records become the fields of ROS messages. They are plain dictionaries, so that a bag can be written without ROS."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from scene_reasoning.scene import records
from scene_reasoning.scene.frame import SECOND, Array, Pose

Fields: TypeAlias = dict[str, Any]

ANSWER = "scene_reasoning_interfaces/msg/Answer"
CHANGE = "scene_reasoning_interfaces/msg/Change"
OBJECT = "scene_reasoning_interfaces/msg/SceneObject"
FOUND = "scene_reasoning_interfaces/msg/FoundObject"
ALERT = "scene_reasoning_interfaces/msg/Alert"
WATCH = "scene_reasoning_interfaces/msg/Watch"
MARKERS = "visualization_msgs/msg/MarkerArray"
_FLOAT32 = 7
"""Of PointField."""
_PICTURE = (320, 240)
_GUTTER = 4


def time_message(stamp: int) -> Fields:
    seconds, nanoseconds = divmod(int(stamp), SECOND)
    return {"sec": seconds, "nanosec": nanoseconds}


def header(frame: str, stamp: int) -> Fields:
    return {"frame_id": frame, "stamp": time_message(stamp)}


def point(position: Sequence[float] | Array | None) -> Fields:
    """Of a Point or a Vector3."""
    x, y, z = (math.nan,) * 3 if position is None else map(float, position)
    return {"x": x, "y": y, "z": z}


def object_message(thing: records.SceneObject) -> Fields:
    return {
        "id": thing.id,
        "label": thing.label,
        "color": thing.color or "",
        "position": point(thing.position),
        "size": point(thing.size),
        "yaw": float(thing.yaw),
        "first_seen": time_message(thing.first_seen),
        "last_seen": time_message(thing.last_seen),
        "state": thing.state,
        "confidence": float(thing.confidence),
        "material": thing.material or "",
        "shape": thing.shape or "",
        "zone": thing.zone or "",
        "name": thing.name or "",
        "support": thing.support or 0,
    }


def found_message(found: records.Found, stamped: Fields) -> Fields:
    poses = {name: pose_message(pose, stamped) for name in ("approach", "seen_from") if (pose := getattr(found, name))}
    return object_message(found.object) | poses


def pose_message(stance: records.Stance, stamped: Fields) -> Fields:
    """Of a PoseStamped."""
    orientation = {"z": math.sin(stance.yaw / 2), "w": math.cos(stance.yaw / 2)}
    return {"header": stamped, "pose": {"position": point(stance.position), "orientation": orientation}}


def alert_message(alert: records.Alert, pictures: Sequence[bytes], frame: str) -> Fields:
    """`pictures` are the JPEG files from before and after, or none."""
    images = [{"header": header(frame, alert.stamp), "format": "jpeg", "data": np.frombuffer(data, np.uint8)} for data in pictures]
    return vars(alert) | {"stamp": time_message(alert.stamp)} | dict(zip(("before", "after"), images, strict=False))


def change_message(change: records.Change, frame: str) -> Fields:
    return {
        "header": header(frame, change.latest),
        "id": change.id,
        "snapshot": change.snapshot,
        "type": change.type,
        "object": change.object,
        "label": change.label,
        "color": change.color or "",
        "from_position": point(change.source),
        "to_position": point(change.target),
        "from_place": change.source_place or "",
        "to_place": change.target_place or "",
        "old_object": change.old_object or 0,
        "old_label": change.old_label or "",
        "old_color": change.old_color or "",
        "supersedes": change.supersedes or 0,
        "caption": change.caption,
        "confidence": float(change.confidence),
        "engine": change.engine,
        "earliest": time_message(change.earliest),
        "latest": time_message(change.latest),
        "zone": change.zone or "",
        "from_zone": change.source_zone or "",
        "size": point(change.size),
    }


def answer_message(answer: records.Answer, stamped: Fields) -> Fields:
    return {
        "header": stamped,
        "question": answer.question,
        "status": answer.status,
        "answer": answer.answer or "",
        "sentence": answer.sentence,
        "objects": [thing.id for thing in answer.objects],
        "positions": [point(thing.position) for thing in answer.objects],
        "confidence": float(answer.confidence),
        "engine": answer.engine,
        "as_of": answer.as_of or 0,
        "targets": list(answer.targets),
        "landmarks": list(answer.landmarks),
        "conversation": answer.conversation,
    }


def cloud_message(xyz: Array, rgb: Array | None, stamped: Fields) -> Fields:
    """In PCL's layout, which RViz reads: the colour, if there is one, is packed into the bytes of a float."""
    points = np.zeros(len(xyz), [("xyz", "<f4", 3), ("bgr", "u1", 3), ("alpha", "u1")])
    points["xyz"], points["bgr"] = xyz, 0 if rgb is None else rgb[:, ::-1]
    names = ("x", "y", "z") if rgb is None else ("x", "y", "z", "rgb")
    fields = [{"name": name, "offset": 4 * i, "datatype": _FLOAT32, "count": 1} for i, name in enumerate(names)]
    layout = {"height": 1, "width": len(xyz), "fields": fields, "point_step": points.itemsize, "row_step": points.nbytes}
    return {"header": stamped, **layout, "is_dense": True, "data": points.view(np.uint8)}


def transforms_message(parent_from_child: Pose, child: str, stamped: Fields) -> Fields:
    rotation = dict(zip("xyzw", Rotation.from_matrix(parent_from_child[:3, :3]).as_quat().tolist(), strict=True))
    transform = {"translation": point(parent_from_child[:3, 3]), "rotation": rotation}
    return {"transforms": [{"header": stamped, "child_frame_id": child, "transform": transform}]}


def side_by_side(pairs: Sequence[tuple[Array, Array]], stamped: Fields) -> Fields:
    """A row for each change: before on the left, after on the right."""
    pixels = np.vstack([np.hstack([_tile(before, "before"), _tile(after, "after")]) for before, after in pairs])
    return image_message(pixels, stamped)


def image_message(pixels: Array, stamped: Fields) -> Fields:
    """Of an Image, from height x width x RGB."""
    height, width = pixels.shape[:2]
    return {"header": stamped, "height": height, "width": width, "encoding": "rgb8", "step": 3 * width, "data": pixels.ravel()}


def _tile(picture: Array, title: str) -> Array:
    scale = min(_PICTURE[0] / picture.shape[1], _PICTURE[1] / picture.shape[0])
    width, height = max(1, int(picture.shape[1] * scale)), max(1, int(picture.shape[0] * scale))
    tile = np.zeros((_PICTURE[1] + 2 * _GUTTER, _PICTURE[0] + 2 * _GUTTER, 3), np.uint8)
    top, left = (tile.shape[0] - height) // 2, (tile.shape[1] - width) // 2
    tile[top : top + height, left : left + width] = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    cv2.rectangle(tile, (0, 0), (72, 26), (0, 0, 0), cv2.FILLED)
    cv2.putText(tile, title, (8, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
    return tile
