"""Whether a camera's poses agree with gravity as its depth shows it, and if not, what explains that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene_reasoning.scene.frame import Array, Pose
from scene_reasoning.sensors.upright import Plane, floor_among

BODY_FROM_OPTICAL: Pose = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
"""REP 103: a body has x forward and z up, and an optical frame z forward and y down."""
_UP = np.array([0, 0, 1.0])
_TOLERANCE = math.radians(8)
"""Within this a surface counts as level or upright. Smaller tilts are corrected later, by gravity alignment."""
_CLEAR_SHARE = 0.25
"""Of the readings, what an explanation must account for."""


class Surfaces(NamedTuple):
    """The planes of one view, with the pose that was reported for it."""

    planes: list[Plane]
    map_from_camera: Pose


class Gravity(NamedTuple):
    """The verdict on a camera's poses. By default they are right."""

    body_axes: bool = False
    """Whether its frame has x forward."""
    up: Array | None = None
    """A unit vector in the map frame, if that is not z."""
    note: str = ""
    doubt: str = ""
    fault: str = ""


def judge_gravity(views: Sequence[Surfaces], frame: str, may_be_body: bool) -> Gravity:
    """Rooms are mostly level and upright surfaces, and cameras mostly look level or down. The poses are believed unless they deny both."""
    reported = [view.map_from_camera[2, :3] for view in views]
    share, unnatural = _square_share(views, reported), all(map(_is_unnatural, views, reported))
    as_body = [(view.map_from_camera @ BODY_FROM_OPTICAL)[2, :3] for view in views]
    floors = [(view, floor) for view in views if (floor := floor_among(view.planes))]
    # Each floor that is seen proposes an up for the map. Walls agree with any up that lies in them, so level surfaces weigh more.
    proposed = [view.map_from_camera[:3, :3] @ floor.normal for view, floor in floors]
    up = max(proposed, key=lambda up: _square_share(views, _seen(views, up), walls=0.9), default=_UP)
    best, body = _square_share(views, _seen(views, up)), _square_share(views, as_body)
    # Read as optical, a frame with x forward always lies on its side, and looks up unless the camera looks straight down.
    if may_be_body and all(up[1] < -0.15 for up in as_body) and body >= 0.7 * best and (unnatural or body > max(2 * share, _CLEAR_SHARE)):
        return Gravity(body_axes=True, note=f"its frame '{frame}' has x forward, so it is turned into an optical frame (z forward)")
    tilt = math.degrees(math.acos(np.clip(up[2], -1, 1)))
    places = np.array([view.map_from_camera[:3, 3] for view in views])
    # A map that lies on its side turns floors into walls, which are as square. But the robot then climbs, or the camera hangs askew.
    looks_natural = all(abs(x) < 0.2 and y < -0.3 for x, y, _ in _seen(views, up))
    climbs = np.ptp(places[:, 2]) > 0.3 + 10 * np.ptp(places @ up)
    on_its_side = tilt > 45 and looks_natural and (climbs or _slopes_twice(views, up) or all(map(_is_askew, views, reported)))
    if tilt < 1.5 * math.degrees(_TOLERANCE) or best < _CLEAR_SHARE or not (share <= best / 2 or unnatural or on_its_side):
        return Gravity(doubt=_LOOKS_UP if all(up[2] > 0.95 for up in reported) else "")
    mount = (
        f"by its poses, the floor or table that it sees slopes by {tilt:.0f} degrees. Check the transform from the robot to '{frame}', "
        "the focal length in its camera_info, and that the map frame has z up"
    )
    # One sloping plane may be a ramp or a lectern.
    if tilt < 45 and not _slopes_twice(views, up):
        return Gravity(doubt=mount)
    # A tilted map is tilted the same way from every side, and the robot's height changes along its z. A wrong mount turns with the robot.
    own = np.mean([_square_share([view], [floor.normal]) for view, floor in floors])
    if best < 0.6 * own or np.ptp(places @ up) > 0.05 + 5 * np.ptp(places[:, 2]):
        return Gravity(fault=mount)
    level = [plane.share * normal for plane, normal in _in_map(views) if normal @ up > math.cos(_TOLERANCE)]
    up = np.sum(level, axis=0) / np.linalg.norm(np.sum(level, axis=0))
    return Gravity(
        up=up, note=f"the map's z axis is not up. Up is ({up[0]:.2f}, {up[1]:.2f}, {up[2]:.2f}) in it, by the floor or table in view"
    )


def quarter_turns(up: Array, before: int) -> int:
    """How often to turn an image anticlockwise for `up`, in the optical frame, to point to its top. In doubt, as before."""
    towards = [-up[1], up[0], up[1], -up[0]]
    best = int(np.argmax(towards))
    return best if towards[best] > towards[before] + 0.3 else before


_LOOKS_UP = (
    "the camera seems to look straight up. If it does not, check its transform; its frame must be optical (z forward), "
    "or be replaced by one in the setting topics"
)


def _seen(views: Sequence[Surfaces], direction: Array) -> list[Array]:
    """A direction of the map in each view's optical frame."""
    return [direction @ view.map_from_camera[:3, :3] for view in views]


def _in_map(views: Sequence[Surfaces]) -> list[tuple[Plane, Array]]:
    return [(plane, view.map_from_camera[:3, :3] @ plane.normal) for view in views for plane in view.planes]


def _weight(cosine: float, walls: float = 1.0) -> float:
    """1 for a level surface, `walls` for an upright one, and 0 for a slope."""
    return 1.0 if abs(cosine) > math.cos(_TOLERANCE) else walls if abs(cosine) < math.sin(_TOLERANCE) else 0.0


def _square_share(views: Sequence[Surfaces], ups: Sequence[Array], walls: float = 1.0) -> float:
    """The share of the readings that lie on level or upright planes, given each view's up."""
    shares = (plane.share * _weight(float(plane.normal @ up), walls) for view, up in zip(views, ups, strict=True) for plane in view.planes)
    return float(sum(shares) / len(views))


def _is_unnatural(view: Surfaces, up: Array) -> bool:
    """Whether a pose has the camera look steeply up, or see only a ceiling while it is not upright."""
    return bool(up[2] > 0.7 or (up[1] > -0.5 and _facing(view, -up) > 0.1 and not _facing(view, up)))


def _is_askew(view: Surfaces, up: Array) -> bool:
    """Whether a pose has the camera see no floor, and neither upright nor squarely on its side."""
    return not _facing(view, up) and bool(min(abs(up[0]), abs(up[1])) > 0.2 or (up[2] > 0.3 and up[1] > -0.5))


def _facing(view: Surfaces, direction: Array) -> float:
    return sum(plane.share for plane in view.planes if plane.normal @ direction > math.cos(_TOLERANCE))


def _slopes_twice(views: Sequence[Surfaces], up: Array) -> bool:
    """Whether a wall leans by the reported poses too, and stands upright with the other up."""
    return sum(plane.share for plane, normal in _in_map(views) if abs(normal @ up) < math.sin(_TOLERANCE) and not _weight(normal[2])) > 0.1
