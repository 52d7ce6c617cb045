"""Each layer imports only from the rows above it, and not from its own row, so no two layers form a cycle."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "scene_reasoning"
ROWS = [
    {"errors", "process"},
    {"config", "files"},
    {"scene"},
    {"geometry"},
    {"sensors"},
    {"store", "networks"},
    {"localization", "perception"},
    {"mapping", "objects"},
    {"change", "query"},
    {"actions"},
    {"memory", "sim"},
    {"evaluation"},
    {"outputs", "bench", "training"},
    {"ros"},
    {"cli"},
    {"__main__"},
]
ROW = {layer: index for index, row in enumerate(ROWS) for layer in row}
SOURCES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which this test cannot follow"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


@pytest.mark.parametrize("layer", sorted({layer_of(path) for path in SOURCES}))
def test_a_layer_imports_only_from_rows_above(layer):
    names = [(path.name, name) for path in SOURCES if layer_of(path) == layer for name in imports(path)]
    used = {(file, name[1]) for file, name in names if name[0] == PACKAGE.name and name[1:]}
    assert not {(file, other) for file, other in used if other != layer and ROW[other] >= ROW[layer]}


def test_only_the_ros_layer_imports_ros():
    def is_ros(module):
        return module == "rclpy" or module.endswith(("_msgs", "_srvs", "_interfaces"))

    assert {layer_of(path) for path in SOURCES for name in imports(path) if is_ros(name[0])} == {"ros"}
