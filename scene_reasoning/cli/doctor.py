"""`doctor`: why nothing arrives, live or in a bag."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scene_reasoning.cli.models import model_files
from scene_reasoning.cli.options import READING, Add, Lines, settings_of
from scene_reasoning.config import Settings
from scene_reasoning.errors import SceneReasoningError

if TYPE_CHECKING:
    from scene_reasoning.sensors.health import Finding


def register(add: Add) -> None:
    doctor = add("doctor", _doctor, "say what is wrong with the cameras, the nodes or a bag", "params-file", "json", *READING)
    doctor.add_argument("bags", nargs="*", metavar="BAG", help="Examine these; with none, listen to the live topics")
    doctor.add_argument("--namespace", default="", metavar="NS", help="The robot's namespace")
    doctor.add_argument("--seconds", type=float, default=7.0, metavar="S", help="How long to listen (default: 7)")


def _doctor(options: argparse.Namespace) -> Lines:
    problems = 0
    for bag, finding in _findings(options):
        problems += not finding.ok
        head = f"{'ok' if finding.ok else 'PROBLEM':8}{f'{bag}: ' if bag else ''}{finding.part}: {finding.message}"
        record = {"bag": bag, **finding._asdict(), "values": {key: str(value) for key, value in finding.values.items()}}
        yield record, "\n          ".join([head, *(f"{key}: {value}" for key, value in finding.values.items())])
    if problems:
        raise SceneReasoningError(f"Found {problems} problem{'' if problems == 1 else 's'}.")


def _findings(options: argparse.Namespace) -> Iterator[tuple[str | None, "Finding"]]:
    from scene_reasoning.sensors import bags_in, examine_bag

    settings = settings_of(options)[0]
    for bag in (bag for given in options.bags for bag in bags_in(given)):
        yield from ((str(bag), finding) for finding in examine_bag(bag, settings, sys.stderr.isatty()))
    if not options.bags:
        from scene_reasoning.ros.doctor import examine_live

        yield from ((None, finding) for finding in examine_live(settings, options.namespace, options.seconds, options.ros_arguments))
    yield None, _models(settings)


def _models(settings: Settings) -> "Finding":
    from scene_reasoning.perception.backends.pretrained import is_on_hub, local_folder
    from scene_reasoning.sensors.health import Finding

    absent = [name for name, files in model_files(settings).items() if not local_folder(name, files)]
    if wrong := [name for name in absent if not is_on_hub(name)]:
        return Finding("models", False, f"{wrong[0]} is no folder with {', '.join(model_files(settings)[wrong[0]])}; check the path")
    later = f"{' and '.join(absent)} will be downloaded on first use; `scene-reasoning fetch-models` does it now"
    return Finding("models", True, later if absent else "on this computer")
