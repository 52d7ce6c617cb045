"""A truth file that says what a replay found, for a person to correct."""

import math
from typing import TYPE_CHECKING, Any

import yaml

from scene_reasoning.errors import StoreError
from scene_reasoning.evaluation.timeline import elapsed
from scene_reasoning.scene.records import Change

if TYPE_CHECKING:
    from scene_reasoning.memory import SceneMemory

_HEAD = """\
# These are the changes that a replay reported, so they score perfectly until they are corrected.
# Delete what did not happen, put right what is wrong, and add what was missed. Then rewrite `labels`.
# Times count from the first frame. A name or a colour may be a list of accepted ones. Positions and sizes may be left out.
labels: drafted from a replay, and not yet corrected
changes:
"""
_TAIL = """\
# questions:
#   - {question: "Where is the mug?", answer: [desk, table], time: "1:30"}
"""


def draft(memory: "SceneMemory") -> str:
    if not (scene := memory.scene()):
        raise StoreError("The store holds nothing to draft from yet. Give the bags to replay.")
    sizes, lines = {thing.id: float(max(thing.size)) for thing in (*scene.objects, *scene.gone)}, []
    for change in (change for step in memory.history() for change in step.changes):
        entry = _entry(change, scene.began, sizes.get(change.object))
        flow = yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
        lines.append(f"  # {' '.join(change.caption.split())}\n  - {flow}")
    return _HEAD + "".join(lines) + _TAIL


def _entry(change: Change, began: int, size: float | None) -> dict[str, Any]:
    told = change.to_json()
    entry = {"time": elapsed(change.latest - began), "type": change.type, "name": change.label, "color": change.color}
    entry |= {"old_name": change.old_label, "old_color": change.old_color}
    places = {side: [round(value, 2) for value in told[side]] for side in ("from", "to") if told[side]}
    return {key: value for key, value in (entry | places | {"size": size and round(size, 2)}).items() if value is not None}
