"""Finds each camera's topics among a bag's or a running system's: by type, content, frame and calibration, and then by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from posixpath import commonpath, dirname, join
from typing import NamedTuple

from scene_reasoning.config import CameraTopics, Settings
from scene_reasoning.errors import SensorError
from scene_reasoning.sensors.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, IMAGES, POSES, RGBD, RTABMAP_RGBD, TRANSFORMS
from scene_reasoning.sensors.presets import PRESETS
from scene_reasoning.sensors.samples import Sample

_COLOR_TRANSPORTS = ("", "/compressed", "/zstd")
_DEPTH_TRANSPORTS = ("", "/compressedDepth", "/zstd", "/compressed")
_VIDEO_TRANSPORTS = ("/theora", "/ffmpeg", "/foxglove", "/svtav1", "/h264", "/libav")
_TRANSPORT = re.compile(f"({'|'.join((*_DEPTH_TRANSPORTS[1:], *_VIDEO_TRANSPORTS))})$")
_RESOLUTIONS = {"hd", "qhd", "sd"}
_NEITHER = {"ir", "infra", "infrared", "confidence", "disparity", "thermal", "amplitude", "intensity", "change", "mask", "colorized"}
_NEITHER |= {"segmentation", "semantic", "label", "labels"}
"""Pictures that are encoded just as colour or depth is, so that only their names tell."""
_SECOND_CHOICE = {"mono", "gray", "right", "left", "preview", "stereo", "fisheye"}
_DRAWN_ON = {"seg", "debug", "annotated", "overlay", "detections", "result", "viz"}
_NOT_THE_ROBOTS = re.compile("goal|initial|target|setpoint|command|desired|clicked|marker")
_UNSEEN = Sample("other", "")


@dataclass(frozen=True)
class Camera:
    """One RGB-D camera's topics. For a combined RGBD message, all four are the same."""

    name: str
    color: str
    depth: str
    color_info: str
    depth_info: str = ""
    """Empty if the colour image's calibration serves both."""
    frame: str = ""
    color_rectified: bool = False
    depth_rectified: bool = False
    depth_scale: float = 0.0
    """Its own, in place of the setting."""
    extrinsics: tuple[float, ...] = ()
    """`color_from_depth`, flattened, where the source states it outside TF."""
    pose_topics: tuple[str, ...] = field(default=(), compare=False)
    """Those that may give its robot's pose, best first. They come and go without making it another camera."""

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.color, self.depth, self.color_info, self.depth_info))))

    @property
    def combined(self) -> bool:
        return self.color == self.color_info


def find_cameras(
    types: Mapping[str, str], settings: Settings, namespace: str = "/", samples: Mapping[str, Sample] | None = None
) -> tuple[list[Camera], str]:
    """The cameras that the settings ask for, or else all in the namespace, given each topic's type and what is known of its content.

    One camera's fault must not stop the others, so it is returned beside them. It is an error only if none is left.
    """
    graph, cameras, faults = _Graph(types, samples or {}, settings, namespace), [], []
    for place, own in _places(settings).items():
        try:
            pairs = graph.search(place, own)
        except SensorError as error:
            faults.append(str(error))
            continue
        for name, (color, depth) in sorted(pairs.items()):
            try:
                cameras.append(graph.camera(name, color, depth, own))
            except SensorError as error:
                faults.append(str(error))
    if not cameras:
        raise SensorError(" ".join(faults))
    return [replace(camera, pose_topics=_pose_topics(camera, cameras, types)) for camera in cameras], " ".join(faults)


def worth_sampling(types: Mapping[str, str], settings: Settings, namespace: str = "/") -> list[str]:
    """The topics whose content may decide the choice. Of an image that is offered raw, no other transport is needed."""
    spaces = [join(namespace, place) for place, own in _places(settings).items() if not (own.color and own.depth)]
    return [
        topic
        for topic, kind in sorted(types.items())
        if kind in (*IMAGES, CAMERA_INFO, *RGBD) and any(_within(topic, space) for space in spaces) and not _is_own(topic)
        if (topic == _base(topic) or _base(topic) not in types) and not topic.endswith(_VIDEO_TRANSPORTS)
        if not (kind == COMPRESSED_IMAGE and types.get(dirname(topic)) == IMAGE)
    ]


