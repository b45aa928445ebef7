"""Point-to-plane ICP onto the reference face. The chart pairs the points, so nothing is searched."""

from functools import cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.plane_step import add_pair, apply_step, to_face
from rgbd_face_ros.geometry.reference import Reference
from rgbd_face_ros.jit import kernel

_MOST_POINTS = 1500
_TOLERANCE = 0.006  # how far one person's face lies from the average


def register(points: Array, pose: Array, reference: Reference, iterations: int) -> Array:
    """Refine the pose of a face whose points are in the camera frame."""
    step = len(points) // _MOST_POINTS + 1
    refined = np.array(pose, np.float64, order="C")
    some = np.array(points[::step], np.float32, order="C")
    _iterate(some, refined, reference.surface, _trust(reference), iterations)
    return refined


@cache
def _trust(reference: Reference) -> Array:
    """Hair, ears and the neck vary too much to align by, and the jaw moves."""
    x, _, z = np.moveaxis(reference.surface[..., :3], 2, 0)
    below_hair = np.clip((0.095 - z) / 0.02, 0, 1)
    before_ears = np.clip((x + 0.095) / 0.02, 0, 1)
    above_jaw = np.interp(z, [-0.085, -0.07, -0.03, -0.015], [0, 0.4, 0.4, 1])
    return np.array(below_hair * before_ears * above_jaw * reference.covered, np.float32)


@kernel
def _iterate(points: Array, pose: Array, surface: Array, trust: Array, iterations: int) -> None:
    size = len(surface)
    system = np.zeros((6, 7))
    for _ in range(iterations):
        for index in range(len(points)):
            x, y, z = to_face(pose, points[index, 0], points[index, 1], points[index, 2])
            row, column, _radius = chart.locate(x, y, z, size)
            if not (0 <= row <= size - 1 and 0 <= column <= size - 1):
                continue
            i, j = int(row + 0.5), int(column + 0.5)
            if trust[i, j] == 0:
                continue
            nx, ny, nz = float(surface[i, j, 3]), float(surface[i, j, 4]), float(surface[i, j, 5])
            gap = (x - surface[i, j, 0]) * nx + (y - surface[i, j, 1]) * ny
            gap += (z - surface[i, j, 2]) * nz
            weight = trust[i, j] / (1 + (gap / _TOLERANCE) ** 2) ** 2
            add_pair(system, (x, y, z), (nx, ny, nz), gap, weight)
        apply_step(system, pose)
