"""What speaks for a mask being one whole object: its outline in depth and colour, its inside, and the masks around and within it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from scene_reasoning.geometry.view import View
from scene_reasoning.perception.masks import Candidate, bounds, grown, overlaps
from scene_reasoning.perception.scores import Features
from scene_reasoning.scene.frame import Array
from scene_reasoning.scene.transforms import percentiles

GAP = 2
"""Pixels on each side of an outline that are passed over, since colour and depth never line up exactly."""
BEND = 0.5
"""Radians between two surfaces that make a fold."""
RING = 8
"""The width of a mask's surroundings, in pixels."""
SAMPLES = 200


def mask_features(view: View, candidates: Sequence[Candidate], segments: Array, creased: Array) -> list[Features]:
    sizes = np.bincount(segments.ravel())
    own = [_source(one) | _shape(view, one.mask, segments, sizes, creased) for one in candidates]
    return [mine | theirs for mine, theirs in zip(own, _nesting(candidates, own), strict=True)]


def is_wide(features: Features) -> bool:
    """Whether the segmenter gave a passable mask that fills much of the image, as for a sofa."""
    return features["area"] > math.log(0.05) and features["score"] * features["stability"] > 0.3


def is_wide_plane(features: Features) -> bool:
    """Whether a mask is a whole convex segment that is level and half a metre long: a table, counter, shelf or seat."""
    return bool(features["depth_votes"]) and features["level"] > 0.95 and features["height"] < 0.12 and features["length"] > math.log(0.5)


def _source(candidate: Candidate) -> dict[str, float]:
    counts = {f"{source}_votes": math.log1p(candidate.sources.count(source)) for source in ("point", "box", "depth")}
    return counts | {"score": candidate.score, "stability": candidate.stability}


def _shape(view: View, whole: Array, segments: Array, sizes: Array, creased: Array) -> dict[str, float]:
    left, top, right, bottom = bounds(whole)
    window = np.s_[max(0, top - RING) : bottom + RING, max(0, left - RING) : right + RING]
    mask, solid = np.ascontiguousarray(whole[window]), view.solid[window]
    area, inner = np.count_nonzero(mask), grown(mask, -GAP)
    inner = inner if np.count_nonzero(inner & solid) > SAMPLES / 10 else mask
    inside, ring = (_sample(view.points[window][part & solid]) for part in (inner, grown(mask, RING) & ~grown(mask, GAP)))
    counts = np.bincount(segments[window][mask], minlength=len(sizes))[1:]
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    rim = np.concatenate(contours)[:, 0]
    return {
        "area": math.log(area / whole.size),
        "solidity": area / max(float(area), cv2.contourArea(cv2.convexHull(rim))),
        "raggedness": math.log(len(rim) / math.sqrt(area)),
        "with_depth": solid[mask].mean(),
        "creased": creased[window][inner].mean(),
        "stepped": view.edges[window][inner].mean(),
        "one_segment": counts.max(initial=0) / max(1, counts.sum()),
        "whole_segments": (counts**2 / np.maximum(sizes[1:], 1)).sum() / max(1, counts.sum()),
        "color_spread": float(_sample(view.tones[window][inner]).std(axis=0).sum()),
        "noise": math.log(np.median(view.noise[window][mask]) / max(0.3, inside[:, 2].mean()) * view.intrinsics.fx),
        **_planes(view, inside, ring),
        **_outline(view, mask, _sample(rim), np.array([window[1].start, window[0].start])),
    }