def transform_topics(cameras: Iterable[Camera]) -> list[str]:
    """/tf and /tf_static, and the same in each namespace above a camera, where robots that share a network keep theirs."""
    spaces = {"/"} | {camera.depth[: slash.end()] for camera in cameras for slash in re.finditer("/", camera.depth)}
    return sorted(space + name for space in spaces for name in ("tf", "tf_static"))


def of_type(types: Mapping[str, str], *wanted: str) -> str:
    """The topics of these types, for an error message."""
    found = sorted(topic for topic, kind in types.items() if kind in wanted and not _is_own(topic))
    return ", ".join(found[:24]) + (f" and {len(found) - 24} more" if len(found) > 24 else "") or "none"


class _Image(NamedTuple):
    """One picture, over whichever transports carry it."""

    base: str
    sample: Sample
    is_depth: bool


class _Graph:
    """Pairs each depth image with the colour image that fits it best."""

    def __init__(self, types: Mapping[str, str], samples: Mapping[str, Sample], settings: Settings, namespace: str) -> None:
        self._types, self._samples, self._namespace = types, samples, namespace
        self._driver, self._preset = settings.camera, PRESETS.get(settings.camera)

    def search(self, place: str, own: CameraTopics) -> dict[str, tuple[str, str]]:
        """The colour and depth topics of each camera under `place`, by the camera's name."""
        space, given = join(self._namespace, place), [topic and join(self._namespace, topic) for topic in (own.color, own.depth)]
        if combined := next((topic for topic in given if self._types.get(topic) in RGBD), None):
            return {place: (combined, combined)}
        if all(given):
            return {place: (given[0], given[1])}
        colors, depths = self._images(space)
        colors = [_Image(given[0], self._sample(given[0]), False)] if given[0] else colors
        depths = [_Image(given[1], self._sample(given[1]), True)] if given[1] else depths
        pairs = self._pairs(colors, depths, any(given))
        # A combined message often repeats the images of separate topics.
        frames = {self._sample(color).frame for color, _ in pairs.values()}
        for topic, kind in sorted(self._types.items()):
            frame = self._sample(topic).frame
            if kind in RGBD and _within(topic, space) and not any(given) and (not frames or (frame and not frames & {frame, ""})):
                pairs.setdefault(_name(topic, topic), (topic, topic))
                frames.add(frame)
        if not pairs:
            raise SensorError(self._describe_lack(space, colors, depths))
        return pairs

    def camera(self, name: str, color: str, depth: str, own: CameraTopics) -> Camera:
        types, frame = self._types, own.frame.lstrip("/")
        if types.get(color) in RGBD:
            rectified = types[color] in RTABMAP_RGBD if own.rectified is None else own.rectified
            return Camera(name, color, color, color, color, frame, rectified, rectified, own.depth_scale)
        color, depth = self._transport(color, _COLOR_TRANSPORTS), self._transport(depth, _DEPTH_TRANSPORTS)
        color_info = join(self._namespace, own.color_info) if own.color_info else self._info(color)
        depth_info = join(self._namespace, own.depth_info) if own.depth_info else self._info(depth)
        color_info = color_info or (depth_info if _is_aligned(depth) or _same_frame(self._sample(color), self._sample(depth)) else "")
        if not color_info:
            raise SensorError(
                f"Found no camera_info topic beside {color}, so the camera's calibration is missing. "
                f"CameraInfo topics: {of_type(types, CAMERA_INFO)}. Publish or record it, or name it in the setting topics."
            )
        for topic, kinds in ((color, IMAGES), (depth, IMAGES), (color_info, (CAMERA_INFO,)), (depth_info, (CAMERA_INFO,))):
            if topic and types.get(topic) not in kinds:
                raise SensorError(f"Found no {kinds[0]} topic {topic}. Topics of that type: {of_type(types, *kinds)}.")
        depth_info = "" if depth_info == color_info else depth_info
        color_rectified = "rect" in _words(color)
        depth_rectified = "rect" in _words(depth) or (color_rectified and not depth_info)
        if own.rectified is not None:
            color_rectified = depth_rectified = own.rectified
        return Camera(name, color, depth, color_info, depth_info, frame, color_rectified, depth_rectified, own.depth_scale)

    def _images(self, space: str) -> tuple[list[_Image], list[_Image]]:
        """The colour and the depth images in a namespace."""
        transports = defaultdict(set)
        for topic, kind in sorted(self._types.items()):
            # Any other plugin's topic lies just below its raw image.
            is_unknown = kind == COMPRESSED_IMAGE and topic == _base(topic) and self._types.get(dirname(topic)) == IMAGE
            if kind in IMAGES and _within(topic, space) and not (is_unknown or _is_own(topic) or topic.endswith(_VIDEO_TRANSPORTS)):
                transports[_base(topic)].add(topic.removeprefix(_base(topic)))
        # A part such as "depth_camera" names the device, unless nothing else could be depth.
        named = {base for base in transports if _says_depth(re.sub(r"depth_?(cam|sensor)", "", base))}
        named |= {base for base, suffixes in transports.items() if suffixes == {"/compressedDepth"}}
        if not named and not any(self._sample(base).content == "depth" for base in transports):
            named = {base for base in transports if _says_depth(base)}
        images = []
        for base in transports:
            sample = self._sample(base)
            # Depth that was compressed as a picture is gray, and gets its own message later.
            is_depth = sample.content == "depth" or (sample.content in ("gray", "other") and base in named)
            suits_preset = not self._preset or base.endswith(self._preset.depths if is_depth else self._preset.colors)
            images += [_Image(base, sample, is_depth)] if suits_preset else []
        colors = [image for image in images if not image.is_depth]
        # Depth that is drawn in colours, or colour that is warped into the depth's view, serves only where there is no other.
        return [image for image in colors if image.base not in named] or colors, [image for image in images if image.is_depth]

    def _pairs(self, colors: list[_Image], depths: list[_Image], given: bool) -> dict[str, tuple[str, str]]:
        wishes = []
        for depth in depths:
            usable = [color for color in colors if given or not (_words(color.base) ^ _words(depth.base)) & _NEITHER]
            wishes += [(max(usable, key=lambda color: self._color_rank(color, depth)), depth)] if usable else []
        pairs: dict[str, tuple[str, str]] = {}
        for color, depth in sorted(wishes, key=lambda wish: self._depth_rank(*wish), reverse=True):
            if color.base not in (taken for taken, _ in pairs.values()):
                pairs.setdefault(_name(color.base, depth.base), (color.base, depth.base))
        return pairs

    def _color_rank(self, color: _Image, depth: _Image) -> tuple[object, ...]:
        words, content, same_frame = _words(color.base), color.sample.content, _same_frame(color.sample, depth.sample)
        extra = words - _words(depth.base)
        return (
            same_frame and content != "gray",
            _closeness(color.base, depth.base),
            len(_shared(color.base, depth.base)),
            not extra & _DRAWN_ON,
            content == "color",
            content != "gray",
            same_frame,
            bool(self._info(color.base)),
            not extra & _SECOND_CHOICE,
            "right" not in extra,
            bool(words & {"rgb", "color", "colour"}),
            # Stereo cameras compute depth from rectified images, and do not say so in its name.
            ("rect" in words) == ("rect" in _words(depth.base) or depth.base.endswith("depth_registered")),
            -len(color.base),
        )

    def _depth_rank(self, color: _Image, depth: _Image) -> tuple[object, ...]:
        words = _words(depth.base)
        return (
            len(_shared(color.base, depth.base)),
            _says_depth(depth.base),
            _same_frame(color.sample, depth.sample),
            _is_aligned(depth.base),
            "qhd" in words,
            "hd" in words,
            not self._transport(depth.base, _DEPTH_TRANSPORTS).endswith("/compressed"),
            depth.base in self._types,
            "raw" in words,
        )

    def _sample(self, topic: str) -> Sample:
        """From whichever transport shows most. Colour has no compressedDepth, and depth is ruined as a JPEG."""
        found = [self._samples[name] for suffix in _DEPTH_TRANSPORTS if (name := topic + suffix) in self._samples]
        return max(found, key=lambda sample: (sample.content == "depth", sample.content != "other"), default=_UNSEEN)

    def _transport(self, topic: str, suffixes: tuple[str, ...]) -> str:
        offered = [topic + suffix for suffix in suffixes if topic + suffix in self._types]
        readable = [name for name in offered if name not in self._samples or self._samples[name].content != "other"]
        return next(iter(readable or offered), topic)

    def _info(self, image: str) -> str:
        """The camera_info in the innermost namespace that holds the image, or else any of the image's frame and size."""
        sample, ranks = self._sample(image), {}
        for topic in sorted(topic for topic, kind in self._types.items() if kind == CAMERA_INFO):
            info, space = self._sample(topic), dirname(topic).removesuffix("/info")
            around, same_frame, same_size = _within(image, space), _same_frame(info, sample), info.size == sample.size
            if around or (same_frame and same_size):
                names = len(_words(topic) & _words(image)), topic.endswith("/camera_info")
                ranks[topic] = around * len(space) * (space != "/"), same_frame, same_size, _closeness(topic, image), *names
        return max(ranks, key=ranks.__getitem__, default="")

    def _describe_lack(self, space: str, colors: list[_Image], depths: list[_Image]) -> str:
        plain = {"colour image": colors, "depth image": depths}
        lacking = [name for name, images in plain.items() if all(_words(image.base[len(space) :]) & _NEITHER for image in images)]
        where = (f" of the {self._driver} driver" if self._preset else "") + (f" under {space}" if space != "/" else "")
        found, videos = of_type(self._types, *IMAGES), [topic for topic in self._types if topic.endswith(_VIDEO_TRANSPORTS)]
        if videos and _base(videos[0]) not in self._types:
            fix = f"Video, as on {videos[0]}, is not read; use the raw images, or /compressed and /compressedDepth."
        elif self._preset:
            fix = self._preset.hint
        elif all(image.sample.content != "other" for image in colors) and colors and not depths:
            fix = "None of them holds depth. An RGB-D camera is needed; turn on its depth stream."
        else:
            fix = "" if found == "none" else "If two of them are an RGB-D camera, name them in the setting topics."
        return f"Found no {' and no '.join(lacking or plain)} topic{where}. Image topics: {found}. {fix}".strip()


