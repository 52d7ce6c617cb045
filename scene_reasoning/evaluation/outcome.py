"""What an evaluation found, as it is saved and as it is printed."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from scene_reasoning.config import explain
from scene_reasoning.errors import SettingsError, StoreError
from scene_reasoning.evaluation.figures import Target, in_order, markdown, number, side_by_side
from scene_reasoning.files import make_room, write_whole

FILE = "results.json"
_HEADLINES = ("f1", "truthful", "name", "color", "false_ends", "object_found", "object_recall", "qa_right", "qa_wrong")


class Row(BaseModel):
    """One recording, or all of them, through one captioner and one engine."""

    recording: str | None
    captioner: str
    engine: str
    figures: dict[str, int | float] = {}
    counts: dict[str, int] = {}
    errors: list[str] = []
    mistakes: list[dict[str, Any]] = []
    bags: list[str] = []
    truth: str | None = None
    store: str | None = None
    """Relative to the evaluation's folder, so that the folder can be moved."""
    settings: dict[str, Any] = {}

    @property
    def title(self) -> str:
        return f"{self.captioner} + {self.engine}"


class Outcome(BaseModel):
    """The content of results.json."""

    format: Literal[1] = 1
    made: str
    version: dict[str, str]
    targets: list[Target]
    notes: list[str]
    rows: list[Row]
    totals: list[Row]

    @classmethod
    def make_room(cls, folder: Path) -> None:
        """Checks that the results can be saved without replacing another program's results.json."""
        make_room(file := folder / FILE)
        if file.exists():
            try:
                cls.read(folder)
            except StoreError:
                raise SettingsError(f"{file} exists and is not an evaluation, so it is left as it is. Name another folder.") from None

    def save(self, folder: Path) -> None:
        write_whole(folder / FILE, json.dumps(self.model_dump(), indent=1) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Outcome":
        try:
            return cls.model_validate(json.loads((folder / FILE).read_bytes()))
        except (OSError, ValueError) as error:
            cause = explain(error)[:300] if isinstance(error, ValidationError) else error
            raise StoreError(f"Cannot read the evaluation {folder / FILE}: {cause}. Run `eval` again.") from None

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(error for row in self.rows for error in row.errors))

    def misses(self) -> Iterator[str]:
        for row in self.totals:
            for target in self.targets:
                if not target.met_by(value := row.figures.get(target.figure)):
                    found = "was not measured" if value is None else f"is {value:.4g}"
                    yield f"{target.figure} {found} for {row.title}, and must be {target}."

    def figure_names(self) -> list[str]:
        return in_order({name for row in self.totals for name in row.figures} | {target.figure for target in self.targets})

    def tables(self) -> Iterator[str]:
        """A row for each recording if there are several, and then the totals with a column for each pair of engines."""
        names = self.figure_names()
        if len(self.rows) > len(self.totals):
            headlines = [name for name in _HEADLINES if name in names]
            yield markdown([["recording", "engines", *headlines], *(_brief(row, headlines) for row in self.rows)])
        if names:
            yield side_by_side({row.title: (row.figures, self.targets) for row in self.totals})


def _brief(row: Row, names: Sequence[str]) -> list[str]:
    remark = "" if not row.errors else " (in part)" if row.figures else " (FAILED)"
    return [f"{row.recording}{remark}", row.title, *(number(row.figures.get(name)) for name in names)]
