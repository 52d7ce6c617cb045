"""Small things for tables and floors, at their real sizes."""

import numpy as np
from numpy.random import Generator

from scene_reasoning.sim.mesh import Mesh, Paint, Vector, join
from scene_reasoning.sim.model import Kind
from scene_reasoning.sim.paints import BLACK, RGB, STEEL, WHITE, cloth, dial, keys, landscape, printed, seams, wood
from scene_reasoning.sim.shapes import arc, ball, box, cushion, cylinder, disc, egg, fourfold, lathe, mirrored, panel, sheet, tube

_LEAF = Paint((52, 130, 55), gloss=0.15)
_STALK = Paint((75, 52, 28))


def _glazed(rgb: Vector) -> Paint:
    return Paint(rgb, gloss=0.5)


def _mug(rgb: Vector, rng: Generator) -> Mesh:
    profile = [(0, 0), (0.038, 0), (0.044, 0.008), (0.045, 0.105), (0.04, 0.105), (0.039, 0.01), (0, 0.01)]
    coffee = cylinder(0.0395, 0.07, Paint((55, 32, 18))).at(z=0.01)
    return join(lathe(profile, _glazed(rgb)), coffee, tube(arc(0.033, 0.033, -90, 90), 0.007, _glazed(rgb)).at(0.043, 0, 0.054))


def _bowl(rgb: Vector, rng: Generator) -> Mesh:
    outside = [(0.04, 0), (0.042, 0.008), (0.068, 0.025), (0.086, 0.052), (0.093, 0.08)]
    return lathe([(0, 0), *outside, (0.088, 0.08), (0.081, 0.053), (0.063, 0.028), (0.035, 0.014), (0, 0.012)], _glazed(rgb))


def _bottle(rgb: Vector, rng: Generator) -> Mesh:
    profile = [(0, 0), (0.037, 0), (0.037, 0.15), (0.036, 0.17), (0.028, 0.195), (0.015, 0.22), (0.013, 0.235), (0.013, 0.27)]
    label = lathe([(0.0376, 0.06), (0.0376, 0.115)], printed(RGB["white"], "Spring", 90, 130, 2))
    return join(lathe(profile, _glazed(rgb)), label, cylinder(0.0155, 0.022, WHITE).at(z=0.265))


def _can(rgb: Vector, rng: Generator) -> Mesh:
    top = lathe([(0.033, 0.108), (0.028, 0.12), (0.028, 0.123), (0.026, 0.123), (0.026, 0.119), (0, 0.119)], STEEL)
    side = lathe([(0.033, 0.006), (0.033, 0.108)], printed(rgb, "SODA", 120, 110, 2))
    return join(lathe([(0.027, 0), (0.033, 0.006)], STEEL), side, top, egg(0.007, 0.011, 0.001, BLACK).at(0, -0.01, 0.12))


def _book(rgb: Vector, rng: Generator) -> Mesh:
    cover = box(0.17, 0.24, 0.004, Paint(rgb))
    title = sheet(0.17, 0.24, printed(rgb, str(rng.choice(["The Long\nWinter", "A History\nof Maps", "Collected\nPoems"])), 240, 176))
    pages = box(0.16, 0.23, 0.034, Paint((238, 232, 212))).at(z=0.004)
    return join(cover, pages, cover.at(z=0.038), box(0.006, 0.24, 0.042, Paint(rgb)).at(-0.084), title.at(z=0.0425))


def _laptop(rgb: Vector, rng: Generator) -> Mesh:
    case = Paint(rgb, gloss=0.2)
    lid = join(box(0.33, 0.007, 0.22, case), panel(0.3, 0.185, landscape(rng)).at(0, -0.004, 0.02))
    board = sheet(0.29, 0.11, keys(rgb, (20, 20, 22), 5, 14)).at(0, 0.035, 0.0165)
    pad = sheet(0.1, 0.06, Paint(np.multiply(rgb, 0.8))).at(0, -0.07, 0.0165)
    return join(box(0.33, 0.23, 0.016, case), board, pad, lid.turned("x", -15).at(0, 0.112, 0.014))


