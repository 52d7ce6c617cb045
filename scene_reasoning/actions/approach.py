"""Where a robot should stand to look at an object or reach it: the cheapest cell of a local occupancy grid."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from scene_reasoning.config import Settings
from scene_reasoning.scene.boxes import bottom, radius, top
from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.scene.records import SceneObject, Stance
from scene_reasoning.scene.transforms import in_box, inverse, transform, turn

CELL = 0.05
"""The grid's spacing. All lengths here are metres in the map frame."""
SEARCH = 2.5
"""How far from an object's box the grid extends."""
_STEP = 0.08
"""What rises less than this from the floor cannot be told from the floor's own noise."""
_HEADROOM = 0.15
"""How far the robot is taken to rise above its camera."""
_MARGIN = 0.07
"""Clearance beyond the robot's radius, for errors of the map."""
_TALLEST_ROBOT = 2.0
_LEAST_FLOOR, _LEAST_VISIBLE = 0.6, 0.5
"""The shares of the robot's footprint that must be known floor, and of the object that must be in the line of sight."""
_SIGHT_LINES, _TRIED = 12, 1500


class NavigationMap(NamedTuple):
    """A planner's occupancy grid, as in nav_msgs/OccupancyGrid."""

    cells: Array
    """Rows (y) x columns (x): the percent chance of an obstacle, or -1 for unknown."""
    resolution: float
    map_from_grid: Pose

    def at(self, points: Array) -> Array:
        """The values under points (... x 2). Outside the grid they are 0."""
        local = transform(inverse(self.map_from_grid), np.append(points, np.zeros((*points.shape[:-1], 1)), axis=-1))
        column, row = np.moveaxis(np.floor(local[..., :2] / self.resolution).astype(np.intp), -1, 0)
        inside = (row >= 0) & (row < self.cells.shape[0]) & (column >= 0) & (column < self.cells.shape[1])
        values: Array = np.where(inside, self.cells[row * inside, column * inside], 0)
        return values

    def clearance(self, points: Array, most: float) -> Array:
        """The distance from each point (N x 2) to the nearest occupied cell, up to `most`. It is 0 on an unknown cell."""
        rows, columns = np.nonzero(self.cells >= 50)
        occupied = transform(self.map_from_grid, np.column_stack([columns + 0.5, rows + 0.5, 0 * rows]) * self.resolution)[:, :2]
        near = ((occupied > points.min(axis=0) - most - 1) & (occupied < points.max(axis=0) + most + 1)).all(axis=1)
        distances = KDTree(occupied[near]).query(points)[0] - self.resolution / math.sqrt(2)
        return np.where(self.at(points) < 0, 0, np.minimum(distances, most))


class Surroundings(NamedTuple):
    """What is known of the space around an object."""

    points: Array
    """N x 3: the surfaces as they last looked."""
    objects: Sequence[SceneObject]
    floor: float | None
    cameras: Array
    """M x 3: where the cameras have been, with the one that saw the object best first."""
    pitch: float
    """How far below the horizon that camera looked, in radians."""
    half_view: float
    """Half of its vertical field of view, in radians."""


def approach(
    thing: SceneObject, surface: Array, around: Surroundings, settings: Settings, navigation: NavigationMap | None
) -> Stance | None:
    """A pose on known floor that is clear of obstacles and has the object in sight, or else one where the robot has stood.

    `surface` (N x 3) holds the object's own points. None if there is neither.
    """
    height = around.cameras[0, 2] - (around.floor or 0.0)
    carried = not settings.fixed and (around.floor is None or height < _TALLEST_ROBOT)
    stood = around.cameras[:, :2] if carried else np.empty((0, 2))
    places = np.empty((0, 2)) if around.floor is None else _ranked(thing, surface, around, around.floor, stood, settings, navigation)
    if not len(places):
        places = stood[navigation.clearance(stood, 1 + settings.robot_radius) >= settings.robot_radius] if navigation and carried else stood
    if not len(places):
        return None
    x, y = map(float, places[0])
    return Stance((x, y, around.floor or 0.0), math.atan2(thing.position[1] - y, thing.position[0] - x))


