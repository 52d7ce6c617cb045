"""What a truth file holds: the changes, objects and answers that a recording should give."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from scene_reasoning.evaluation.metrics import LARGE, OBJECT_RADIUS, RADIUS, SIDES, Record
from scene_reasoning.scene.records import COLORS

Moment: TypeAlias = float | str
"""A time in seconds, or the name of a bag."""
_YEAR_2286 = 1e10


def _seconds(value: Any) -> float:
    text = str(value).strip()
    if clock := re.fullmatch(r"(?:(\d{1,6}):(?=[0-5]?\d:))?(\d{1,6}):([0-5]\d(?:\.\d+)?)", text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3])
    if number := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?s?", text):
        if float(number[1]) >= _YEAR_2286:
            raise ValueError(f"{text} is too large. Give seconds, not milliseconds or nanoseconds")
        return float(number[1])
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()
    raise ValueError(f"'{text}' is not a time. Give seconds (75.5), minutes and seconds (1:15.5), or a date (2026-05-01T09:00:30)")


def _moment(value: Any) -> Moment:
    with suppress(ValueError):
        return _seconds(value)
    return str(value)


def _listed(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list) else [value]


def _alternatives(value: Any) -> Any:
    """Splits `mug, cup`, which YAML reads as one string when it has no brackets."""
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _spoken(value: Any) -> Any:
    """Reads `true` as yes, since programs that rewrite YAML turn `yes` into `true`."""
    return [{"true": "yes", "false": "no"}.get(str(one).lower(), one) for one in _listed(value)]


def _colors(words: list[str]) -> list[str]:
    colors = [word.lower().replace("grey", "gray") for word in words]
    if colors and set(colors).isdisjoint(COLORS):
        raise ValueError(f"'{words[0]}' is not a colour that captions use. Choose from {', '.join(COLORS)}")
    return colors


def _position(value: Any) -> Any:
    if not isinstance(value, list) or len(value) != 3:
        raise ValueError("a position is [x, y, z] in metres. Leave it out if it is not known")
    return value


def _key(*spellings: str, **limits: Any) -> Any:
    return Field(validation_alias=AliasChoices(*spellings), **limits)


_Text = Annotated[str, Field(min_length=1, max_length=1000)]
_Texts = Annotated[list[_Text], Field(max_length=100), BeforeValidator(_listed)]
_Names = Annotated[_Texts, BeforeValidator(_alternatives)]
_Colors = Annotated[_Names, AfterValidator(_colors)]
_Position = Annotated[list[float], BeforeValidator(_position)]
_Moment = Annotated[Moment, BeforeValidator(_moment)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True, coerce_numbers_to_str=True)

    note: str | None = None


class _Dated(_Entry):
    time: Annotated[float, BeforeValidator(_seconds)] | None = None
    visit: _Text | None = None

    @property
    def when(self) -> Moment | None:
        return self.visit or self.time

    @model_validator(mode="after")
    def _dated_once(self) -> "_Dated":
        if self.visit and self.time is not None:
            raise ValueError("give `time` or `visit`, not both")
        return self


class _Thing(_Entry):
    names: _Names = _key("name", "names", min_length=1)
    colors: _Colors = _key("color", "colors", "colour", "colours", default=[])
    size: float = Field(default=0.2, ge=0, le=100)


class ChangeLabel(_Thing, _Dated):
    type: Annotated[Literal["add", "remove", "move", "replace"], BeforeValidator(lambda value: str(value).strip().lower())]
    source: _Position | None = _key("from", default=None)
    target: _Position | None = _key("to", default=None)
    old_names: _Names = _key("old_name", "old_names", default=[])
    old_colors: _Colors = _key("old_color", "old_colors", "old_colour", "old_colours", default=[])
    captions: _Texts = _key("caption", "captions", default=[])
    optional: bool = False

    @model_validator(mode="after")
    def _whole(self) -> "ChangeLabel":
        if self.when is None:
            raise ValueError("a change needs a `time` or a `visit`")
        for side, position in (("from", self.source), ("to", self.target)):
            if position and self.type != "replace" and side not in SIDES[self.type]:
                raise ValueError(f"a change of the type {self.type} has no `{side}`")
        if self.type == "replace" and not self.old_names:
            raise ValueError("a replace needs the `old_name` of what went")
        if self.type != "replace" and (self.old_names or self.old_colors):
            raise ValueError("only a replace has an `old_name` or an `old_color`")
        return self

    def records(self) -> Iterator[Record]:
        """The label in the form that `metrics` takes. A replace becomes a remove and an add."""
        new: dict[str, Any] = {"type": self.type, "names": self.names, "colors": self.colors, "from": self.source, "to": self.target}
        new |= {"size": self.size, "optional": self.optional}
        if self.type == "replace":
            yield new | {
                "type": "remove",
                "names": self.old_names,
                "colors": self.old_colors,
                "from": self.source or self.target,
                "to": None,
            }
            new |= {"type": "add", "from": None, "to": self.target or self.source}
        yield new


class ObjectLabel(_Thing):
    names: _Names = _key("name", "names", default=[])
    position: _Position | None = None
    optional: bool = False

    @model_validator(mode="after")
    def _can_be_matched(self) -> "ObjectLabel":
        if not self.names and (not self.position or self.size > LARGE):
            raise ValueError(f"an object needs a `name`, unless it has a `position` and a `size` of at most {LARGE}")
        return self


class Box(_Entry):
    """An axis-aligned box in the map frame, by two corners."""

    low: _Position
    high: _Position

    @model_validator(mode="after")
    def _ordered(self) -> "Box":
        if any(low > high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("`low` must not exceed `high` on any axis")
        return self


class QuestionLabel(_Dated):
    question: _Text
    answers: Annotated[_Texts, BeforeValidator(_spoken)] = _key("answer", "answers", min_length=1)
    type: _Text | None = None


class Truth(_Entry):
    scene: str | None = None
    labels: str | None = None
    """Who or what made them."""
    visits: Annotated[list[_Text], BeforeValidator(_listed)] = []
    radius: float = Field(default=RADIUS, gt=0, le=10)
    tolerance: float = Field(default=5.0, ge=0, le=86400)
    """How many seconds a label's time may be off."""
    until: _Moment | None = None
    changes: Annotated[list[ChangeLabel], BeforeValidator(_listed)] = []
    objects: Annotated[list[ObjectLabel], BeforeValidator(_listed)] = []
    objects_at: _Moment | None = None
    object_radius: float = Field(default=OBJECT_RADIUS, ge=0, le=10)
    complete: Box | None = None
    """Every object inside it is labelled."""
    questions: Annotated[list[QuestionLabel], BeforeValidator(_listed)] = []

    @property
    def labels_changes(self) -> bool:
        """Whether changes are scored. An empty list means that nothing changed, and a missing key that they are not labelled."""
        return "changes" in self.model_fields_set

    @model_validator(mode="after")
    def _not_empty(self) -> "Truth":
        if not (self.labels_changes or self.objects or self.complete or self.questions):
            raise ValueError("it has no `changes`, `objects` or `questions`. Write `changes: []` if nothing changed")
        return self

    def moment(self, value: Moment) -> Moment:
        """The visit of that name if there is one, since a bag's name may look like a time: 2, or 2026-05-01."""
        visits = [*self.visits, *(label.visit for label in (*self.changes, *self.questions) if label.visit)]
        return next((visit for visit in visits if _moment(visit) == value), value)

    def moments(self) -> Iterator[tuple[tuple[str | int, ...], Moment]]:
        """Every time and visit that it names, with its place."""
        for section, labels in (("changes", self.changes), ("questions", self.questions)):
            for index, label in enumerate(labels):
                if label.when is not None:
                    yield (section, index, "visit" if label.visit else "time"), label.when
        for key, value in (("until", self.until), ("objects_at", self.objects_at)):
            if value is not None:
                yield (key,), self.moment(value)