def _sample(values: Array) -> Array:
    """Never empty."""
    return values[:: 1 + len(values) // SAMPLES] if len(values) else np.zeros((1, *values.shape[1:]), values.dtype)


def _plane(points: Array) -> tuple[Array, Array]:
    """A point and the normal, towards the camera, of the least-squares plane."""
    centre = points.mean(axis=0)
    normal = np.linalg.eigh((points - centre).T @ (points - centre))[1][:, 0]
    return centre, -normal * np.sign(normal @ centre)


def _planes(view: View, inside: Array, ring: Array) -> dict[str, float]:
    """Measures that average over many readings, and so survive coarse depth. Points are N x 3, in the optical frame."""
    low, high = percentiles((inside @ view.pose[:3, :3].T).T, 3, 97)
    length = float(np.linalg.norm(high - low)) + 0.01
    (centre, normal), (around, upward) = _plane(inside), _plane(ring)
    heights, tolerance = (ring - centre) @ normal, 0.004 + 0.006 * centre[2]
    return {
        "length": math.log(length),
        "height": float(high[2] - low[2]) / length,
        "thickness": math.log(np.abs((inside - centre) @ normal).mean() / length + 0.003),
        "level": abs(float(normal @ view.pose[2, :3])),
        "ring_flush": (np.abs(heights) < tolerance).mean(),
        "ring_behind": (heights < -2 * tolerance).mean(),
        "ring_ahead": (heights > 2 * tolerance).mean(),
        "ring_roughness": math.log(np.abs((ring - around) @ upward).mean() / length + 0.003),
        "relief": math.tanh(4 * float(np.median((inside - around) @ upward)) / length),
    }


def _outline(view: View, mask: Array, rim: Array, corner: Array) -> dict[str, float]:
    """Shares of the outline, by the depth profile across it. `rim` is N x (column, row) in the mask, whose origin is `corner`."""
    soft = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.5)
    inward = np.stack([cv2.Sobel(soft, cv2.CV_32F, *axis)[rim[:, 1], rim[:, 0]] for axis in ((1, 0), (0, 1))], axis=1)
    inward = inward / (np.linalg.norm(inward, axis=1, keepdims=True) + 1e-6)
    run = float(np.clip(0.1 * math.sqrt(np.count_nonzero(mask)), 2, RING - GAP))
    spots = np.rint(rim + corner + inward * np.array([GAP + run, GAP, -GAP, -GAP - run])[:, None, None]).astype(np.intp)
    shown = ((rim + corner > GAP) & (rim + corner < np.array(view.shape[::-1]) - 1 - GAP)).all(axis=1)
    rows, columns = spots[..., 1].clip(0, view.shape[0] - 1), spots[..., 0].clip(0, view.shape[1] - 1)
    deep, near, outside, beyond = view.depth[rows, columns]
    pixel = np.maximum(near, 0.1) / view.intrinsics.fx
    slopes = (np.array([(near - deep) * (deep > 0), (beyond - outside) * (beyond > 0)]) / (run * pixel)).clip(-3, 3)
    # A slanted surface goes on past the outline without any step.
    rise, slack = (outside - near) / (2 * GAP * pixel), 0.8 + view.noise[rows[1], columns[1]] / (GAP * pixel)
    known = shown & (near > 0) & (outside > 0)
    ahead, behind = known & (rise > slopes.max(axis=0) + slack), known & (rise < slopes.min(axis=0) - slack)
    joined, bend = known & ~ahead & ~behind, np.arctan(slopes[1]) - np.arctan(slopes[0])
    lower, upper = (shown & (side * (inward @ view.pose[2, :2]) > 0.3) for side in (1, -1))
    contrast = np.linalg.norm(view.tones[rows[1], columns[1]] - view.tones[rows[2], columns[2]], axis=1)

    def share(part: Array, of: Array = shown) -> float:
        return np.count_nonzero(part & of) / (1 + np.count_nonzero(of))

    return {
        "truncated": 1 - shown.mean(),
        "ahead": share(ahead),
        "behind": share(behind),
        "concave": share(joined & (bend < -BEND)),
        "convex": share(joined & (bend > BEND)),
        "flush": share(joined & (np.abs(bend) <= BEND)),
        "seamless": share(joined & (bend >= -BEND) & (contrast < 0.08)),
        "beside_hole": share(outside == 0),
        "rests": share(joined & (bend < -BEND), lower),
        "floats": share(ahead, lower),
        "top_free": share(ahead | (outside == 0), upper),
        "contrast": math.log(float(contrast[shown].sum()) / (1 + np.count_nonzero(shown)) + 0.02),
    }


def _nesting(candidates: Sequence[Candidate], own: Sequence[Features]) -> list[dict[str, float]]:
    """The best of the masks that hold each one, that rival it and that it holds: by the segmenter's word, and by their outlines."""
    shared = overlaps([one.mask for one in candidates])
    areas = shared.diagonal()
    within, ratio = shared / areas[:, None], areas / areas[:, None]
    merits = {
        "crisp": np.array([one.crispness for one in candidates]),
        "bounded": np.array([one["ahead"] + one["concave"] + one["beside_hole"] - one["seamless"] for one in own]),
    }
    relations = {
        "parent": (within > 0.8) & (ratio > 1.25) & (ratio < 4),
        "ancestor": (within > 0.8) & (ratio >= 4) & (ratio < 40),
        "rival": (within > 0.5) & (within.T > 0.5) & ~np.eye(len(areas), dtype=bool),
        "child": (within.T > 0.8) & (ratio < 0.8) & (ratio > 0.15),
    }
    best = {f"{who}_{what}": (related * merit).max(axis=1) for who, related in relations.items() for what, merit in merits.items()}
    return [{name: float(values[index]) for name, values in best.items()} for index in range(len(candidates))]
