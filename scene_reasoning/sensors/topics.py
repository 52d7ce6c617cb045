"""Finds each camera's colour, depth and camera_info topics among a bag's or a running system's, by their names and types."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from posixpath import commonpath, dirname, join

from scene_reasoning.config import CameraTopics, Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE
from scene_reasoning.sensors.presets import PRESETS

_RESOLUTIONS = {"hd", "qhd", "sd"}
_NEITHER = {"ir", "infra", "infrared", "confidence", "disparity", "thermal", "change", "mask", "segmentation", "colorized"}
_SECOND_CHOICE = {"mono", "gray", "left", "right", "preview", "stereo", "fisheye"}


@dataclass(frozen=True)
class Camera:
    name: str
    color: str
    depth: str
    color_info: str
    depth_info: str = ""
    """Empty if the colour image's calibration serves both."""
    frame: str = ""
    color_rectified: bool = False
    depth_rectified: bool = False

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.color, self.depth, self.color_info, self.depth_info)))


def find_cameras(types: Mapping[str, str], settings: Settings, namespace: str = "/") -> tuple[list[Camera], str]:
    """The cameras that the settings ask for, or else all in the namespace, given each topic's type.

    One camera's fault must not stop the others, so it is returned beside them. It is an error only if none is left.
    """
    given = dict.fromkeys(settings.cameras, CameraTopics()) | dict(settings.topics) or {"": CameraTopics()}
    cameras, faults = [], []
    for place, own in given.items():
        try:
            pairs = _search(types, settings, place, own, namespace)
        except SensorError as error:
            faults.append(str(error))
            continue
        for name, (color, depth) in sorted(pairs.items()):
            try:
                cameras.append(_camera(name, color, depth, own, types, namespace))
            except SensorError as error:
                faults.append(str(error))
    if not cameras:
        raise SensorError(" ".join(faults))
    return cameras, " ".join(faults)


def transform_topics(cameras: Iterable[Camera]) -> list[str]:
    """/tf and /tf_static, and the same in each namespace above a camera, where robots that share a network keep theirs."""
    spaces = {"/"} | {camera.depth[: slash.end()] for camera in cameras for slash in re.finditer("/", dirname(camera.depth))}
    return sorted(space + name for space in spaces for name in ("tf", "tf_static"))


def of_type(types: Mapping[str, str], *wanted: str) -> str:
    """The topics of these types, for an error message. The nodes' own picture is no camera's."""
    found = sorted(topic for topic, kind in types.items() if kind in wanted and not topic.endswith("/scene_reasoning/change_image"))
    return ", ".join(found[:24]) + (f" and {len(found) - 24} more" if len(found) > 24 else "") or "none"


def _search(types: Mapping[str, str], settings: Settings, place: str, own: CameraTopics, namespace: str) -> dict[str, tuple[str, str]]:
    """The colour and depth topics of each camera under `place`, by the camera's name."""
    if own.color and own.depth:
        return {place: (join(namespace, own.color), join(namespace, own.depth))}
    space = join(namespace, place)
    images = sorted(topic for topic, kind in types.items() if kind in (IMAGE, COMPRESSED_IMAGE) and _within(topic, space))
    images = [topic for topic in images if not _words(topic[len(space) :]) & _NEITHER]
    # A part such as "depth_camera" names the device, unless nothing else could be depth.
    depths = [topic for topic in images if _is_depth(re.sub(r"depth_?(cam|sensor)", "", _base(topic)))]
    depths = depths or [topic for topic in images if _is_depth(topic)]
    colors = [topic for topic in images if topic not in depths and not topic.endswith("/compressedDepth")]
    preset = PRESETS.get(settings.camera)
    if preset:
        colors = [topic for topic in colors if _base(topic).endswith(preset.colors)]
        depths = [topic for topic in depths if _base(topic).endswith(preset.depths)]
    colors, depths = [join(namespace, own.color)] if own.color else colors, [join(namespace, own.depth)] if own.depth else depths
    if not colors or not depths:
        missing = " and no ".join(name for name, found in (("colour image", colors), ("depth image", depths)) if not found)
        where = (f" of the {settings.camera} driver" if preset else "") + (f" under {space}" if space != "/" else "")
        images_found = of_type(types, IMAGE, COMPRESSED_IMAGE)
        fix = (
            preset.hint
            if preset
            else ""
            if images_found == "none"
            else "If two of them are an RGB-D camera, name them in the setting topics."
        )
        raise SensorError(f"Found no {missing} topic{where}. Image topics: {images_found}. {fix}".strip())
    pairs: dict[str, tuple[str, str]] = {}
    for depth in sorted(depths, key=_depth_rank, reverse=True):
        color = max(colors, key=lambda color: _color_rank(color, depth, types))
        if color not in (taken for taken, _ in pairs.values()):
            pairs.setdefault(_name(color, depth), (color, depth))
    return pairs


