"""The command line. Each command imports what it needs when it runs, so that the quick ones stay quick."""

import argparse
import json
import logging
import os
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module

from scene_reasoning.cli.options import add_command
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.process import wait_briefly

MODULES = (
    "replay",
    "history",
    "actions",
    "evaluation",
    "report",
    "prune",
    "nodes",
    "doctor",
    "training",
    "bench",
    "models",
)
"""The modules of this package that have a `register(add)`, in the order of the help."""


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    own = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    options = _parser().parse_args(arguments[:own], argparse.Namespace(ros_arguments=arguments[own:]))
    logging.basicConfig(format="%(message)s")
    wait_briefly()
    # NumPy reads this on import. Its products here are small, and its threads would spin on the cores that the networks need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    output = sys.stdout
    try:
        # Whatever a library prints must not land among the results.
        with redirect_stdout(sys.stderr):
            for record, text in options.command(options) or ():
                print(json.dumps(record) if options.json else text, file=output, flush=True)
    except SceneReasoningError as error:
        print(f"scene-reasoning: {error}", file=sys.stderr)
        return 1
    except ImportError as error:
        print(f"scene-reasoning: {sys.executable} cannot import {error.name} ({error}). See docs/install.md.", file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scene-reasoning", description="Remembers what is where, says what changed, and answers questions."
    )
    add = partial(add_command, parser.add_subparsers(required=True, metavar="COMMAND"))
    for name in MODULES:
        import_module(f"{__name__}.{name}").register(add)
    return parser
