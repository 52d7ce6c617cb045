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
_CLEAR_SHARE = 0.17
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
    reported, up = _seen(views, _UP), _likeliest_up(views)
    share, best = _square_share(views, reported), _square_share(views, _seen(views, up))
    unnatural = all(map(_is_unnatural, views, reported))
    as_body = [(view.map_from_camera @ BODY_FROM_OPTICAL)[2, :3] for view in views]
    body = _square_share(views, as_body)
    # Read as optical, a frame with x forward always lies on its side, and looks up unless the camera looks straight down.
    if may_be_body and all(up[1] < -0.15 for up in as_body) and body >= 0.7 * best and (unnatural or body > max(2 * share, _CLEAR_SHARE)):
        return Gravity(body_axes=True, note=f"its frame '{frame}' has x forward, so it is turned into an optical frame (z forward)")
    tilt = math.degrees(math.acos(np.clip(up[2], -1, 1)))
    # What faces the camera squarely may as well be a wall as a floor.
    if tilt < 1.5 * math.degrees(_TOLERANCE) or best < _CLEAR_SHARE or all(seen[1] > -0.25 for seen in _seen(views, up)):
        return Gravity(doubt=_LOOKS_UP if all(up[2] > 0.85 for up in reported) else "")
    # A map that lies on its side turns floors into walls, which are as square.
    may_lie = tilt > 45 and all(map(_is_upright, _seen(views, up)))
    lacks_floor = sum(map(_facing, views, _seen(views, up))) > max(_CLEAR_SHARE * len(views), 3 * sum(map(_facing, views, reported)))
    is_odd = tilt > 135 or share < 0.8 * best or all(map(_is_askew, reported))
    lies = may_lie and (_turns_about(views, up, _UP) or (lacks_floor and is_odd))
    if not (share <= best / 2 or unnatural or lies):
        return Gravity(doubt=_LIES if may_lie and lacks_floor else "")
    mount = (
        f"by its poses, the floor or table that it sees slopes by {tilt:.0f} degrees. Check the transform from the robot to '{frame}', "
        "the focal length in its camera_info, and that the map frame has z up"
    )
    # One sloping plane may be a ramp or a lectern.
    if (tilt < 45 or all(map(_is_upright, reported))) and not (_slopes_twice(views, up) or _turns_about(views, up, _UP)):
        return Gravity(doubt=mount)
    # A tilted map is tilted the same way from every side, while a wrong mount turns with the robot.
    own = np.mean([_square_share([view], [floor.normal]) for view in views if (floor := floor_among(view.planes))])
    if best < 0.6 * own or _turns_about(views, _UP, up):
        return Gravity(fault=mount)
    up = _refined(views, up)
    x, y, z = up.round(2) + 0.0
    return Gravity(up=up, note=f"the map's z axis is not up. Up is ({x:.2f}, {y:.2f}, {z:.2f}) in it, by the floor or table in view")


def quarter_turns(up: Array, before: int) -> int:
    """How often to turn an image anticlockwise for `up`, in the optical frame, to point to its top. In doubt, as before."""
    towards = [-up[1], up[0], up[1], -up[0]]
    best = int(np.argmax(towards))
    return best if towards[best] > towards[before] + 0.3 else before


_LIES = (
    "by its poses the camera lies on its side and faces a wall, which could as well be the floor of a map whose z axis is not up. "
    "Turning the robot will show which"
)
_LOOKS_UP = (
    "the camera seems to look straight up. If it does not, check its transform; its frame must be optical (z forward), "
    "or be replaced by one in the setting topics"
)


def _seen(views: Sequence[Surfaces], direction: Array) -> list[Array]:
    """A direction of the map in each view's optical frame."""
    return [direction @ view.map_from_camera[:3, :3] for view in views]


def _likeliest_up(views: Sequence[Surfaces]) -> Array:
    """Each floor that is seen proposes an up for the map. Walls agree with any up that lies in them, so level surfaces weigh more."""
    proposed = [view.map_from_camera[:3, :3] @ floor.normal for view in views if (floor := floor_among(view.planes))]
    return max(proposed, key=lambda up: _square_share(views, _seen(views, up), walls=0.9), default=_UP)


def _refined(views: Sequence[Surfaces], up: Array) -> Array:
    """The mean normal of all level surfaces, or an axis of the map that is all but the same."""
    total = np.sum([plane.share * normal for plane, normal in _in_map(views) if normal @ up > math.cos(_TOLERANCE)], axis=0)
    mean: Array = total / np.linalg.norm(total)
    return mean.round() if np.abs(mean).max() > math.cos(_TOLERANCE / 4) else mean


def _turns_about(views: Sequence[Surfaces], axis: Array, other: Array) -> bool:
    """Whether the poses turn about one direction of the map and move across it, as on level ground, and clearly do not for another."""

    def unsteadiness(direction: Array) -> float:
        heights = [direction @ view.map_from_camera[:3, 3] for view in views]
        return float(np.ptp(_seen(views, direction), axis=0).max() + np.ptp(heights) / 2)

    # Opposite directions, as in a map with z down, differ only by their error.
    return bool(abs(axis @ other) < math.cos(_TOLERANCE) and unsteadiness(other) > 0.08 + 3 * unsteadiness(axis))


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
    """Whether a pose has the camera look steeply up, or see only a ceiling while it hangs upside down."""
    return bool(up[2] > 0.7 or (up[1] > 0.3 and _facing(view, -up) > 0.1 and not _facing(view, up)))


def _is_upright(up: Array) -> bool:
    return bool(abs(up[0]) < 0.2 and up[1] < -0.3)


def _is_askew(up: Array) -> bool:
    """Whether a pose has the camera neither upright nor squarely on its side."""
    return bool(min(abs(up[0]), abs(up[1])) > 0.2 or (up[2] > 0.3 and up[1] > -0.5))


def _facing(view: Surfaces, direction: Array) -> float:
    return sum(plane.share for plane in view.planes if plane.normal @ direction > math.cos(_TOLERANCE))


def _slopes_twice(views: Sequence[Surfaces], up: Array) -> bool:
    """Whether a wall leans by the reported poses too, and stands upright with the other up."""
    return sum(plane.share for plane, normal in _in_map(views) if abs(normal @ up) < math.sin(_TOLERANCE) and not _weight(normal[2])) > 0.1