def _keyboard(rgb: Vector, rng: Generator) -> Mesh:
    caps = np.add(np.multiply(rgb, 0.85), 45)
    return join(cushion(0.42, 0.15, 0.025, 0.006, Paint(rgb)), sheet(0.4, 0.13, keys(np.multiply(rgb, 0.5), caps, 5, 16)).at(z=0.0255))


def _apple(rgb: Vector, rng: Generator) -> Mesh:
    lower = [(0, 0.006), (0.014, 0), (0.026, 0.005), (0.037, 0.022), (0.043, 0.044)]
    upper = [(0.041, 0.062), (0.032, 0.075), (0.019, 0.079), (0.008, 0.075), (0, 0.068)]
    stalk = tube([(0, 0, 0.068), (0.002, 0, 0.085), (0.006, 0, 0.095)], 0.002, _STALK)
    return join(lathe(lower + upper, _glazed(rgb)), stalk, egg(0.016, 0.008, 0.002, _LEAF).turned("y", 25).at(-0.014, 0, 0.09))


def _banana(rgb: Vector, rng: Generator) -> Mesh:
    path = arc(0.11, 0.11, 210, 330)
    radii = [0.005, 0.013, 0.017, 0.019, 0.019, 0.019, 0.019, 0.019, 0.018, 0.016, 0.012, 0.006, 0.005]
    tips = (ball(0.006, _STALK, 8).at(*path[end]) for end in (0, -1))
    return join(tube(path, radii, Paint(rgb, gloss=0.1)), *tips).turned("x", -70)


def _vase(rgb: Vector, rng: Generator) -> Mesh:
    belly = [(0, 0), (0.04, 0), (0.058, 0.04), (0.071, 0.09), (0.07, 0.13), (0.052, 0.175), (0.03, 0.205)]
    return lathe([*belly, (0.026, 0.23), (0.032, 0.255), (0.045, 0.275), (0.04, 0.275), (0.022, 0.23), (0, 0.2)], _glazed(rgb))


def _teapot(rgb: Vector, rng: Generator) -> Mesh:
    paint = _glazed(rgb)
    body = [(0, 0), (0.05, 0), (0.072, 0.025), (0.08, 0.058), (0.07, 0.092), (0.042, 0.115), (0.044, 0.12), (0.025, 0.131), (0, 0.135)]
    spout = tube([(0.065, 0, 0.04), (0.1, 0, 0.06), (0.115, 0, 0.095), (0.137, 0, 0.118)], [0.022, 0.016, 0.011, 0.008], paint)
    handle = tube(arc(0.055, 0.037, 80, 280), 0.007, paint).at(-0.07, 0, 0.065)
    return join(lathe(body, paint), spout, handle, ball(0.012, paint).at(z=0.143))


def _clock(rgb: Vector, rng: Generator) -> Mesh:
    paint = _glazed(rgb)
    case = join(cylinder(0.062, 0.05, paint).turned("x", -90), disc(0.05, dial()).at(y=-0.001))
    bell = egg(0.028, 0.028, 0.016, paint).at(0, 0.025, 0.076).turned("y", 33)
    leg = tube([(0.03, 0.025, -0.05), (0.048, 0.025, -0.076)], 0.005, STEEL)
    return join(case, mirrored(join(bell, leg)), tube(arc(0.04, 0.035, 0, 180), 0.003, STEEL).at(0, 0.025, 0.075))


def _lamp(rgb: Vector, rng: Generator) -> Mesh:
    foot = lathe([(0, 0), (0.07, 0), (0.07, 0.012), (0.015, 0.03), (0.03, 0.09), (0.01, 0.16), (0.008, 0.3)], _glazed(rgb))
    return join(foot, lathe([(0.125, 0.23), (0.07, 0.4)], cloth(rgb, rng)), ball(0.03, WHITE).at(z=0.32))


def _plant(rgb: Vector, rng: Generator) -> Mesh:
    pot = lathe([(0, 0), (0.045, 0), (0.063, 0.1), (0.057, 0.1), (0.055, 0.088)], Paint((175, 95, 58)))
    parts, green = [pot, cylinder(0.055, 0.003, _STALK).at(z=0.086)], Paint(rgb, gloss=0.2)
    for k in range(22):
        length = rng.uniform(0.04, 0.13)
        leaf = egg(0.003, 0.024, 0.05, green).at(z=0.045).turned("y", 25).at(z=length)
        parts.append(join(tube([(0, 0, 0), (0, 0, length)], 0.002, green), leaf).turned("yz", 4 + 1.7 * k, 137.5 * k).at(z=0.088))
    return join(*parts)


