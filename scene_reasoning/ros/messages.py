"""Plain fields become rclpy's messages."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np


@cache
def message_class(kind: str) -> Any:
    """The class of a type such as sensor_msgs/msg/Image, or sensor_msgs/Image."""
    parts = kind.split("/")
    return getattr(import_module(f"{parts[0]}.msg"), parts[-1])


def make_message(kind: str, /, **fields: Any) -> Any:
    """Takes dictionaries for inner messages, and NumPy arrays for fields of numbers."""
    made = message_class(kind)
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            # rclpy checks bytes one by one, but takes an array as it is.
            fields[name] = array.array("B", value.tobytes()) if value.dtype == np.uint8 else value.tolist()
        elif isinstance(value, dict):
            fields[name] = make_message(_inner(kind, name), **value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            fields[name] = [make_message(_inner(kind, name), **item) for item in value]
    return made(**fields)


@cache
def _inner(kind: str, field: str) -> str:
    return str(message_class(kind).get_fields_and_field_types()[field]).removeprefix("sequence<").removesuffix(">")
