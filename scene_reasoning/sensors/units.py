"""The unit of a camera's depth."""

import numpy as np

from scene_reasoning.scene.frame import Array
from scene_reasoning.sensors.images import FARTHEST, in_metres
from scene_reasoning.sensors.links import ImplausibleError

_NEAREST_MILLIMETRES = 300
"""A view whose typical reading is below this could as well be in centimetres."""


class DepthUnit:
    """As stated, or else as REP 118 has it, except that floats which cannot be metres are taken for millimetres."""

    def __init__(self, scale: float) -> None:
        # No camera counts in steps of over a metre, so a larger number is the steps in a metre, as Open3D writes it.
        self._metres = 1 / scale if scale > 1 else scale
        self.note = ""

    def to_metres(self, values: Array) -> Array:
        if not self._metres and values.dtype.kind == "f":
            self._infer(values[::4, ::4])
        return in_metres(values, self._metres)

    def _infer(self, values: Array) -> None:
        readings = values[np.isfinite(values) & (values > 0)]
        # A simulator fills the sky with one far value.
        readings = readings[readings < readings.max(initial=0)]
        if len(readings) < 20:
            return
        near, typical = np.percentile(readings, [2, 50])
        if near < FARTHEST / 2:
            self._metres = 1.0
        elif _NEAREST_MILLIMETRES < typical < 1000 * FARTHEST / 2:
            self._metres = 0.001
            self.note = f"its depth is in floats of about {typical:.0f}, which are taken as millimetres; if they are not, set depth_scale"
        else:
            raise ImplausibleError(
                f"its depth is in floats of about {typical:.0f}, which cannot be metres; give their unit as --depth-scale"
            )
