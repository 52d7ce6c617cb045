"""Every setting, with its default, unit and range. ROS parameters, YAML files and flags derive from it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from scene_reasoning.errors import SettingsError


class CameraTopics(BaseModel):
    """What cannot be found automatically for one camera."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    color: str = Field(default="", description="The colour image topic")
    depth: str = Field(default="", description="The depth image topic")
    color_info: str = Field(default="", description="The colour image's camera_info topic")
    depth_info: str = Field(default="", description="The depth image's camera_info topic")
    frame: str = Field(default="", description="The colour image's optical frame, where its header names another")
    rectified: bool | None = Field(default=None, description="Whether the images are undistorted; by default, if their topics say rect")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    camera: Literal["auto", "azure_kinect", "kinect_v1", "kinect_v2", "openni2", "realsense", "orbbec", "zed", "oak"] = Field(
        default="auto", description="The driver whose topics to look for"
    )
    cameras: tuple[str, ...] = Field(default=(), description="The namespaces of the cameras to use; by default, every camera found")
    topics: tuple[tuple[str, CameraTopics], ...] = Field(default=(), description="A mapping from a camera's name to its topics")
    fixed: bool = Field(default=False, description="One camera that never moves and has no transform to the map")
    max_skew: float = Field(default=0.05, gt=0, le=1, description="Most seconds between a colour image and its depth image")
    best_effort: bool = Field(default=False, description="Take images as best effort even from reliable publishers, as over a poor link")
    map_frame: str = Field(default="map", min_length=1, description="The fixed frame, with z up")
    frame_rate: float = Field(default=4.0, gt=0, le=60, description="Most frames used from one camera, per second of header time")
    image_size: int = Field(default=960, ge=160, le=4096, description="Images with a longer side are shrunk to this, in pixels")
    max_range: float = Field(default=6.0, gt=0, le=30, description="Depth beyond this shows only free space, in metres")
    period: float = Field(default=10.0, ge=0, description="Seconds of header time in a time step; 0 closes steps only on request")
    settle: float = Field(default=1.0, gt=0, description="Seconds without motion before a still camera's view counts")
    voxel: float = Field(default=0.02, ge=0.002, le=0.5, description="Spacing of the point cloud, in metres")

    captioner: Literal["grounded", "network"] = Field(default="grounded", description="The engine that finds and words changes")
    captioner_weights: str = Field(default="", description="A weights file for the network captioner; by default, the shipped one")
    engine: Literal["auto", "program", "transvqa3d"] = Field(
        default="auto", description="The engine that answers questions; auto is program, then transvqa3d for what that cannot parse"
    )
    vqa_weights: str = Field(default="", description="A weights file for transvqa3d; by default, the shipped one")
    segmenter_model: str = Field(default="facebook/sam2.1-hiera-tiny", description="A SAM 2 model: a Hugging Face name or a folder")
    naming_model: str = Field(default="google/siglip2-base-patch16-224", description="A SigLIP 2 model: a Hugging Face name or a folder")
    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$", description="Where networks run")
    threads: int = Field(default=2, ge=1, le=256, description="Most CPU threads that a network uses")

    vocabulary: str = Field(default="", description="A YAML file that extends or replaces the nouns")
    places: str = Field(default="", description="A YAML file of named zones, ignored zones and muted labels")

    @field_validator("topics", mode="before")
    @classmethod
    def _pairs(cls, value: Any) -> Any:
        """Users write a mapping; pairs keep the settings hashable."""
        return tuple(value.items()) if isinstance(value, Mapping) else value


def checked(values: Mapping[str, Any]) -> Settings:
    """Settings from a user's values, or an error that names each wrong one."""
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise SettingsError(f"Wrong settings: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """One line that names the place and the cause of each fault."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {'unknown key' if fault['type'] == 'extra_forbidden' else fault['msg']}"
        for fault in error.errors()
    )


def read_yaml(path: str | Path) -> Any:
    """A user's YAML file. An empty one is an empty mapping."""
    import yaml

    try:
        return yaml.safe_load(Path(path).expanduser().read_bytes()) or {}
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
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
        level[key] = value
    return result


def read_parameters(path: str | Path) -> dict[str, Any]:
    """The values in a ROS parameter file, of all its nodes together, or in a plain YAML mapping."""

    def sections(level: Any) -> list[Any]:
        if not isinstance(level, dict):
            return []
        return [level["ros__parameters"] or {}] if "ros__parameters" in level else [s for inner in level.values() for s in sections(inner)]

    content = read_yaml(path)
    found = sections(content) or [content]
    if not all(isinstance(section, dict) for section in found):
        raise SettingsError(f"{path} must hold settings as lines of `name: value`")
    return nested({name: value for section in found for name, value in section.items()})


def default_store(namespace: str = "") -> Path:
    """Each namespace has a store of its own. No ROS name holds a dot or a hyphen, so none can collide."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "scene_reasoning" / (namespace.strip("/").replace("/", ".") or "no-namespace")