def _places(settings: Settings) -> dict[str, CameraTopics]:
    return dict.fromkeys(settings.cameras, CameraTopics()) | dict(settings.topics) or {"": CameraTopics()}


def _pose_topics(camera: Camera, cameras: list[Camera], types: Mapping[str, str]) -> tuple[str, ...]:
    """Without those of other robots: nearer by name to another camera, or in a namespace with a TF tree that is not this camera's."""
    foreign = [dirname(topic) for topic, kind in types.items() if kind == TRANSFORMS and not _within(camera.depth, dirname(topic))]
    own = [
        topic
        for topic, kind in sorted(types.items())
        if kind in POSES and not _NOT_THE_ROBOTS.search(topic) and not any(_within(topic, space) for space in foreign)
        if all(_closeness(topic, other.depth) <= _closeness(topic, camera.depth) for other in cameras)
    ]
    return tuple(sorted(own, key=lambda topic: (-_closeness(topic, camera.depth), POSES.index(types[topic]))))


def _is_own(topic: str) -> bool:
    """The nodes' own picture is no camera's."""
    return topic.endswith("/scene_reasoning/change_image")


def _within(topic: str, space: str) -> bool:
    return f"{topic}/".startswith(space.rstrip("/") + "/")


def _closeness(one: str, other: str) -> int:
    """How many leading parts two topics share."""
    return commonpath([one, other]).rstrip("/").count("/")


def _same_frame(one: Sample, other: Sample) -> bool:
    return bool(one.frame) and one.frame == other.frame


def _base(topic: str) -> str:
    """Without its image transport."""
    return _TRANSPORT.sub("", topic)


def _words(topic: str) -> set[str]:
    return set(re.findall(r"[a-z]+", _base(topic).lower()))


def _says_depth(topic: str) -> bool:
    return "depth" in _words(topic) or topic.endswith("/stereo/image_raw")


def _is_aligned(depth: str) -> bool:
    return bool(_words(depth) & {"aligned", "registered", "rgb", "color"})


def _shared(color: str, depth: str) -> list[str]:
    """The parts of two topics' names that tell their camera from others."""
    parts = [part for part in _base(color).split("/")[1:-1] if part in depth.split("/")]
    return [part for part in parts if part != "image"]


def _name(color: str, depth: str) -> str:
    return "/".join(part for part in _shared(color, depth) if part not in _RESOLUTIONS) or "camera"
