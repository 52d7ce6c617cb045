"""The TF tree as robots publish it: in several namespaces, with late links, with two parents for a frame, or only as a pose topic."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import NamedTuple

import numpy as np

from scene_reasoning.scene.frame import SECOND, Pose
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.sensors.links import LONGEST_GAP, ImplausibleError, Link, NoTransformYetError
from scene_reasoning.sensors.messages import Message, frame_of, stamp_of

_LONGEST_HOLD = 60 * SECOND
"""For which odometry may carry the robot on from its last localisation."""
_BODIES = ("base_link", "base_footprint")
_MOST_LINKS = 200
"""On one path. A longer one is no robot's."""


class NoPathError(NoTransformYetError):
    """No transforms join the two frames, at any time."""


class Transforms:
    """Every link that has arrived, by its child frame."""

    def __init__(self) -> None:
        self.links: defaultdict[str, list[Link]] = defaultdict(list)

    def add(self, topic: str, message: Message) -> None:
        """Takes a TFMessage or one of `POSES`. Like tf2, it ignores transforms that are not numbers or not rotations."""
        static = topic.endswith("/tf_static")
        for item in getattr(message, "transforms", [message]):
            if hasattr(item, "transform"):
                t, q = item.transform.translation, item.transform.rotation
            else:
                pose = getattr(item.pose, "pose", item.pose)
                t, q = pose.position, pose.orientation
            value = (t.x, t.y, t.z, q.x, q.y, q.z, q.w)
            # A PoseStamped does not say what it is the pose of, so its child is nameless.
            parent, child = frame_of(item), getattr(item, "child_frame_id", "").lstrip("/")
            if not parent or parent == child or not math.isfinite(sum(value)) or abs(math.hypot(*value[3:]) - 1) > 0.1:
                continue
            links = self.links[child]
            link = next((one for one in links if one.parent == parent and one.topic == topic), None)
            if link is None:
                # Between /tf and /tf_static the last word counts, as in tf2.
                rivals = {f"{dirname(topic).rstrip('/')}/{name}" for name in ("tf", "tf_static")} if item is not message else set()
                links[:] = [one for one in links if one.parent != parent or one.topic not in rivals]
                links.append(link := Link(parent, child, topic, static))
            link.add(stamp_of(item), value)


class Located(NamedTuple):
    """A camera's pose at one time."""

    map_from_camera: Pose
    map_from_odom: Pose | None
    """The first link below the map, if it is localisation's correction. A jump in map -> base_link may be plain motion."""
    mobile: bool
    """Whether any link on the way can move."""


