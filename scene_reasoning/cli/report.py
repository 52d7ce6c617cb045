"""`report` and `export`: the memory for people and for other tools."""

import argparse
import sys
import tempfile

from scene_reasoning.cli.evaluation import names_in
from scene_reasoning.cli.options import USUAL, WATCHING, Add, Lines, add_since, memory_of, settings_of, since_of
from scene_reasoning.config import default_store
from scene_reasoning.errors import SettingsError
from scene_reasoning.files import absolute


def register(add: Add) -> None:
    add_since(report := add("report", _report, "write one HTML page of a store or an evaluation", *USUAL, "at", *WATCHING))
    flag = report.add_argument
    flag("bags", nargs="*", metavar="BAG", help="Bags, or a folder of bags, to replay first: into a fresh store unless one is named")
    flag("--output", default="report.html", metavar="FILE", help="The page (default: %(default)s)")
    flag("--pictures", type=int, metavar="N", help="Give pictures to this many of the latest changes, and as many objects (default: 1000)")
    flag = add("export", _export, "write the cloud, keyframes, scene graph and change log", *USUAL, "at").add_argument
    flag("--output", required=True, metavar="DIR", help="The folder to write them in")
    flag("--only", action="append", default=[], metavar="PART[,PART]", help="Of ply, pcd, keyframes, graph and changes (default: all)")


def _report(options: argparse.Namespace) -> Lines:
    from scene_reasoning.evaluation.outcome import FILE
    from scene_reasoning.evaluation.recordings import as_one, bags_of
    from scene_reasoning.memory import SceneMemory
    from scene_reasoning.outputs.report.page import PICTURES, check_page, write_report

    settings, named = settings_of(options)
    store, title, pictures = named or default_store(), "", PICTURES if options.pictures is None else options.pictures
    if pictures < 0:
        raise SettingsError("--pictures must be 0 or more.")
    check_page(absolute(options.output))
    since = since_of(options, None)  # A wrong time is refused before a long replay.
    if paths := list(map(absolute, options.bags)):
        from scene_reasoning.evaluation.replaying import replay_all

        store, title = absolute(options.store or tempfile.mkdtemp(prefix="scene_reasoning_report_")), as_one(paths, None).name
        if (store / FILE).exists():
            raise SettingsError(f"{store} is an evaluation, not a store. Leave out the bags to see it, or name another store.")
        replay_all(store, bags_of(paths), settings, sys.stderr.isatty())
        print(f"The store is {store}", file=sys.stderr)
    if since is not None and not (absolute(store) / FILE).exists():
        with SceneMemory(store, settings, create=False) as memory:
            since = since_of(options, memory)
    page = write_report(store, options.output, settings, title, options.at, pictures, since)
    yield {"report": str(page), "store": str(absolute(store))}, f"The report is {page.as_uri()}"


def _export(options: argparse.Namespace) -> Lines:
    from scene_reasoning.outputs.export import export

    with memory_of(options) as memory:
        for path in export(memory, absolute(options.output), options.at, names_in(options.only)):
            yield {"file": str(path)}, str(path)