def _hat(rgb: Vector, rng: Generator) -> Mesh:
    profile = [(0.16, 0.012), (0.13, 0.002), (0.088, 0.004), (0.08, 0.085), (0.068, 0.105), (0.04, 0.11), (0, 0.1)]
    return join(lathe(profile, cloth(rgb, rng)), lathe([(0.089, 0.006), (0.0865, 0.032)], BLACK)).scaled(0.9, 1, 1)


def _headphones(rgb: Vector, rng: Generator) -> Mesh:
    cup = join(egg(0.02, 0.04, 0.048, _glazed(rgb)).at(0.074), egg(0.016, 0.042, 0.05, BLACK).at(0.056))
    return join(tube(arc(0.082, 0.125, 0, 180), 0.008, _glazed(rgb)).scaled(1, 2, 1), mirrored(cup)).turned("x", -75)


def _teddy(rgb: Vector, rng: Generator) -> Mesh:
    fur, pale = cloth(rgb, rng), Paint(RGB["beige"])
    side = join(
        egg(0.024, 0.012, 0.024, fur).at(0.048, 0, 0.255),
        ball(0.007, BLACK, 8).at(0.022, -0.052, 0.22),
        egg(0.024, 0.024, 0.055, fur).turned("xy", -30, -40).at(0.075, -0.02, 0.115),
        egg(0.03, 0.062, 0.03, fur).turned("z", 25).at(0.055, -0.06, 0.03),
        egg(0.02, 0.008, 0.022, pale).turned("z", 25).at(0.079, -0.112, 0.032),
    )
    face = join(egg(0.026, 0.022, 0.02, pale).at(0, -0.05, 0.192), ball(0.009, BLACK, 8).at(0, -0.07, 0.198))
    return join(egg(0.068, 0.06, 0.085, fur).at(z=0.085), ball(0.06, fur).at(z=0.205), face, mirrored(side))


def _duck(rgb: Vector, rng: Generator) -> Mesh:
    paint = _glazed(rgb)
    side = join(ball(0.005, BLACK, 8).at(0.021, -0.05, 0.098), egg(0.012, 0.032, 0.02, paint).at(0.04, 0.005, 0.04))
    tail = egg(0.02, 0.03, 0.013, paint).turned("x", 45).at(0, 0.053, 0.055)
    beak = egg(0.018, 0.02, 0.007, Paint((240, 90, 20))).at(0, -0.06, 0.082)
    body = join(egg(0.045, 0.06, 0.036, paint).at(z=0.036), ball(0.032, paint).at(0, -0.028, 0.088))
    return join(body, tail, beak, mirrored(side)).turned("z", 60)


def _car(rgb: Vector, rng: Generator) -> Mesh:
    wheel = join(cylinder(0.02, 0.016, BLACK), cylinder(0.01, 0.018, STEEL).at(z=-0.001)).turned("x", 90).at(0, 0.008, 0.02)
    glass = Paint((40, 60, 80), gloss=0.5)
    windows = join(box(0.102, 0.054, 0.02, glass), mirrored(box(0.034, 0.074, 0.02, glass).at(0.02))).at(0.01, 0, 0.06)
    body = join(
        cushion(0.2, 0.082, 0.04, 0.014, _glazed(rgb)).at(z=0.015), cushion(0.1, 0.072, 0.045, 0.011, _glazed(rgb)).at(0.01, 0, 0.045)
    )
    return join(body, windows, fourfold(wheel, 0.062, 0.038))


def _pan(rgb: Vector, rng: Generator) -> Mesh:
    dish = lathe([(0, 0), (0.095, 0), (0.122, 0.045), (0.117, 0.045), (0.092, 0.006), (0, 0.006)], _glazed(rgb))
    rim = lathe([(0.123, 0.0455), (0.116, 0.0455)], STEEL)
    return join(dish, rim, tube([(0.117, 0, 0.036), (0.16, 0, 0.05), (0.28, 0, 0.065)], [0.007, 0.011, 0.013], BLACK))