class Tree:
    """The links that one camera uses: those of its innermost namespace first, and pose topics only where TF has no path."""

    def __init__(self, transforms: Transforms, tf_topics: Sequence[str], pose_topics: Sequence[str] = ()) -> None:
        self._links = transforms.links
        self._depth = {topic: topic.count("/") for topic in tf_topics}
        self.pose_topics = pose_topics
        self.notes: dict[str, str] = {}
        """What is unusual, but handled."""
        self.wants_poses = False
        """Whether TF shows no motion of the camera in the map, so that pose topics are worth hearing."""
        self.fallback = ""
        """A frame that could serve as the map, where the one asked for cannot and there is no localisation to wait for."""

    def lookup(self, target: str, source: str, stamp: int) -> Pose:
        """`target_from_source` at a time."""
        up, down = self._route(target, source, stamp, poses=False)
        return _product([link.at(stamp) for link in up], [link.at(stamp) for link in down])

    def locate(self, map_frame: str, camera: str, stamp: int, flush: bool = False) -> Located:
        """With `flush`, it does not wait for a late map -> odom."""
        try:
            up, down = self._route(map_frame, camera, stamp, poses=False)
            self.wants_poses = all(link.static for link in (*up, *down))
        except NoPathError:
            self.wants_poses = True
            up, down = self._route(map_frame, camera, stamp, poses=True)
        moving = [link for link in up if not link.static]
        mobile = not all(link.static for link in (*up, *down))
        if not mobile:
            self._refuse_rigid(map_frame, camera, stamp)
        self._note(up, stamp)
        held = moving[-1] if len(moving) > 1 and self._holds(moving[-1], moving[-2], stamp, flush) else None
        poses = [link.at(link.stamps[-1] if link is held else stamp) for link in up]
        below = next((link for link in reversed(up[:-1]) if not link.static), None)
        correction = poses[-1] if below and not down and _corrects(up[-1], below) else None
        return Located(_product(poses, [link.at(stamp) for link in down]), correction, mobile)

    def newest(self, frame: str, stamp: int) -> int | None:
        """The last time for which every moving link above a frame is known. None if none moves."""
        return min((link.stamps[-1] for link in _first_branch(self._paths(frame, stamp, False)) if not link.static), default=None)

    def _holds(self, link: Link, below: Link, stamp: int, flush: bool) -> bool:
        """Whether a link is late, and its latest value may serve. Localisation's correction changes slowly, so it may."""
        late, lag = stamp - link.stamps[-1], below.stamps[-1] - link.stamps[-1]
        if not (0 < late <= _LONGEST_HOLD and (flush or lag > LONGEST_GAP) and _corrects(link, below)):
            return False
        if lag > LONGEST_GAP:
            self.notes["late"] = f"{link} is stamped {lag / SECOND:.1f} s late, so its latest value is used with the odometry"
        return True

    def _note(self, path: list[Link], stamp: int) -> None:
        for link in path:
            if link.topic in self.pose_topics:
                self.notes["topic"] = f"TF does not reach the map, so {link.topic} gives the robot's pose"
            for rival in self._parents(link.child, stamp):
                if rival.parent != link.parent and not rival.gap(stamp) and self._depth[rival.topic] == self._depth.get(link.topic):
                    self.notes[link.child] = (
                        f"'{link.child}' has two parents, '{link.parent}' and '{rival.parent}'. '{link.parent}' reaches the map and is "
                        "used here, but tf2 allows only one; turn off the other transform"
                    )

    def _refuse_rigid(self, map_frame: str, camera: str, stamp: int) -> None:
        """A map frame that is bolted to the camera would freeze its pose while the robot drives."""
        branch = _first_branch(self._paths(camera, stamp, poses=True))
        # A nameless pose may as well be that of a robot that drives past a camera on the wall.
        moved = next((link for link in branch if link.child and link.has_moved(0.1, 0.1)), None)
        if moved:
            self.fallback = branch[-1].parent
            raise ImplausibleError(
                f"the map frame '{map_frame}' is rigid with the camera, and moves with it in '{moved.parent}'; "
                f"use --map-frame {self.fallback} (map_frame)"
            )

    def _route(self, target: str, source: str, stamp: int, poses: bool) -> tuple[list[Link], list[Link]]:
        """The links from each frame up to their common ancestor."""
        above_source, above_target = self._paths(source, stamp, poses), self._paths(target, stamp, False)
        common = target if target in above_source else next((frame for frame in above_source if frame in above_target), None)
        if common is None:
            raise NoPathError(f"there is no transform from '{target}' to '{source}': {self._describe_break(above_source, poses)}")
        return above_source[common], above_target[common]

    def _paths(self, frame: str, stamp: int, poses: bool) -> dict[str, list[Link]]:
        """The way to each frame above, found depth first along the preferred parents."""
        paths: dict[str, list[Link]] = {}
        body = self._body(frame, stamp) if poses else None
        waiting = [(frame, list[Link]())]
        while waiting and len(paths) < _MOST_LINKS:
            here, path = waiting.pop()
            if here not in paths:
                paths[here] = path
                links = [*self._parents(here, stamp), *(self._posed(here, body) if poses else ())]
                waiting += [(link.parent, [*path, link]) for link in reversed(links)]
        return paths

    def _parents(self, child: str, stamp: int) -> list[Link]:
        """Best first. A frame that was given a new parent keeps its old one for the time before."""
        links = [link for link in self._links.get(child, ()) if link.topic in self._depth]
        if len(links) < 2:
            return links

        def rank(link: Link) -> tuple[object, ...]:
            ended = not link.static and any(link.stamps[-1] < other.stamps[0] <= stamp for other in links if not other.static)
            absent = ended or link.gap(stamp) > LONGEST_GAP or (not link.static and stamp < link.stamps[0])
            return -self._depth[link.topic], absent, link.static, -links.index(link) if link.static else links.index(link)

        innermost = max(self._depth[link.topic] for link in links)
        return sorted((link for link in links if self._depth[link.topic] == innermost), key=rank)

    def _posed(self, child: str, body: str | None) -> Iterator[Link]:
        """The pose topics that give a frame a parent. One with a single message is a goal or a first guess."""
        links = [*self._links.get(child, ()), *(self._links.get("", ()) if child == body else ())]
        return (link for topic in self.pose_topics for link in links if link.topic == topic and (link.child or len(link.stamps) > 1))

    def _body(self, camera: str, stamp: int) -> str:
        """What a PoseStamped is the pose of: the robot's base (REP 105), or else the top of what is rigid with the camera."""
        paths = self._paths(camera, stamp, poses=False)
        rigid = [frame for frame, path in paths.items() if all(link.static for link in path)]
        return next((frame for frame in paths if frame.endswith(_BODIES)), rigid[-1])

    def _describe_break(self, paths: dict[str, list[Link]], advise: bool) -> str:
        source, branch = next(iter(paths)), _first_branch(paths)
        if not branch:
            if not any(link.topic in self._depth for links in self._links.values() for link in links):
                return "nothing has arrived on /tf or /tf_static"
            return f"nothing publishes a parent of '{source}', which usually comes on /tf_static"
        root, moving = branch[-1].parent, [link for link in branch if not link.static]
        found = f"the tree of '{source}' ends at '{root}'"
        # Old robots publish their bolted links on /tf too, so only motion or its name shows that a frame is fixed in the room.
        named = any(word in root.lower() for word in ("odom", "map", "world"))
        if not (advise and (named or any(link.has_travelled() for link in moving))):
            return found
        if moving and all(link.topic in self.pose_topics for link in moving):
            self.fallback = root
        return f"{found}. If '{root}' stays in one place across visits, use --map-frame {root} (map_frame)"


def _corrects(link: Link, below: Link) -> bool:
    """Whether a link ends at an odometry frame. Below that the robot travels, while below its base only joints move."""
    return "odom" in link.child.lower() or below.has_travelled()


def _first_branch(paths: dict[str, list[Link]]) -> list[Link]:
    """The way to the root along each frame's best parent."""
    branch: list[Link] = []
    for path in paths.values():
        if len(path) < len(branch) + bool(branch):
            break
        branch = path
    return branch


def _product(up: list[Pose], down: list[Pose]) -> Pose:
    """`target_from_source`, from the links above the source and those above the target."""
    pose = np.eye(4)
    for step in [*up, *map(inverse, reversed(down))]:
        pose = step @ pose
    return pose
