"""A walking person, and an arm that reaches over a bench."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from scene_reasoning.sim.mesh import Mesh, Paint, join
from scene_reasoning.sim.paints import BLACK, RGB, cloth
from scene_reasoning.sim.shapes import ball, cushion, egg, lathe, mirrored, tube

PERSON = -1
"""The instance id of people and of what they carry."""
_SKINS = ((236, 188, 160), (205, 150, 115), (150, 100, 70), (100, 66, 48))


class Looks(NamedTuple):
    """The paints of one person's skin and clothes."""

    skin: Paint
    shirt: Paint
    trousers: Paint
    hair: Paint


def random_looks(rng: Generator) -> Looks:
    shirt = RGB[rng.choice(["red", "green", "blue", "white", "gray", "yellow"])]
    trousers = rng.choice([(45, 60, 100), (40, 40, 44), (150, 132, 100)])
    return Looks(
        Paint(rng.choice(_SKINS), gloss=0.05), cloth(shirt, rng), cloth(trousers, rng), Paint(rng.choice([(35, 28, 24), (110, 75, 40)]))
    )


def _hand(skin: Paint) -> Mesh:
    """A right hand, palm down, with the wrist at the origin and the fingers towards +y."""
    parts = [cushion(0.082, 0.1, 0.028, 0.013, skin).at(0, 0.045, -0.014)]
    paths = [
        [(x, 0.085, 0), (1.2 * x, 0.085 + 0.55 * n, -0.004), (1.3 * x, 0.085 + n, -0.022)]
        for x, n in ((-0.03, 0.078), (-0.01, 0.086), (0.01, 0.08), (0.03, 0.063))
    ]
    for path in [*paths, [(-0.025, 0.02, -0.002), (-0.062, 0.055, -0.01), (-0.075, 0.095, -0.022)]]:
        parts += [tube(path, [0.011, 0.0095, 0.008], skin), ball(0.008, skin, 8).at(*path[-1])]
    return join(*parts)


def arm(looks: Looks) -> Mesh:
    """It reaches in from -y and above, with its palm at the origin."""
    forearm = tube([(0, 0.005, 0), (0.005, -0.05, 0.012), (0.03, -0.2, 0.06)], [0.026, 0.027, 0.039], looks.skin)
    sleeve = tube([(0.025, -0.17, 0.05), (0.05, -0.3, 0.1), (0.06, -0.75, 0.25)], [0.045, 0.05, 0.058], looks.shirt)
    return join(_hand(looks.skin), forearm, sleeve).at(y=-0.06)


def person(looks: Looks, phase: float) -> Mesh:
    """1.75 m tall, walking towards -y, at this angle of its stride."""
    skin, shirt, trousers, hair = looks
    chest = lathe([(0, 0.9), (0.175, 0.9), (0.16, 1.08), (0.185, 1.3), (0.19, 1.41), (0.13, 1.47), (0, 1.5)], shirt).scaled(1, 0.62, 1)
    features = join(ball(0.01, BLACK, 8).at(0.032, -0.086, 1.65), egg(0.008, 0.015, 0.025, skin).at(0.078, 0, 1.635))
    head = join(egg(0.078, 0.095, 0.115, skin).at(z=1.63), egg(0.084, 0.096, 0.09, hair).at(0, 0.016, 1.665), mirrored(features))
    face = join(egg(0.013, 0.018, 0.024, skin).at(0, -0.094, 1.622), egg(0.024, 0.008, 0.006, Paint((150, 70, 65))).at(0, -0.082, 1.578))
    parts = [chest, head, face, tube([(0, 0, 1.45), (0, 0, 1.57)], 0.047, skin), egg(0.175, 0.11, 0.12, trousers).at(z=0.9)]
    for side in (-1, 1):
        swing = 20 * side * np.sin(phase)
        leg = tube([(0, 0, 0), (0, -0.03, -0.42), (0, 0.02, -0.84)], [0.088, 0.064, 0.047], trousers)
        parts.append(join(leg, egg(0.05, 0.13, 0.045, BLACK).at(0, -0.04, -0.855)).turned("x", swing).at(0.09 * side, 0, 0.9))
        sleeve = tube([(0, 0, 0), (0.03, 0.01, -0.28), (0.035, -0.05, -0.53)], [0.054, 0.045, 0.034], shirt)
        limb = join(ball(0.056, shirt, 10), sleeve, _hand(skin).turned("xz", -90, -90).at(0.035, -0.05, -0.53))
        parts.append(limb.turned("x", -swing).at(0.195, 0, 1.4).scaled(side, 1, 1))
    return join(*parts)
