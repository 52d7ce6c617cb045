"""The choices that make one captioning network."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ResNet(_Part):
    """The size of a ResNet. The fields are named as in transformers' ResNetConfig."""

    embedding_size: PositiveInt = 32
    hidden_sizes: tuple[PositiveInt, ...] = (32, 64, 128)
    depths: tuple[PositiveInt, ...] = (1, 1, 1)
    layer_type: Literal["basic", "bottleneck"] = "basic"


class Architecture(_Part):
    """The encoders and layer sizes of a captioning network."""

    color: Literal["mvcnn", "gqn", "none"] = "mvcnn"
    depth: bool = True
    points: bool = True
    attention: bool = Field(default=False, description="Weigh the modalities for each pair, rather than only join them")
    cameras: PositiveInt | None = Field(default=None, description="So many views, each with weights of its own; by default, any number")
    color_resnet: ResNet = ResNet()
    depth_resnet: ResNet = ResNet(embedding_size=16, hidden_sizes=(16, 32, 64))
    view_channels: PositiveInt = 64
    gqn_channels: int = Field(default=32, ge=2)
    gqn_steps: PositiveInt = 2
    point_widths: tuple[PositiveInt, ...] = Field(default=(32, 64, 128), min_length=2)
    point_alignment: bool = Field(default=False, description="PointNet's two learned transforms")
    features: PositiveInt = Field(default=128, description="Of each modality")
    hidden: PositiveInt = 192
    hints: float = Field(default=1.0, ge=0, description="The weight of extra losses on the type and on each side's object")

    @model_validator(mode="after")
    def _sees(self) -> "Architecture":
        if self.color == "none" and not self.depth and not self.points:
            raise ValueError("at least one of color, depth and points must be on")
        return self


class Blueprint(_Part):
    """The configuration in a weights file, from which its network is built."""

    architecture: Architecture
    feed: Literal["region", "room"]
    size: PositiveInt
    views: PositiveInt
    points: PositiveInt
    things: tuple[str, ...]
    """The objects that it can name, each a colour and a class."""
