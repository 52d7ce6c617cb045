"""Puts the page together. It carries its content as JSON, which its script shows as text and never as markup."""

import base64
import hashlib
import html
import json
from pathlib import Path
from typing import Any

from scene_reasoning.config import Settings
from scene_reasoning.errors import SettingsError, StoreError
from scene_reasoning.evaluation.outcome import FILE, Outcome
from scene_reasoning.files import absolute, atomic_write, make_room, writing
from scene_reasoning.outputs.report.content import Scope, of_evaluation, of_store

PICTURES = 1000
"""By default, this many of the latest changes get their pictures, and as many objects."""
_PARTS = Path(__file__).parents[2] / "data" / "report"
_SCRIPTS = ("elements.js", "address.js", "lists.js", "map.js", "marks.js", "changes.js", "objects.js", "score.js", "main.js")
_MARK = '<meta name="generator" content="scene_reasoning">'
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
{mark}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
<body>
<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
<script id="content" type="application/json">{content}</script>
<script>{script}</script>
</html>
"""


def check_page(file: Path) -> None:
    """Only an earlier report is replaced: other programs write a report.html too."""
    make_room(file)
    with writing(file):
        if file.exists() and not (file.is_file() and _is_report(file)):
            raise SettingsError(f"{file} exists and is not an earlier report, so it is left as it is. Name another file.")


def _is_report(file: Path) -> bool:
    with file.open("rb") as page:
        return _MARK.encode() in page.read(200)


def write_report(
    source: str | Path,
    file: str | Path,
    settings: Settings,
    title: str = "",
    at: int | None = None,
    pictures: int = PICTURES,
    since: int | None = None,
) -> Path:
    """`source` is a store, or the folder of an evaluation."""
    source, file = absolute(source), absolute(file)
    check_page(file)
    if (source / FILE).exists():
        if at is not None or since is not None:
            raise StoreError(f"{source} is an evaluation, which has no snapshots. Leave out --at and --since, or name one of its stores.")
        content = of_evaluation(Outcome.read(source), source, settings, pictures)
    else:
        content = of_store(source, settings, Scope(pictures, at, since))
    with writing(file), atomic_write(file, private=True) as draft:
        draft.write_text(_page(content | ({"title": title} if title else {})), encoding="utf-8")
    return file


def _page(content: dict[str, Any]) -> str:
    style = (_PARTS / "page.css").read_text(encoding="utf-8")
    script = '"use strict";\n' + "\n".join((_PARTS / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return _PAGE.format(
        title=html.escape(content["title"]).encode("ascii", "xmlcharrefreplace").decode(),
        mark=_MARK,
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src '{_hashed(style)}'; script-src '{_hashed(script)}'",
        # With no "<", nothing in it can end its element.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _hashed(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
