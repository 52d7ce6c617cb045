"""Every setting, with its default, unit and range. ROS parameters, YAML files and flags derive from it."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from scene_reasoning.errors import SettingsError

ROLES = ("fusion", "captioning", "questions")
"""Each has a node, named scene_reasoning_ROLE."""
OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")
"""The parameters that every node has."""
_Model = TypeVar("_Model", bound=BaseModel)


class CameraTopics(BaseModel):
    """What cannot be found automatically for one camera."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    color: str = Field(default="", description="The colour image topic")
    depth: str = Field(default="", description="The depth image topic")
    color_info: str = Field(default="", description="The colour image's camera_info topic")
    depth_info: str = Field(default="", description="The depth image's camera_info topic")
    frame: str = Field(default="", description="The colour image's optical frame, where its header names another")
    depth_scale: float = Field(default=0.0, ge=0, le=1e6, description="Its own depth_scale")
    rectified: bool | None = Field(default=None, description="Whether the images are undistorted; by default, if their topics say rect")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    camera: Literal["auto", "azure_kinect", "kinect_v1", "kinect_v2", "openni2", "realsense", "orbbec", "zed", "oak"] = Field(
        default="auto", description="The driver whose topics to look for"
    )
    cameras: tuple[str, ...] = Field(default=(), description="The namespaces of the cameras to use; by default, every camera found")
    topics: tuple[tuple[str, CameraTopics], ...] = Field(default=(), description="A mapping from a camera's name to its topics")
    fixed: bool = Field(default=False, description="The cameras never move, and have no transform to the map")
    max_skew: float = Field(default=0.05, gt=0, le=1, description="Most seconds between a colour image and its depth image")
    best_effort: bool = Field(default=False, description="Take images as best effort even from reliable publishers, as over a poor link")
    map_frame: str = Field(default="map", min_length=1, description="The frame that is fixed in the room")
    depth_scale: float = Field(
        default=0.0, ge=0, le=1e6, description="Metres in one unit of depth, such as 0.00025; 0 goes by the encoding"
    )
    plausibility: bool = Field(default=True, description="Check that calibration, gravity and poses agree with the pictures")
    frame_rate: float = Field(default=4.0, gt=0, le=60, description="Most frames used from one camera, per second of header time")
    image_size: int = Field(default=960, ge=160, le=4096, description="Images with a longer side are shrunk to this, in pixels")
    max_range: float = Field(default=6.0, gt=0, le=30, description="Depth beyond this shows only free space, in metres")
    period: float = Field(default=10.0, ge=0, description="Seconds of header time in a time step; 0 closes steps only on request")
    settle: float = Field(default=1.0, gt=0, description="Seconds without motion before a still camera's view counts")
    voxel: float = Field(default=0.02, ge=0.002, le=0.5, description="Spacing of the point cloud, in metres")
    budget: float = Field(default=0.0, ge=0, le=1e9, description="Megabytes that the store may take before old images go; 0 is no limit")
    keep_free: float = Field(default=200.0, ge=0, description="Megabytes of free disk below which no more images are stored")

    captioner: Literal["grounded", "network"] = Field(default="grounded", description="The engine that finds and words changes")
    captioner_weights: str = Field(default="", description="A weights file for the network captioner; by default, the shipped one")
    engine: Literal["auto", "program", "transvqa3d", "vlm"] = Field(
        default="auto", description="The engine that answers questions; auto is program, then the others for what that cannot"
    )
    vqa_weights: str = Field(default="", description="A weights file for transvqa3d; by default, the shipped one")
    vlm_url: str = Field(
        default="",
        pattern=r"^(https?://[^\s/@?#]+(/[^\s?#]*)?)?$",
        description="An OpenAI-compatible server, such as http://localhost:8080/v1, that is sent pictures for what the map cannot tell",
    )
    vlm_model: str = Field(default="", description="The model to ask for at vlm_url, if the server has several or insists on a name")
    vlm_timeout: float = Field(default=30.0, gt=0, le=600, description="Most seconds to wait for the visual model")
    segmenter_model: str = Field(default="facebook/sam2.1-hiera-tiny", description="A SAM 2 model: a Hugging Face name or a folder")
    naming_model: str = Field(default="google/siglip2-base-patch16-224", description="A SigLIP 2 model: a Hugging Face name or a folder")
    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$", description="Where networks run")
    threads: int = Field(default=2, ge=1, le=256, description="Most CPU threads that a network uses")

    robot_radius: float = Field(default=0.3, gt=0, le=1.5, description="Of the circle around the robot's base, in metres")
    reach: float = Field(default=1.0, gt=0, le=2.5, description="Metres from the robot's centre within which an approach pose should lie")

    scores: str = Field(default="", description="A file of refitted scores for the object map; by default, the shipped one")
    vocabulary: str = Field(default="", description="A YAML file that extends or replaces the nouns")
    places: str = Field(default="", description="A YAML file of named zones, ignored zones and muted labels")

    @field_validator("topics", mode="before")
    @classmethod
    def _pairs(cls, value: Any) -> Any:
        """Users write a mapping; pairs keep the settings hashable."""
        return tuple(value.items()) if isinstance(value, Mapping) else value

    @field_validator("camera", "captioner", "engine", "device", mode="before")
    @classmethod
    def _lower(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("captioner_weights", "vqa_weights", "segmenter_model", "naming_model", "scores", "vocabulary", "places")
    @classmethod
    def _has_home(cls, value: str) -> str:
        expanded(value)
        return value

    @field_validator("cameras", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("map_frame", mode="before")
    @classmethod
    def _without_slash(cls, value: Any) -> Any:
        """ROS 1 allowed a leading slash, which is no part of the name."""
        return value.lstrip("/") if isinstance(value, str) else value


class Source(BaseModel):
    """What the nodes read in place of topics."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    bag: str = Field(default="", description="Play this bag, or folder of bags, instead of topics, into a fresh store unless one is named")
    rate: float = Field(default=0.0, ge=0, description="The bag's speed: 1 is real time, and 0, the default, as fast as it is fused")


def checked(values: Mapping[str, Any]) -> Settings:
    """Settings from a user's values, or an error that names each wrong one."""
    return _checked(Settings, values)


def as_parameters(settings: Settings) -> dict[str, Any]:
    """Those that differ from their defaults, as a parameter file holds them."""
    values = settings.model_dump(mode="json", exclude_defaults=True)
    return values | ({"topics": dict(values["topics"])} if settings.topics else {})


def parted(values: Mapping[str, Any]) -> tuple[Settings, str, Source]:
    """The settings, the store if one is named, and the source, from parameters. ROS's own, which a dumped file holds, are passed over."""
    rest = {name: value for name, value in values.items() if name not in (*OWNED_BY_ROS, "params_file")}
    store, source = str(rest.pop("store", "")), _checked(Source, {name: rest.pop(name) for name in Source.model_fields if name in rest})
    return checked(rest), store, source


def _checked(model: type[_Model], values: Mapping[str, Any]) -> _Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        unknown = [str(key).lower() for key in values if key not in model.model_fields]
        near = [name for key in unknown for name in get_close_matches(key, model.model_fields, 1)]
        text = explain(error)
        for index, camera in enumerate(values["topics"] if isinstance(values.get("topics"), Mapping) else ()):
            text = text.replace(f"topics.{index}.1", f"topics.{camera}")
        raise SettingsError(f"Wrong settings: {text}" + (f". Did you mean {' and '.join(near)}?" if near else "")) from None


def explain(error: ValidationError) -> str:
    """One line that names the place and the cause of each fault."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {'unknown key' if fault['type'] == 'extra_forbidden' else fault['msg']}"
        for fault in error.errors()
    )


def expanded(path: str | Path) -> Path:
    """A user's path, with its home folder for a leading ~."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise SettingsError(f"The path {path} begins with an unknown home folder. Write ~/ for your own, or give the full path.") from None


def read_yaml(path: str | Path) -> Any:
    """A user's YAML file. An empty one is an empty mapping."""
    import yaml

    class Loader(yaml.SafeLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            """PyYAML would keep the last of two values in silence."""
            lines: dict[str, int] = {}
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if (name := key.value.strip()) in lines:
                    raise SettingsError(f"{path} gives {name} twice, on lines {lines[name]} and {key.start_mark.line + 1}")
                lines[name] = key.start_mark.line + 1
            return super().construct_mapping(node, deep)

    try:
        return yaml.load(expanded(path).read_bytes(), Loader) or {}
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """ROS writes nested parameters with dots: `topics.front.color`."""
    result: dict[str, Any] = {}
    for name, value in values.items():
        *parents, key = str(name).split(".")
        level = result
        for parent in parents:
            level = level.setdefault(parent, {})
            if not isinstance(level, dict):
                raise SettingsError(f"Wrong settings: {name}: {parent} already has a value")
        level |= merged(level, {key: value})
    return result


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` wins, key by key at every depth."""
    both = {name for name in base.keys() & over.keys() if isinstance(base[name], dict) and isinstance(over[name], dict)}
    return {**base, **over} | {name: merged(base[name], over[name]) for name in both}


def read_parameters(path: str | Path, namespace: str | None = None) -> dict[str, Any]:
    """The values in a plain YAML mapping, or in a ROS parameter file for the three nodes together. A key with no value is left out."""

    def sections(level: Any, name: str) -> list[tuple[str, Any]]:
        if not isinstance(level, dict) or name.count("/") > 20:
            return []
        if "ros__parameters" in level:
            if stray := [str(key) for key in level if key != "ros__parameters"]:
                raise SettingsError(f"In {path}, {stray[0]} stands beside ros__parameters; indent it further")
            return [(name or "/**", level["ros__parameters"] or {})]
        return [found for key, inner in level.items() for found in sections(inner, f"{name}/{str(key).strip('/')}")]

    content = read_yaml(path)
    found = sections(content, "")
    if found and (stray := [str(key) for key, inner in content.items() if not isinstance(inner, dict | None)]):
        raise SettingsError(f"In {path}, {stray[0]} stands outside ros__parameters; indent it")
    # A robot's file may also have sections for other packages' nodes, and for other robots.
    ours = [one for one in found if one[0].rpartition("/")[2].startswith(("*", "scene_reasoning"))] or found or [("/**", content)]
    if not (here := [section for name, section in ours if namespace is None or _reaches(name, namespace)]):
        raise SettingsError(f"{path} has no section for the namespace /{(namespace or '').strip('/')}. Name its section /**")
    if not all(isinstance(section, dict) for section in here):
        raise SettingsError(f"{path} must hold settings as lines of `name: value`")
    if namespace is None and len(robots := {name.rpartition("/")[0] for name, _ in ours if "*" not in name.rpartition("/")[0]} - {""}) > 1:
        raise SettingsError(f"{path} has sections for {' and '.join(sorted(robots))}. Give this command a file for one robot")
    return reduce(merged, (nested({name: value for name, value in section.items() if value is not None}) for section in here))


def _reaches(section: str, namespace: str) -> bool:
    """Whether a section's name, with ROS's wildcards, fits a node in a namespace. One that names no namespace fits all."""
    *spaces, node = section.strip("/").split("/")
    parts = [{"*": "/[^/]+", "**": "(/[^/]+)*"}.get(part, "/" + re.escape(part)) for part in [*spaces, *(["**"] if node == "**" else [])]]
    return not spaces or bool(re.fullmatch("".join(parts), f"/{namespace.strip('/')}".rstrip("/")))


def default_store(namespace: str = "") -> Path:
    """Each namespace has a store of its own. No ROS name holds a dot or a hyphen, so none can collide."""
    home = expanded(os.environ.get("ROS_HOME") or "~/.ros")
    return home / "scene_reasoning" / (namespace.strip("/").replace("/", ".") or "no-namespace")