def _ranked(
    thing: SceneObject,
    surface: Array,
    around: Surroundings,
    floor: float,
    stood: Array,
    settings: Settings,
    navigation: NavigationMap | None,
) -> Array:
    """The usable cells' centres (N x 2), best first."""
    eye = around.cameras[0, 2] if len(stood) else floor + 1.0
    half = math.ceil((radius(thing) + SEARCH) / CELL)
    low = np.array(thing.position[:2]) - half * CELL
    centres = low + (np.moveaxis(np.indices((2 * half, 2 * half)), 0, -1) + 0.5) * CELL

    def marked(points: Array) -> Array:
        edges = [start + CELL * np.arange(2 * half + 1) for start in low]
        found: Array = np.histogram2d(points[:, 0], points[:, 1], edges)[0] > 0
        return found

    heights = around.points[:, 2]
    # What lies well below the floor is a stairwell, and as much an obstacle.
    blocked = marked(around.points[((heights > floor + _STEP) & (heights < eye + _HEADROOM)) | (heights < floor - 2 * _STEP)])
    blocked &= ndimage.uniform_filter(blocked.astype(float), 3) > 1.5 / 9  # A lone cell is a stray reading.
    for other in around.objects:
        close = math.dist(other.position[:2], thing.position[:2]) < 1.5 * half * CELL + radius(other)
        if close and bottom(other) < eye + _HEADROOM and (top(other) > floor + _STEP / 2 or other.id == thing.id):
            blocked |= _gaps(centres, other) < CELL / 2
    needed, wanted = settings.robot_radius + _MARGIN, settings.robot_radius + 0.25
    clearance = (ndimage.distance_transform_edt(~blocked) - 0.5) * CELL
    if navigation:
        clearance = np.minimum(clearance, navigation.clearance(centres.reshape(-1, 2), wanted).reshape(blocked.shape))

    trodden = marked(stood)
    known = ndimage.binary_closing(marked(around.points[np.abs(heights - floor) <= _STEP]), iterations=2)
    known |= trodden.any() and ndimage.distance_transform_edt(~trodden) * CELL <= settings.robot_radius
    known_share = ndimage.uniform_filter(known.astype(float), round(2 * settings.robot_radius / CELL) | 1, mode="constant")
    regions = ndimage.label(clearance >= settings.robot_radius - CELL)[0]
    connected = np.isin(regions, regions[trodden]) | (not regions[trodden].any())

    gaps, towards = _gaps(centres, thing), centres - thing.position[:2]
    seen_side = math.atan2(around.cameras[0, 1] - thing.position[1], around.cameras[0, 0] - thing.position[0])
    aside = np.abs((np.arctan2(towards[..., 1], towards[..., 0]) - seen_side + np.pi) % (2 * np.pi) - np.pi)
    # From any closer, a tall object would not fit the image, and a camera that cannot tilt would lose a low one under its edge.
    lowest_ray = min(max(around.pitch + around.half_view - 0.05, 0.1), 1.5)
    in_frame = max(thing.size[2] / 2 / math.tan(around.half_view), (eye - thing.position[2]) / math.tan(lowest_ray))
    # Each term is weighed in metres of distance from the object.
    costs = gaps + np.where(gaps > settings.reach, 0.5 + 3 * (gaps - settings.reach), 0)
    costs += 2 * np.maximum(in_frame - np.linalg.norm(towards, axis=-1), 0)
    costs += 2 * np.maximum(wanted - clearance, 0) + (1 - known_share) + 0.2 * aside + 2 * ~connected
    usable = (clearance >= needed) & (known_share >= _LEAST_FLOOR)
    order = np.argsort(costs[usable])[:_TRIED]
    places, costs = centres[usable][order], costs[usable][order]
    visible = _visible(np.column_stack([places, np.full(len(places), eye)]), thing, surface, around.points)
    ranked: Array = places[visible >= _LEAST_VISIBLE][np.argsort((costs - visible)[visible >= _LEAST_VISIBLE])]
    return ranked


def _gaps(places: Array, thing: SceneObject) -> Array:
    """The distances from places (... x 2) to an object's footprint."""
    local = (places - thing.position[:2]) @ turn(thing.yaw)[:2, :2]
    gaps: Array = np.linalg.norm(np.maximum(np.abs(local) - np.array(thing.size[:2]) / 2, 0), axis=-1)
    return gaps


def _visible(eyes: Array, thing: SceneObject, surface: Array, points: Array) -> Array:
    """For each eye (N x 3), the share of the object's upper half that it sees, by ray marching through voxels."""
    box = np.array(thing.position), np.array(thing.size), thing.yaw
    others = points[~in_box(points, box, 1.5 * CELL)]
    if not len(eyes) or not len(others):
        return np.ones(len(eyes))
    upper = surface[surface[:, 2] >= np.median(surface[:, 2])]
    targets = upper[np.linspace(0, len(upper) - 1, _SIGHT_LINES).astype(np.intp)]
    low = np.min([eyes.min(axis=0), targets.min(axis=0), others.min(axis=0)], axis=0) - CELL
    high = np.max([eyes.max(axis=0), targets.max(axis=0), others.max(axis=0)], axis=0) + CELL
    filled = np.zeros(np.ceil((high - low) / CELL).astype(np.intp), bool)
    filled[tuple(((others - low) / CELL).astype(np.intp).T)] = True
    hidden, lines = np.zeros((len(eyes), len(targets)), bool), targets - eyes[:, None]
    lengths = np.linalg.norm(lines, axis=-1, keepdims=True)
    # The last stretch is left out, since the object's support shares its voxels.
    for distance in np.arange(2 * CELL, lengths.max(), 0.7 * CELL):
        samples = targets - lines * np.minimum(distance / lengths, 1)
        hidden |= filled[tuple(np.moveaxis(((samples - low) / CELL).astype(np.intp), -1, 0))]
    shares: Array = 1 - hidden.mean(axis=1)
    return shares
