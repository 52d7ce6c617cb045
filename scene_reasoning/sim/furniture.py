"""Furniture and what hangs on walls."""

from functools import partial

import numpy as np
from numpy.random import Generator

from scene_reasoning.sim.mesh import Mesh, Paint, Vector, join
from scene_reasoning.sim.model import Kind
from scene_reasoning.sim.paints import BLACK, RGB, STEEL, WHITE, cloth, dial, landscape, wood
from scene_reasoning.sim.shapes import ball, box, cushion, cylinder, disc, fourfold, lathe, mirrored, panel, tube


def _table(width: float, depth: float, height: float, rgb: Vector, rng: Generator) -> Mesh:
    paint, width = wood(rgb, rng), width * rng.uniform(0.95, 1.1)
    apron = box(width - 0.12, depth - 0.12, 0.06, paint).at(z=height - 0.095)
    legs = fourfold(box(0.055, 0.055, height - 0.035, paint), width / 2 - 0.07, depth / 2 - 0.07)
    return join(box(width, depth, 0.035, paint).at(z=height - 0.035), apron, legs)


def _drawers(width: float, depth: float, height: float, count: int, paint: Paint) -> Mesh:
    pitch = (height - 0.06) / count
    front = join(box(width - 0.04, 0.016, pitch - 0.015, paint), box(0.12, 0.02, 0.014, STEEL).at(0, -0.018, pitch / 2))
    gaps = panel(width - 0.03, height - 0.065, BLACK).at(0, -depth / 2 - 0.001, 0.035)
    return join(box(width, depth, height, paint), gaps, *(front.at(0, -depth / 2 - 0.008, 0.04 + k * pitch) for k in range(count)))


def _desk(rgb: Vector, rng: Generator) -> Mesh:
    paint = wood(rgb, rng)
    frame = join(
        box(1.4, 0.7, 0.035, paint).at(z=0.715), box(0.035, 0.64, 0.715, paint).at(-0.66), box(1.3, 0.02, 0.3, paint).at(0, 0.28, 0.41)
    )
    return join(frame, _drawers(0.42, 0.6, 0.715, 3, paint).at(0.47))


def _nightstand(rgb: Vector, rng: Generator) -> Mesh:
    paint = wood(rgb, rng)
    body = join(_drawers(0.46, 0.38, 0.38, 2, paint).at(z=0.15), box(0.5, 0.44, 0.025, paint).at(z=0.53))
    return join(body, fourfold(box(0.04, 0.04, 0.15, paint), 0.2, 0.16))


def _cabinet(rgb: Vector, rng: Generator) -> Mesh:
    paint = wood(rgb, rng)
    leaf = join(box(0.5, 0.016, 0.7, paint), box(0.38, 0.024, 0.56, paint).at(z=0.07), box(0.014, 0.03, 0.14, STEEL).at(-0.215, -0.02, 0.4))
    body = join(box(1.06, 0.42, 0.76, paint), panel(1.025, 0.715, BLACK).at(0, -0.211, 0.022), mirrored(leaf.at(0.255, -0.22, 0.03)))
    return join(body.at(z=0.08), box(1.1, 0.5, 0.03, paint).at(0, -0.01, 0.84), fourfold(box(0.05, 0.05, 0.08, paint), 0.48, 0.17))


def _bookshelf(rgb: Vector, rng: Generator) -> Mesh:
    paint = wood(rgb, rng)
    boards = (box(0.86, 0.3, 0.025, paint).at(z=z) for z in np.linspace(0.04, 1.575, 5))
    spines = [Paint(np.multiply(color, 0.8)) for color in RGB.values()]
    books = (
        box(0.042, 0.18, rng.uniform(0.2, 0.29), spines[rng.integers(len(spines))]).at(-0.4 + 0.045 * k, -0.02, z + 0.025)
        for z in np.linspace(0.04, 1.575, 5)[:-1]
        for k in range(rng.integers(9, 18))
    )
    return join(mirrored(box(0.025, 0.3, 1.6, paint).at(0.44)), box(0.88, 0.01, 1.6, paint).at(y=0.15), *boards, *books)


def _chair(rgb: Vector, rng: Generator) -> Mesh:
    paint = wood(rgb, rng)
    back = join(mirrored(box(0.035, 0.035, 0.45, paint).at(0.185)), *(box(0.37, 0.02, 0.07, paint).at(z=z) for z in (0.12, 0.25, 0.38)))
    legs = fourfold(box(0.035, 0.035, 0.43, paint), 0.185, 0.185)
    return join(legs, box(0.43, 0.43, 0.035, paint).at(z=0.43), back.turned("x", -6).at(0, 0.185, 0.46))


def _sofa(seats: int, rgb: Vector, rng: Generator) -> Mesh:
    fabric, width = cloth(rgb, rng), 0.58 * seats
    seat = join(
        cushion(0.575, 0.62, 0.16, 0.05, fabric).at(0, -0.1, 0.29),
        cushion(0.57, 0.18, 0.44, 0.07, fabric).turned("x", -12).at(0, 0.16, 0.43),
    )
    frame = join(cushion(width, 0.78, 0.22, 0.02, fabric).at(z=0.08), cushion(width + 0.1, 0.16, 0.7, 0.05, fabric).at(0, 0.34, 0.08))
    arms = mirrored(cushion(0.18, 0.82, 0.54, 0.06, fabric).at(width / 2 + 0.085, 0, 0.08))
    feet = fourfold(cylinder(0.025, 0.09, BLACK), width / 2 + 0.08, 0.33)
    return join(frame, arms, feet, *(seat.at(0.58 * (k - (seats - 1) / 2)) for k in range(seats)))


