"""What an acceptance suite consists of."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scene_reasoning.evaluation.metrics import Say

if TYPE_CHECKING:
    from scene_reasoning.memory import SceneMemory


class Target(NamedTuple):
    figure: str
    least: float | None = None
    most: float | None = None

    def met_by(self, value: float | None) -> bool:
        """A figure that could not be measured meets nothing."""
        return value is not None and (self.least is None or value >= self.least) and (self.most is None or value <= self.most)

    def __str__(self) -> str:
        return " and ".join(f"{sign} {bound:g}" for sign, bound in ((">=", self.least), ("<=", self.most)) if bound is not None)


@dataclass(frozen=True)
class Trial:
    """What the run of one seed may use."""

    store: Path
    """A folder that does not exist yet."""
    say: Say
    assets: Path | None = None

    def memory(self) -> "SceneMemory":
        """At default settings."""
        from scene_reasoning.memory import SceneMemory

        return SceneMemory(self.store)


class Suite(NamedTuple):
    name: str
    seeds: Sequence[int]
    run: Callable[[int, Trial], Counter[str]]
    """The counts for one seed."""
    figures: Callable[[Counter[str]], dict[str, float]]
    """From the sum of the counts."""
    targets: Sequence[Target]