def _camera(name: str, color: str, depth: str, own: CameraTopics, types: Mapping[str, str], namespace: str) -> Camera:
    color, depth = _transport(color, types, "/compressed"), _transport(depth, types, "/compressedDepth", "/compressed")
    color_info = join(namespace, own.color_info) if own.color_info else _info(color, types)
    depth_info = join(namespace, own.depth_info) if own.depth_info else _info(depth, types)
    color_info = color_info or (depth_info if _is_aligned(depth) else "")
    if not color_info:
        raise SensorError(
            f"Found no camera_info topic beside {color}, so the camera's calibration is missing. "
            f"CameraInfo topics: {of_type(types, CAMERA_INFO)}. Publish or record it, or name it in the setting topics."
        )
    for topic, kinds in {color: (IMAGE, COMPRESSED_IMAGE), depth: (IMAGE, COMPRESSED_IMAGE), color_info: (CAMERA_INFO,)}.items():
        if types.get(topic) not in kinds:
            raise SensorError(f"Found no {kinds[0]} topic {topic}. Topics of that type: {of_type(types, *kinds)}.")
    if depth_info and types.get(depth_info) != CAMERA_INFO:
        raise SensorError(f"Found no {CAMERA_INFO} topic {depth_info}. Topics of that type: {of_type(types, CAMERA_INFO)}.")
    depth_info = "" if depth_info == color_info else depth_info
    color_rectified = "rect" in _words(color)
    depth_rectified = "rect" in _words(depth) or (color_rectified and not depth_info)
    if own.rectified is not None:
        color_rectified = depth_rectified = own.rectified
    return Camera(name, color, depth, color_info, depth_info, own.frame.lstrip("/"), color_rectified, depth_rectified)


def _within(topic: str, space: str) -> bool:
    return f"{topic}/".startswith(space.rstrip("/") + "/")


def _base(topic: str) -> str:
    """Without its image transport."""
    return re.sub(r"/compressed(Depth)?$", "", topic)


def _transport(topic: str, types: Mapping[str, str], *suffixes: str) -> str:
    return next((topic + suffix for suffix in ("", *suffixes) if topic + suffix in types), topic)


def _words(topic: str) -> set[str]:
    return set(re.findall(r"[a-z]+", _base(topic).lower()))


def _is_depth(topic: str) -> bool:
    return "depth" in re.findall(r"[a-z]+", topic.lower()) or topic.endswith(("/stereo/image_raw", "/compressedDepth"))


def _is_aligned(depth: str) -> bool:
    return bool(_words(depth) & {"aligned", "registered", "rgb", "color"})


def _info(image: str, types: Mapping[str, str]) -> str:
    """The camera_info in the innermost namespace that holds the image."""
    spaces = {topic: dirname(topic).removesuffix("/info") for topic, kind in sorted(types.items()) if kind == CAMERA_INFO}
    around = [topic for topic, space in spaces.items() if _within(image, space)]
    return max(
        around, key=lambda topic: (len(spaces[topic]), len(_words(topic) & _words(image)), topic.endswith("/camera_info")), default=""
    )


def _shared(color: str, depth: str) -> list[str]:
    """The parts of two topics' names that tell their camera from others."""
    parts = [part for part in _base(color).split("/")[1:-1] if part in depth.split("/")]
    return [part for part in parts if part != "image"]


def _name(color: str, depth: str) -> str:
    return "/".join(part for part in _shared(color, depth) if part not in _RESOLUTIONS) or "camera"


def _depth_rank(depth: str) -> tuple[object, ...]:
    words = _words(depth)
    return _is_aligned(depth), "qhd" in words, "hd" in words, not depth.endswith("/compressed"), depth == _base(depth), "raw" in words


def _color_rank(color: str, depth: str, types: Mapping[str, str]) -> tuple[object, ...]:
    words = _words(color)
    return (
        commonpath([color, depth]).rstrip("/").count("/"),
        len(_shared(color, depth)),
        bool(_info(color, types)),
        not (words - _words(depth)) & _SECOND_CHOICE,
        bool(words & {"rgb", "color", "colour"}),
        # Stereo cameras compute depth from rectified images, and do not say so in its name.
        ("rect" in words) == ("rect" in _words(depth) or _base(depth).endswith("depth_registered")),
        color == _base(color),
        -len(color),
    )
