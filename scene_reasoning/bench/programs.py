"""`scene-reasoning` in a process of its own: this version or an earlier one, with all of the processor's instructions or fewer."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import psutil

from scene_reasoning.errors import SceneReasoningError, SettingsError
from scene_reasoning.files import absolute

_LIMITER = Path(__file__).parents[1] / "data" / "limit_cpu.c"


class Run(NamedTuple):
    """One command, from its cold start."""

    seconds: float
    gigabytes: float
    """At its peak."""
    lines: list[tuple[float, str]]
    """Each line that it printed, after the seconds until it did."""


def gigabytes(processes: Sequence[psutil.Process]) -> float:
    """Resident now. A library that several have loaded counts for each."""
    return float(sum(process.memory_info().rss for process in processes) / 1e9)


@dataclass(frozen=True)
class Program:
    """How to start `scene-reasoning`. By default, this version."""

    line: tuple[str, ...] = (sys.executable, "-m", "scene_reasoning")
    variables: Mapping[str, str] = field(default_factory=dict)
    """Added to the environment."""
    folder: Path | None = None
    """Where it runs. Python looks there first for the package."""

    @classmethod
    def at(cls, given: str) -> "Program":
        """A checkout, which runs on this Python's libraries, or an installation's program, which runs on its own."""
        path = absolute(given)
        if (path / "scene_reasoning" / "__main__.py").is_file():
            return cls(folder=path, variables={"PYTHONPATH": str(path)})
        for program in (path, path / "bin" / "scene-reasoning"):
            if program.is_file() and os.access(program, os.X_OK):
                return cls((str(program),), {"PYTHONPATH": ""})
        raise SettingsError(f"{given} is no checkout, no virtual environment with the package, and no `scene-reasoning` program.")

    def with_variables(self, **variables: str) -> "Program":
        return replace(self, variables={**self.variables, **variables})

    def run(self, *arguments: str | Path) -> Run:
        with tempfile.TemporaryFile() as errors, ThreadPoolExecutor(1) as reader:
            start, peak, line, variables = time.perf_counter(), 0.0, [*self.line, *arguments], {**os.environ, **self.variables}
            with psutil.Popen(
                line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, env=variables, cwd=self.folder
            ) as process:
                printed = reader.submit(lambda: [(time.perf_counter() - start, text.decode()) for text in process.stdout])
                while process.poll() is None:
                    with suppress(psutil.NoSuchProcess):
                        peak = max(peak, gigabytes([process]))
                    time.sleep(0.01 if time.perf_counter() < start + 5 else 0.05)
                run = Run(time.perf_counter() - start, peak, printed.result())
            if process.returncode:
                errors.seek(0)
                raise SceneReasoningError(f"`{arguments[0]}` failed: {''.join(errors.read().decode(errors='replace').splitlines()[-1:])}")
            return run


def limiter(cpu: str, folder: Path) -> str:
    """Compiles the library that makes a process see a processor without bfloat16 ("float32") or with only "avx2". For LD_PRELOAD."""
    library = folder / f"{cpu}.so"
    try:
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-O1", *["-DONLY_AVX2"] * (cpu == "avx2"), _LIMITER, "-o", library], check=True, capture_output=True
        )
    except (OSError, subprocess.CalledProcessError):
        raise SettingsError(f"--cpu {cpu} needs an x86-64 processor and a C compiler, `cc`.") from None
    return str(library)
