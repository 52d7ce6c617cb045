"""All that is needed to build the network. The defaults are the paper's."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

KIND = "transvqa3d"
SHIPPED_WEIGHTS = Path(__file__).parents[2] / "data" / "transvqa3d.safetensors"
UNSUPPORTED, NOT_SEEN = "(unsupported)", "(not seen)"
"""The two refusals: of a type of question that the network is not made for, and of one about an object that is not there."""
BOX, PAIR, LOOKS, ROLES = 13, 24, 29, 4
"""The feature widths of a box, a pair of boxes and an object's attributes, and the number of roles in `Question.roles`."""


class Design(BaseModel):
    """The network's architecture, which is the `network` section of a recipe."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: Literal["transvqa3d", "l+transformer", "l+lstm"] = Field(default="transvqa3d", description="The last two see no scene")
    encoder: str = Field(default="google-bert/bert-base-uncased", description="A BERT-family model, which stays frozen")
    encoder_layers: int = Field(default=12, ge=1, description="How many of its layers are used, from the bottom")
    width: int = Field(default=256, ge=8, le=2048)
    word_layers: int = Field(default=0, ge=0, le=24, description="Layers that the words pass before the objects join them")
    layers: int = Field(default=3, ge=1, le=24)
    heads: int = Field(default=4, ge=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    points: int = Field(default=4000, ge=16, le=100_000, description="For each object")
    point_width: int = Field(default=64, ge=4, le=512, description="Of PointNet++'s first layer")
    point_colors: bool = True
    positions: bool = Field(default=True, description="The boxes' positional encoding")
    twinning: int = Field(default=2, ge=0, le=8, description="Rounds of twinning attention")
    edge_width: int = Field(default=256, ge=4, le=2048)
    cross_attention: bool = True
    top_view: bool = False
    losses: tuple[Literal["answer", "node", "edge"], ...] = Field(default=("answer", "node", "edge"), min_length=1)
    perception: bool = Field(default=False, description="Objects also bring their image embedding, and the words read from it")
    guided: bool = Field(default=False, description="Relative geometry in every layer, and a loss on the objects that the program picks")

    @model_validator(mode="after")
    def _check(self) -> "Design":
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if self.guided and self.layers < 2:
            raise ValueError("guided works between layers, so it needs two or more")
        if self.model != "transvqa3d" and "answer" not in self.losses:
            raise ValueError(f"{self.model} has only the answer loss")
        return self

    @property
    def sees(self) -> bool:
        return self.model == "transvqa3d"


class Card(BaseModel):
    """The configuration in a weights file: the design, the output lists and the calibration."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    design: Design
    answers: tuple[str, ...] = Field(min_length=1)
    classes: tuple[str, ...]
    predicates: tuple[str, ...]
    word_width: int = Field(ge=1, le=8192)
    image_width: int = Field(ge=0, le=8192)
    temperature: float = Field(default=1.0, gt=0, description="Divides the answers' logits, so that they are calibrated")
    threshold: float = Field(default=1.0, description="The confidence above which it stands in for the program engine")