def _pot(rgb: Vector, rng: Generator) -> Mesh:
    lid = lathe([(0.105, 0.12), (0.104, 0.126), (0.06, 0.142), (0, 0.147)], _glazed(rgb))
    handle = tube(arc(0.04, 0.035, -90, 90), 0.006, BLACK).turned("x", 90).at(0.095, 0, 0.1)
    return join(cylinder(0.1, 0.12, _glazed(rgb)), lid, egg(0.018, 0.018, 0.012, BLACK).at(z=0.158), mirrored(handle))


def _candle(rgb: Vector, rng: Generator) -> Mesh:
    flame = lathe([(0, 0), (0.008, 0.008), (0.007, 0.018), (0, 0.04)], Paint((255, 200, 70))).at(z=0.148)
    return join(cylinder(0.045, 0.008, STEEL), cylinder(0.032, 0.14, Paint(rgb)), cylinder(0.0015, 0.152, BLACK), flame)


def _cereal(rgb: Vector, rng: Generator) -> Mesh:
    picture = join(panel(0.19, 0.28, printed(rgb, "CORN\nFLAKES\ncereal", 210, 144)), disc(0.025, WHITE).at(0.055, -0.0005, 0.24)).at(
        y=-0.033
    )
    return join(box(0.19, 0.065, 0.28, Paint(rgb)), picture, picture.turned("z", 180))


def _dumbbell(rgb: Vector, rng: Generator) -> Mesh:
    weight = lathe([(0, 0), (0.04, 0), (0.045, 0.006), (0.045, 0.054), (0.04, 0.06), (0, 0.06)], Paint(rgb, gloss=0.2), 6)
    return mirrored(join(weight.at(z=0.06), cylinder(0.015, 0.06, STEEL)).turned("y", 90))


def _hammer(rgb: Vector, rng: Generator) -> Mesh:
    head = tube(
        [(0, -0.055, 0), (0, -0.035, 0), (0, -0.028, 0), (0, 0.015, 0), (-0.01, 0.045, 0), (-0.03, 0.07, 0)],
        [0.018, 0.018, 0.013, 0.017, 0.011, 0.003],
        STEEL,
    )
    return join(tube([(-0.29, 0, 0), (-0.15, 0, 0), (0, 0, 0)], [0.017, 0.014, 0.011], wood(rgb, rng)), head)


def _basketball(rgb: Vector, rng: Generator) -> Mesh:
    return ball(0.12, seams(rgb), 32).turned("xy", 60, 30)


def _carton(rgb: Vector, rng: Generator) -> Mesh:
    card = np.add(np.multiply(rgb, 0.6), (95, 75, 55))
    tape = box(0.402, 0.05, 0.08, Paint(card * 0.8, gloss=0.3)).at(z=0.191)
    return join(box(0.4, 0.3, 0.27, Paint(card)), tape, panel(0.14, 0.09, printed(RGB["white"], "FRAGILE", 90, 150)).at(0.08, -0.151, 0.06))


def _backpack(rgb: Vector, rng: Generator) -> Mesh:
    canvas = cloth(rgb, rng)
    strap = tube(arc(0.07, 0.16, -90, 90), 0.013, BLACK).turned("z", 60).at(0.08, 0.07, 0.21)
    pocket = join(cushion(0.23, 0.09, 0.19, 0.035, canvas), box(0.17, 0.004, 0.007, BLACK).at(0, -0.045, 0.145)).at(0, -0.09, 0.03)
    zip_ = tube(arc(0.148, 0.15, 0, 180), 0.004, BLACK).at(0, -0.03, 0.28)
    body = join(cushion(0.3, 0.17, 0.34, 0.05, canvas), egg(0.15, 0.085, 0.155, canvas).at(z=0.28))
    return join(body, pocket, zip_, mirrored(strap), tube(arc(0.04, 0.05, 0, 180), 0.006, BLACK).at(z=0.42))


def _suitcase(rgb: Vector, rng: Generator) -> Mesh:
    ribs = (cushion(0.02, 0.235, 0.42, 0.009, _glazed(rgb)).at(x, 0, 0.1) for x in np.linspace(-0.12, 0.12, 5))
    handle = join(mirrored(cylinder(0.008, 0.22, STEEL).at(0.08)), box(0.19, 0.025, 0.025, BLACK).at(z=0.21)).at(0, 0.07, 0.55)
    wheels = fourfold(ball(0.028, BLACK, 10).at(z=0.028), 0.14, 0.07)
    return join(cushion(0.38, 0.22, 0.52, 0.04, _glazed(rgb)).at(z=0.05), *ribs, handle, wheels)