def _bed(rgb: Vector, rng: Generator) -> Mesh:
    timber, linen = wood(RGB["brown"], rng), cloth(RGB["white"], rng)
    frame = join(
        box(1.3, 1.95, 0.18, timber).at(z=0.1), box(1.34, 0.05, 0.95, timber).at(y=1), fourfold(box(0.06, 0.06, 0.1, timber), 0.6, 0.92)
    )
    pillows = mirrored(cushion(0.52, 0.36, 0.13, 0.06, linen).turned("x", 15).at(0.3, 0.74, 0.5))
    blanket = cushion(1.36, 1.45, 0.3, 0.07, cloth(rgb, rng)).at(0, -0.28, 0.23)
    return join(frame, cushion(1.26, 1.92, 0.21, 0.05, linen).at(z=0.28), pillows, blanket)


def _refrigerator(rgb: Vector, rng: Generator) -> Mesh:
    paint = Paint(rgb, gloss=0.3)
    doors = (cushion(0.62, 0.06, height, 0.015, paint).at(0, -0.325, z) for z, height in ((0.05, 1.05), (1.115, 0.53)))
    handles = (
        tube([(-0.24, -0.35, z), (-0.24, -0.39, z + 0.03), (-0.24, -0.39, z + 0.27), (-0.24, -0.35, z + 0.3)], 0.011, STEEL)
        for z in (0.74, 1.16)
    )
    return join(box(0.62, 0.58, 1.65, paint), panel(0.6, 1.62, BLACK).at(y=-0.292), *doors, *handles)


def _stool(rgb: Vector, rng: Generator) -> Mesh:
    paint = wood(rgb, rng)
    leg = join(tube([(0.16, 0.16, 0), (0.1, 0.1, 0.58)], 0.018, paint), tube([(0.138, 0.138, 0.22), (-0.138, 0.138, 0.22)], 0.011, paint))
    return join(cylinder(0.18, 0.04, paint).at(z=0.58), *(leg.turned("z", 90 * k) for k in range(4)))


def _trash_can(rgb: Vector, rng: Generator) -> Mesh:
    lid = lathe([(0.155, 0.42), (0.155, 0.445), (0.11, 0.475), (0, 0.49)], Paint(rgb, gloss=0.5))
    bands = (cylinder(0.153, 0.03, BLACK).at(z=z) for z in (0, 0.39))
    return join(cylinder(0.15, 0.42, Paint(rgb, gloss=0.5)), lid, *bands, box(0.09, 0.07, 0.014, BLACK).at(0, -0.175, 0.02))


def _floor_lamp(rgb: Vector, rng: Generator) -> Mesh:
    shade = lathe([(0.21, 1.25), (0.13, 1.55)], cloth(rgb, rng))
    return join(cylinder(0.15, 0.025, BLACK), cylinder(0.013, 1.35, BLACK), shade, ball(0.04, WHITE).at(z=1.38))


def _television(rgb: Vector, rng: Generator) -> Mesh:
    screen = join(box(0.92, 0.035, 0.54, Paint(rgb)), panel(0.88, 0.5, Paint((14, 16, 22), gloss=0.5)).at(0, -0.018, 0.022))
    return join(box(0.38, 0.2, 0.015, Paint(rgb)), box(0.08, 0.03, 0.1, Paint(rgb)), screen.at(z=0.08))


def _tv_stand(rgb: Vector, rng: Generator) -> Mesh:
    return mirrored(_drawers(0.6, 0.4, 0.48, 2, wood(rgb, rng)).at(0.3))


def _picture(rgb: Vector, rng: Generator) -> Mesh:
    return join(box(0.66, 0.03, 0.5, wood(rgb, rng)), panel(0.58, 0.42, landscape(rng)).at(0, -0.016, 0.04))


def _clock(rgb: Vector, rng: Generator) -> Mesh:
    return join(cylinder(0.17, 0.04, Paint(rgb)).turned("x", -90), disc(0.15, dial()).at(y=-0.001))


_TIMBER, _UPHOLSTERY = "brown brown beige white", "gray blue green red beige"
FURNITURE = {
    "table": Kind(partial(_table, 1.3, 0.8, 0.75), _TIMBER, "wood", "rectangular", supports=True),
    "coffee table": Kind(partial(_table, 1.0, 0.55, 0.42), _TIMBER, "wood", "rectangular", supports=True),
    "desk": Kind(_desk, _TIMBER, "wood", "rectangular", supports=True),
    "cabinet": Kind(_cabinet, _TIMBER, "wood", "rectangular", supports=True),
    "nightstand": Kind(_nightstand, _TIMBER, "wood", "square", supports=True),
    "tv stand": Kind(_tv_stand, _TIMBER, "wood", "rectangular"),
    "bookshelf": Kind(_bookshelf, _TIMBER, "wood", "rectangular"),
    "chair": Kind(_chair, f"{_TIMBER} black red", "wood"),
    "stool": Kind(_stool, f"{_TIMBER} black", "wood", "round"),
    "sofa": Kind(partial(_sofa, 3), _UPHOLSTERY, "fabric", "rectangular"),
    "armchair": Kind(partial(_sofa, 1), _UPHOLSTERY, "fabric"),
    "bed": Kind(_bed, _UPHOLSTERY, "fabric", "rectangular"),
    "refrigerator": Kind(_refrigerator, "white gray", "metal", "rectangular"),
    "trash can": Kind(_trash_can, "gray white", "metal", "cylindrical"),
    "floor lamp": Kind(_floor_lamp, "white beige"),
    "television": Kind(_television, "black", "plastic", "rectangular"),
    "picture": Kind(_picture, "brown black", None, "rectangular", colored=False),
    "clock": Kind(_clock, "black red", "plastic", "round", colored=False),
}
