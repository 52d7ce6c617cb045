"""The questions node's services for acting: find, get_picture, teach, watch and get_alerts, and the alerts topic."""

import time
from collections.abc import Callable
from concurrent.futures import Future as Work
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from scene_reasoning_interfaces import msg, srv
from std_msgs.msg import Int64

from scene_reasoning.actions.approach import NavigationMap
from scene_reasoning.errors import StoreError, WordingError
from scene_reasoning.ros import conversions
from scene_reasoning.ros.messages import make_message
from scene_reasoning.ros.node import LATCHED
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.scene.records import Alert
from scene_reasoning.scene.transforms import turn
from scene_reasoning.store.images import pack_color

if TYPE_CHECKING:
    from scene_reasoning.ros.questions import QuestionsNode

_MOST_PICTURED = 20
_DISCOVERY = 3.0
"""Seconds after the start during which alerts are held, so that subscribers have found the new publisher."""


class ActionServices:
    """Each handler fills its response on the node's worker thread."""

    def __init__(self, node: "QuestionsNode") -> None:
        self._node, self._memory, self._frame = node, node.memory, node.settings.map_frame
        self._navigation: NavigationMap | None = None
        self._started = time.monotonic()
        self._checking: Work[None] | None = None
        self.trouble = ""
        """Why the watches could not be checked last time, or nothing."""
        self._alerts = node.create_publisher(msg.Alert, "scene_reasoning/alerts", 100)
        for topic in {node.resolve_topic_name("map"), "/map"}:
            node.create_subscription(OccupancyGrid, topic, self._take_map, LATCHED)
        node.create_subscription(Int64, "scene_reasoning/processed", lambda _: self._check(), 1)
        node.every(1.0, self._check)
        self._serve(srv.Find, "find", self._find)
        self._serve(srv.GetPicture, "get_picture", self._get_picture)
        self._serve(srv.Teach, "teach", self._teach)
        self._serve(srv.Watch, "watch", self._watch)
        self._serve(srv.GetAlerts, "get_alerts", self._get_alerts)

    def _serve(self, kind: Any, name: str, fill: Callable[[Any, Any, int | None], None]) -> None:
        async def handle(request: Any, response: Any) -> Any:
            return await self._node.respond(getattr(request, "snapshot", 0), partial(fill, request, response), response)

        self._node.serve(kind, name, handle)

    def _take_map(self, grid: OccupancyGrid) -> None:
        info, place, rotation = grid.info, grid.info.origin.position, grid.info.origin.orientation
        map_from_grid = turn(2 * np.arctan2(rotation.z, rotation.w))
        map_from_grid[:2, 3] = place.x, place.y
        whole = 0 < len(grid.data) == info.width * info.height and 0 < info.resolution < np.inf and np.isfinite(map_from_grid).all()
        if not whole or grid.header.frame_id.lstrip("/") != self._frame:
            self._node.get_logger().warning(f"An occupancy grid is ignored: it is malformed, or not in the frame {self._frame}", once=True)
            return
        self._navigation = NavigationMap(np.frombuffer(grid.data, np.int8).reshape(info.height, info.width), info.resolution, map_from_grid)

    def _check(self) -> None:
        if time.monotonic() < self._started + _DISCOVERY or (self._checking and not self._checking.done()):
            return
        self.trouble = str(self._checking.exception() or "") if self._checking else ""
        self._checking = self._node.submit(lambda: self._memory.publish_alerts(self._publish))

    def _publish(self, alert: Alert) -> None:
        self._node.get_logger().info(f"Alert {alert.id}: {alert.sentence}")
        self._alerts.publish(self._alert_message(alert, pictured=True))

    def _alert_message(self, alert: Alert, pictured: bool) -> msg.Alert:
        pictures = []
        with suppress(StoreError):  # They were pruned.
            pictures = [pack_color(picture) for picture in self._memory.pictures(alert.change)] if pictured else []
        return make_message(conversions.ALERT, **conversions.alert_message(alert, pictures, self._frame))

    def _find(self, request: srv.Find.Request, response: srv.Find.Response, at: int | None) -> None:
        # A goal with the time 0 is valid whenever it is sent.
        header, found = conversions.header(self._frame, 0), self._memory.find(request.description, at, self._navigation)
        response.objects = [make_message(conversions.FOUND, **conversions.found_message(one, header)) for one in found]

    def _get_picture(self, request: srv.GetPicture.Request, response: srv.GetPicture.Response, at: int | None) -> None:
        if bool(request.id) == bool(request.change):
            raise WordingError("Give either an object's id or a change.")
        header = conversions.header(self._frame, 0)
        if request.change:
            image = conversions.side_by_side([self._memory.pictures(request.change)], header)
        else:
            image = conversions.image_message(self._memory.picture(request.id, at), header)
            cloud = conversions.cloud_message(self._memory.points(request.id, at), None, header)
            response.points = make_message("sensor_msgs/msg/PointCloud2", **cloud)
        response.image = make_message("sensor_msgs/msg/Image", **image)

    def _teach(self, request: srv.Teach.Request, response: srv.Teach.Response, _: int | None) -> None:
        thing, response.message = self._memory.teach(request.id, request.name, request.relabel)
        response.object = make_message(conversions.OBJECT, **conversions.object_message(thing))

    def _watch(self, request: srv.Watch.Request, response: srv.Watch.Response, _: int | None) -> None:
        if request.action not in ("", request.ADD, request.REMOVE, request.LIST):
            raise WordingError("The action is add, list or remove.")
        if request.action != request.LIST:
            watch = self._memory.unwatch(request.id) if request.action == request.REMOVE else self._memory.watch(request.rule)
            response.id, response.rule, response.sentence = watch.id, watch.rule, watch.sentence
        response.watches = [make_message(conversions.WATCH, **watch.to_json()) for watch in self._memory.watches()]

    def _get_alerts(self, request: srv.GetAlerts.Request, response: srv.GetAlerts.Response, _: int | None) -> None:
        alerts = self._memory.alerts(request.since.sec * SECOND + request.since.nanosec or None, after=request.after)
        response.alerts = [self._alert_message(alert, index >= len(alerts) - _MOST_PICTURED) for index, alert in enumerate(alerts)]
