"""Lighting, and how bright it makes each point of a mesh."""

from dataclasses import dataclass

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel

GAMMA = 2.2
_SHADOW_CELL = 0.003
_SHADOW_CELLS = 128


@dataclass(frozen=True)
class Lighting:
    """Light from all around, and one lamp. Powers are linear; 1 shows a colour as it is."""

    ambient: float = 0.5
    lamp: float = 0.6
    direction: tuple[float, float, float] = (-0.3, -0.55, -0.8)  # to the lamp, camera frame
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)  # the gain of each channel of the image


LIGHTINGS = {
    "room": Lighting(),
    "front": Lighting(0.3, 0.85, (0.0, -0.15, -1.0)),
    "back": Lighting(0.25, 1.2, (0.4, -0.5, 0.75)),
    "side": Lighting(0.15, 1.1, (0.9, -0.15, -0.4)),
    "low": Lighting(0.07, 0.08),
    "strong": Lighting(0.7, 2.2, (0.2, -0.3, -0.9)),
    "dark": Lighting(0.0001, 0.0001),
}


@kernel
def vertex_normals(points: Array, outward: float) -> Array:
    rows, columns, _ = points.shape
    normals = np.empty_like(points)
    for row in range(rows):
        above, below = max(row - 1, 0), min(row + 1, rows - 1)
        for column in range(columns):
            left, right = max(column - 1, 0), min(column + 1, columns - 1)
            length = facing = 1e-30
            for axis in range(3):
                a, b = (axis + 1) % 3, (axis + 2) % 3
                part = (points[below, column, a] - points[above, column, a]) * (
                    points[row, right, b] - points[row, left, b]
                ) - (points[below, column, b] - points[above, column, b]) * (
                    points[row, right, a] - points[row, left, a]
                )
                normals[row, column, axis] = part
                length += part * part
                facing += part * points[row, column, axis]
            scale = outward / np.sqrt(length)
            if facing * scale > 0.5 * points[row, column, 2]:  # a thin sheet, seen from behind
                scale = -scale
            for axis in range(3):
                normals[row, column, axis] *= scale
    return normals


@kernel
def unshadowed(lifted: Array) -> Array:
    """How much of the lamp reaches each point, given in a frame whose z points at the lamp."""
    highest = np.full((_SHADOW_CELLS, _SHADOW_CELLS), -1.0, np.float32)
    reached = np.ones(len(lifted), np.float32)
    for looking_up in range(2):
        for index in range(len(lifted)):
            u = int(lifted[index, 0] / _SHADOW_CELL + _SHADOW_CELLS / 2)
            v = int(lifted[index, 1] / _SHADOW_CELL + _SHADOW_CELLS / 2)
            if not (0 < u < _SHADOW_CELLS - 1 and 0 < v < _SHADOW_CELLS - 1):
                continue
            if not looking_up:
                highest[u, v] = max(highest[u, v], lifted[index, 2])
                continue
            for near in range(9):
                above = highest[u + near // 3 - 1, v + near % 3 - 1] - lifted[index, 2]
                reached[index] -= min(max(above / 0.008 - 0.8, 0.0), 1.0) / 9
    return reached


def shade(points: Array, normals: Array, lighting: Lighting, gloss: float, shadows: bool) -> Array:
    """For each point, the gain on its colour and the highlight that is added to it."""
    to_lamp = np.array(lighting.direction, np.float32)
    to_lamp /= np.linalg.norm(to_lamp)
    flat = normals.reshape(-1, 3)
    lamp = np.full(len(flat), lighting.lamp, np.float32)
    if shadows:
        axes = np.column_stack([*np.linalg.svd(to_lamp[None])[2][1:], to_lamp])
        middle = points[points.shape[0] // 2, points.shape[1] // 2]
        lamp *= unshadowed(points.reshape(-1, 3) @ axes - middle @ axes).clip(0)
    # Skin scatters light a little way past the edge of its shadow.
    direct = lamp * np.maximum((flat @ to_lamp + 0.15) / 1.15, 0)
    around = lighting.ambient * (0.72 - 0.22 * flat[:, 1] - 0.28 * flat[:, 2])
    halfway = to_lamp - np.array([0, 0, 1], np.float32)
    mirrored = np.maximum(flat @ (halfway / (np.linalg.norm(halfway) + 1e-6)), 0.3)
    highlight = 255 * gloss * lamp * mirrored**24
    shading = np.stack([(direct + around) ** (1 / GAMMA), highlight], -1)
    return shading.astype(np.float32, copy=False).reshape(*points.shape[:2], 2)
