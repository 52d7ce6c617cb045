"""What a recipe with `task: vqa` may say."""

from typing import Any, Literal, TypeAlias

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from scene_reasoning.networks.vqa.design import Design
from scene_reasoning.training.recipes import Section
from scene_reasoning.training.trainer import Schedule

SetName: TypeAlias = Literal["plain", "manipulated"]


class Rooms(Section):
    """The number of rooms in each split."""

    train: int = Field(ge=0)
    valid: int = Field(ge=0)
    test: int = Field(ge=0)


class Released(Section):
    """CLEVR3D's files. Each split is a .txt list of scans, whose questions are in `questions`, or a JSON file of its own questions."""

    questions: str | None = Field(default=None, description="CLEVR3D-REAL.json")
    train: str = Field(description="train.txt. A tenth of these scans is kept for validation")
    test: str = Field(description="val.txt")
    objects: str = Field(description="3DSSG's objects.json")
    relationships: tuple[str, ...] = Field(min_length=1, description="3DSSG's relationship files")
    scans: str = Field(description="The 3RScan folder")

    @model_serializer(mode="wrap")
    def _without_unset(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Generated data and checkpoints are recognised by this dump, so a key that is not used must not alter it."""
        return {key: value for key, value in dump(self).items() if value is not None}


class Data(Section):
    """Rooms are simulated, unless `clevr3d` or `stores` is given."""

    clevr3d: Released | None = None
    stores: tuple[str, ...] = ()
    plain: Rooms = Field(default=Rooms(train=1176, valid=100, test=157), description="At most so many rooms")
    manipulated: Rooms = Field(default=Rooms(train=650, valid=10, test=93), description="Rooms that each give up to ten variants")
    things: tuple[int, int] = Field(default=(8, 26), description="The fewest and the most in a simulated room")
    views: int = Field(default=2, ge=1, description="Of each simulated model")
    partial: bool = Field(default=True, description="Simulated objects have perception's faults")
    points: int = Field(default=4000, ge=16, description="The most that are kept of an object")
    rounds: int = Field(default=2, ge=1, description="Tries for each question family in each room")
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _check(self) -> "Data":
        if self.clevr3d and self.stores:
            raise ValueError("give clevr3d or stores, not both")
        if not 2 <= self.things[0] <= self.things[1] <= 200:
            raise ValueError("things gives the fewest and then the most, from 2 to 200")
        return self


class Stage(Section):
    """Pre-training or training: the data sets that it uses, and its schedule."""

    sets: tuple[SetName, ...] = Field(min_length=1)
    schedule: Schedule = Schedule()


class Recipe(Section):
    """A recipe for TransVQA3D or one of its baselines."""

    data: Data = Data()
    network: Design = Design()
    start: str | None = Field(default=None, description="Weights to go on from, or `shipped`. Their design takes the place of `network`")
    fewest_answers: int = Field(default=100, ge=1, description="An answer that training gives less often is dropped")
    declined: float = Field(default=0.0, ge=0, le=0.5, description="Questions to be declined, for each that has an answer")
    wordings: tuple[str, ...] = Field(default=(), description="The parser's files, from which out-of-scope questions are drawn")
    pretraining: Stage | None = None
    training: Stage = Stage(sets=("plain",))
    precision: float | None = Field(default=None, gt=0, le=1, description="How often it must be right to stand in for the program engine")
    with_program: bool = Field(default=False, description="`test` also scores the program engine on the same questions")

    @model_validator(mode="after")
    def _check(self) -> "Recipe":
        if self.pretraining and self.pretraining.schedule.mixed != self.training.schedule.mixed:
            raise ValueError("one run has one precision, so set schedule.mixed alike for pretraining and training")
        return self
