"""A small metric picture of a face, and how alike two of them are.

Both published methods always name somebody, and their scores only rank the enrolled people.
Portraits are compared one to one, so they can also say that a face is none of them.
"""

from functools import cache

import cv2
import numpy as np

from rgbd_face_ros.frame import Array, CanonicalFace
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.reference import load_reference

_CHART_SIZE = 48
_WINDOW = (slice(10, 42), slice(24, 40))  # brow to chin, of one half: the halves are averaged
_CELLS = 32 * 16
LENGTH = 5 * _CELLS  # weight, relief in millimetres, red, green, blue
_DARK = 12  # of 255: below this mean, a picture is noise
_GREY = 0.5  # the mean difference between channels

MEASURES = (
    "overlap",
    "relief_distance",
    "relief_correlation",
    "shading_distance",
    "shading_correlation",
    "tone_distance",
    "hue_distance",
    "hue_pattern_distance",
)
# How many of MEASURES a pair has, by what the poorer of its two pictures shows.
KINDS = {"depth": 3, "grey": 6, "color": 8}


def portrait(canonical: CanonicalFace) -> Array:
    step = max(len(canonical.weight) // 64, 1)
    points, colors, weights = (
        np.array(grid[::step, ::step], np.float32, order="C").reshape(-1, *grid.shape[2:])
        for grid in (canonical.points, canonical.texture, canonical.weight)
    )
    sums = chart.splat(points, np.column_stack([weights, colors]), _CHART_SIZE)
    sums = (sums + sums[:, ::-1])[_WINDOW].reshape(_CELLS, 5).T
    count = np.maximum(sums[0], 1e-6)
    weight = np.minimum(4 * sums[0] / max(float(np.percentile(count, 90)), 1e-3), 1)
    relief = 1000 * (sums[1] / count - _average_radius()) * (weight > 0)
    return np.vstack([weight, relief, sums[2:] / count]).ravel()


def kinds(portraits: Array) -> Array:
    """For each of (n, LENGTH) portraits, the index in KINDS of what it shows."""
    parts = portraits.reshape(-1, 5, _CELLS).astype(np.float32)
    weight = parts[:, 0] / np.maximum(parts[:, 0].sum(axis=1, keepdims=True), 1e-6)
    lit = (weight * parts[:, 2:].mean(axis=1)).sum(axis=1) > _DARK
    colorful = (weight * np.ptp(parts[:, 2:], axis=1)).sum(axis=1) > _GREY
    indices: Array = lit * (1 + colorful)
    return indices


def compare(probe: Array, enrolled: Array) -> Array:
    """(n, len(MEASURES)): a portrait against each of n others, over the cells that both saw."""
    parts = np.vstack([probe, enrolled]).astype(np.float32).reshape(-1, 5, _CELLS)
    both = parts[0, 0] * parts[1:, 0] + 1e-6
    weight = both / both.sum(axis=1, keepdims=True)

    def mean(values: Array) -> Array:
        means: Array = (weight * values).sum(axis=1, keepdims=True)
        return means

    def distance(difference: Array, floor: float) -> Array:
        logged: Array = np.log(mean(np.abs(difference)) + floor)
        return logged

    def patterns(maps: Array) -> tuple[Array, Array]:
        return maps[0] - mean(maps[0]), maps[1:] - mean(maps[1:])

    def correlation(one: Array, other: Array) -> Array:
        cosine = mean(one * other) / np.sqrt(mean(one**2) * mean(other**2) + 1e-12)
        stretched: Array = np.arctanh(0.99 * cosine)
        return stretched

    relief = parts[:, 1].clip(-12, 12)
    red, green, blue = np.log(parts[:, 2:] + 4).transpose(1, 0, 2)
    shading, hues = (red + green + blue) / 3, (red - green, blue - green)
    shading_patterns = patterns(shading)
    return np.hstack(
        [
            both.mean(axis=1, keepdims=True),
            distance(np.subtract(*patterns(relief)), 0.3),
            correlation(*patterns(_detail(relief, parts[:, 0]))),
            distance(np.subtract(*shading_patterns), 0.02),
            correlation(*patterns(_detail(shading, parts[:, 0]))),
            np.log(np.abs(mean(shading[0] - shading[1:])) + 0.1),
            np.log(sum(np.abs(mean(hue[0] - hue[1:])) for hue in hues) + 0.02),
            distance(np.hypot(*(np.subtract(*patterns(hue)) for hue in hues)), 0.01),
        ]
    )


def _detail(maps: Array, weights: Array) -> Array:
    """What is left without the broad trend, which misalignment and lighting mostly set."""
    down, across = (np.exp(-(np.subtract.outer(*[np.arange(n)] * 2) ** 2) / 18) for n in (32, 16))
    total, weight = down @ np.array([maps * weights, weights]).reshape(2, -1, 32, 16) @ across
    detail: Array = maps - (total / (weight + 1e-6)).reshape(maps.shape)
    return detail


@cache
def _average_radius() -> Array:
    size = (_CHART_SIZE, _CHART_SIZE)
    return cv2.resize(load_reference().radius, size, interpolation=cv2.INTER_AREA)[_WINDOW].ravel()