def _bucket(rgb: Vector, rng: Generator) -> Mesh:
    pail = lathe([(0, 0), (0.1, 0), (0.135, 0.24), (0.143, 0.24), (0.143, 0.255), (0.131, 0.255), (0.096, 0.01), (0, 0.01)], _glazed(rgb))
    return join(pail, tube(arc(0.145, 0.15, 0, 180), 0.004, STEEL).turned("x", 25).at(z=0.23))


def _extinguisher(rgb: Vector, rng: Generator) -> Mesh:
    tank = lathe([(0, 0), (0.07, 0), (0.07, 0.32), (0.064, 0.355), (0.045, 0.385), (0.018, 0.4), (0, 0.4)], _glazed(rgb))
    label = lathe([(0.071, 0.14), (0.071, 0.25)], printed(RGB["white"], "FIRE", 90, 110, 3))
    levers = (box(0.11, 0.02, 0.008, BLACK).at(0.04).turned("y", tilt).at(z=0.45) for tilt in (-25, 10))
    hose = tube([(0, 0, 0.43), (-0.06, 0, 0.43), (-0.095, 0, 0.37), (-0.09, 0, 0.15)], 0.01, BLACK)
    return join(tank, label, cylinder(0.016, 0.06, STEEL).at(z=0.4), *levers, hose)


_BRIGHT = "red orange yellow green blue purple pink"
ON_TABLES = {
    "mug": Kind(_mug, f"{_BRIGHT} white black", "ceramic", "cylindrical"),
    "bowl": Kind(_bowl, f"{_BRIGHT} white", "ceramic", "round"),
    "bottle": Kind(_bottle, "green blue brown red", "glass", "cylindrical"),
    "can": Kind(_can, "red green blue orange", "metal", "cylindrical"),
    "book": Kind(_book, "red green blue purple black", "paper", "rectangular"),
    "laptop": Kind(_laptop, "gray black", "metal", "rectangular"),
    "keyboard": Kind(_keyboard, "black white", "plastic", "rectangular"),
    "apple": Kind(_apple, "red green", None, "round"),
    "banana": Kind(_banana, "yellow"),
    "vase": Kind(_vase, f"{_BRIGHT} white", "ceramic"),
    "teapot": Kind(_teapot, "white red blue green yellow", "ceramic", "round"),
    "alarm clock": Kind(_clock, "red blue green black", "metal", "round"),
    "lamp": Kind(_lamp, "white beige yellow green"),
    "plant": Kind(_plant, "green"),
    "hat": Kind(_hat, "beige brown gray red", "fabric", "round"),
    "headphones": Kind(_headphones, "black red blue", "plastic"),
    "teddy bear": Kind(_teddy, "brown pink white", "fabric"),
    "rubber duck": Kind(_duck, "yellow", "rubber"),
    "toy car": Kind(_car, "red blue green yellow", "plastic"),
    "frying pan": Kind(_pan, "black", "metal", "round"),
    "pot": Kind(_pot, "gray red blue", "metal", "cylindrical"),
    "candle": Kind(_candle, "white red purple", None, "cylindrical"),
    "cereal box": Kind(_cereal, "yellow red blue orange", "paper", "rectangular"),
    "dumbbell": Kind(_dumbbell, "black blue purple", "metal"),
    "hammer": Kind(_hammer, "brown", "wood"),
}
ON_FLOORS = {
    "basketball": Kind(_basketball, "orange", "rubber", "round"),
    "box": Kind(_carton, "brown", "paper", "rectangular"),
    "backpack": Kind(_backpack, "red green blue purple orange", "fabric"),
    "suitcase": Kind(_suitcase, "red blue gray yellow", "plastic", "rectangular"),
    "bucket": Kind(_bucket, "red blue green yellow", "plastic", "cylindrical"),
    "fire extinguisher": Kind(_extinguisher, "red", "metal", "cylindrical"),
}
