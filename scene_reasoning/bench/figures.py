"""What the benchmark measures, and how it reads the clock."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from scene_reasoning.evaluation.figures import Target

MOST_CAPTION_SECONDS, MOST_GIGABYTES = 0.7, 1.5


class Figure(NamedTuple):
    name: str
    value: float | None
    """None if there was nothing to measure, which meets no target."""
    unit: str = ""
    least: float | None = None
    most: float | None = None

    @property
    def target(self) -> Target:
        return Target(self.name, self.least, self.most)

    @property
    def met(self) -> bool | None:
        """None without a target."""
        return None if self.least is None and self.most is None else self.target.met_by(self.value)

    def to_json(self) -> dict[str, Any]:
        return {"figure": self.name, "value": self.value, "unit": self.unit, "least": self.least, "most": self.most, "met": self.met}

    def __str__(self) -> str:
        value = "none" if self.value is None else f"{self.value:.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        verdict = "" if self.met is None else f"  ({self.target}: {'met' if self.met else 'MISSED'})"
        return f"{self.name}: {value} {self.unit}".rstrip() + verdict


Figures = Iterator[Figure]


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    """By the wall clock."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median(times: Iterable[float], scale: float = 1.0) -> float | None:
    return scale * statistics.median(values) if (values := list(times)) else None
