"""Reads a truth file, and names each mistake in it with its line."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError

from scene_reasoning.errors import TruthError
from scene_reasoning.evaluation.truth import Truth

LARGEST = 10_000_000
"""Bytes."""
_MOST_FAULTS = 10
_WORDINGS = {
    "extra_forbidden": "unknown key",
    "missing": "it is missing",
    "too_short": "it is empty",
    "model_type": "expected lines of `key: value`",
}

Place = Sequence[str | int]
"""Keys and indices, from the top."""


class _Loader(yaml.SafeLoader):
    """Leaves words as they were typed: plain YAML reads the answer `no` as false, and the time `010` as 8."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` appears twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return node


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"`{twice[0]}` appears twice")
    return dict(pairs)


def read_truth(path: Path) -> Truth:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
        if len(data) > LARGEST:
            raise TruthError(f"{path} is larger than a truth file may be, {LARGEST // 1_000_000} MB. Split the recording.")
        content = json.loads(data, object_pairs_hook=_unrepeated) if path.suffix.lower() == ".json" else yaml.load(data, _Loader)
    except OSError as error:
        raise TruthError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        began = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        hint = " Inside { } or [ ], put a question in quotes." if "'?'" in str(error.problem) else ""
        raise TruthError(f"{path}{line}: not valid YAML: {error.problem}{began}.{hint}") from None
    except json.JSONDecodeError as error:
        raise TruthError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise TruthError(f"{path} is not a truth file: {' '.join(str(error).split())}.") from None
    try:
        return Truth.model_validate({} if content is None else content)
    except ValidationError as error:
        wordings = [(one["loc"], _WORDINGS.get(one["type"], one["msg"].removeprefix("Value error, "))) for one in error.errors()]
        raise faulty(path, wordings) from None


def faulty(path: Path, faults: Sequence[tuple[Place, str]]) -> TruthError:
    """An error with a line for each fault."""
    root = None
    # The YAML parser gives line numbers for JSON too, once tabs are replaced. Where it fails, the faults have no line.
    with suppress(yaml.YAMLError):
        data = path.read_bytes()
        root = yaml.compose(data.replace(b"\t", b" ") if path.suffix.lower() == ".json" else data, _Loader)
    lines = [f"{path}{_placed(root, place)}: {text}." for place, text in faults[:_MOST_FAULTS]]
    return TruthError("\n".join(lines + [f"There are {len(faults) - _MOST_FAULTS} more."] * (len(faults) > _MOST_FAULTS)))


def _placed(node: Any, place: Place) -> str:
    line, words = None, []
    for step in place:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            if isinstance(step, int):
                continue  # One value was given where a list may stand.
            pairs = ((key.start_mark.line, value) for key, value in node.value if key.value == step)
            line, node = next(pairs, (line, None))
        elif isinstance(node, yaml.ScalarNode):
            break
        words.append(f"entry {step + 1}" if isinstance(step, int) else step)
    return ("" if line is None else f", line {line + 1}") + (f" ({', '.join(words)})" if words else "")
