"""Fusion's state between runs: what it must know to go on, beside the history."""

import json
from typing import Any

import numpy as np

from scene_reasoning.localization.anchor import MapAnchor
from scene_reasoning.localization.extrinsics import has_moved
from scene_reasoning.localization.tracking import Tracking
from scene_reasoning.scene.transforms import inverse
from scene_reasoning.store.snapshots import Snapshots


def pack_state(state: dict[str, Any]) -> str:
    return json.dumps(state, default=np.ndarray.tolist)


def stored_state(snapshots: Snapshots) -> dict[str, Any]:
    """As of the last snapshot."""
    if not (state := json.loads(snapshots.epoch() or "{}")):
        return rebuilt_state(snapshots)
    return _upgraded(state, snapshots) if "epoch" in state else dict(state)


def rebuilt_state(snapshots: Snapshots) -> dict[str, Any]:
    """From the history alone, for a new store, after `forget` and after damage. The first frame then counts as coming after a pause."""
    latest = snapshots.latest() or 0
    world_from_map = inverse(snapshots.get(latest).map_from_world) if latest else np.eye(4)
    # The anchor is level and near the origin, so a map frame that is not belongs to the datum.
    ordinary = world_from_map[2, 2] > 1 - 1e-9 and np.abs(world_from_map[:3, 3]).max() < 500
    anchor, datum = (MapAnchor(world_from_map), None) if ordinary else (MapAnchor(), world_from_map)
    if not np.array_equal(anchor.world_from_map, np.eye(4)):
        anchor.alternative = anchor.world_from_map
    withdrawn = set(snapshots.withdrawn(0, latest))
    extrinsics = {
        key.camera: {
            "map_from_camera": key.map_from_camera,
            "world_from_camera": key.world_from_camera,
            "bumped": has_moved(anchor.world_from_map @ key.map_from_camera, key.world_from_camera),
            "keyframe": key.id,
        }
        for key in snapshots.kept(latest)
        if key.id not in withdrawn
    }
    empty = {"conflicts": [], "sweep": 0, "reference": None, "flicker": [], "activity": [], "datum": datum}
    return dict(json.loads(pack_state({"anchor": anchor.stored(), "tracking": Tracking().stored(), "extrinsics": extrinsics} | empty)))


def _upgraded(old: dict[str, Any], snapshots: Snapshots) -> dict[str, Any]:
    """From the positional lists of formats 1 and 2. Open map conflicts and the waits of flickering surfaces start again."""
    state: dict[str, Any] = rebuilt_state(snapshots) | {"datum": old.get("datum")}
    world_from_map, alternatives, _, fixes, jumped_at = old["epoch"]
    last = {camera: dict(zip(("stamp", "map_from_camera", "map_from_odom"), fix, strict=True)) for camera, fix in fixes.items()}
    state["anchor"] = {
        "world_from_map": world_from_map,
        "alternative": next(iter(alternatives), None),
        "last": last,
        "jumped_at": jumped_at,
    }
    if doubt := old.get("doubt", {}):
        name = "tracking" if not doubt["anchor"] else "lost" if doubt["lost"] else "resumed" if doubt["steady"] else "unverified"
        last = {camera: {"stamp": stamp, "position": position} for camera, (stamp, position) in doubt["last"].items()}
        state["tracking"] = {"state": name, "trusted": doubt["anchor"], "last": last}
    keyframes = {camera: one["keyframe"] for camera, one in state["extrinsics"].items()}
    state["extrinsics"] = {
        camera: {"map_from_camera": reported, "world_from_camera": true, "bumped": bumped, "keyframe": keyframes.get(camera, 0)}
        for camera, (reported, true, bumped) in old.get("mounts", {}).items()
    }
    return state
