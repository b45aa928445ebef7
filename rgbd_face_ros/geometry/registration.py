"""Point-to-plane ICP onto the reference face. The chart pairs the points, with no search."""

from functools import cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.plane_step import add_pair, move, solve_in_place, to_face
from rgbd_face_ros.geometry.reference import Reference
from rgbd_face_ros.jit import kernel

_MOST_POINTS = 1500
_LEVER = 0.06  # from the nose to a typical point, to weigh angles against lengths
_TOLERANCE = 0.006  # how far one person's face lies from the average


def register(
    points: Array, pose: Array, reference: Reference, iterations: int, stiffness: float = 0.0
) -> Array:
    """Refine the pose of a face whose points are in the camera frame.

    `stiffness` holds it near the given pose: at 1, as firmly as all the points together pull.
    """
    step = len(points) // _MOST_POINTS + 1
    refined = np.array(pose, np.float64, order="C")
    some = np.array(points[::step], np.float32, order="C")
    _iterate(some, refined, reference.surface, _trust(reference), iterations, float(stiffness))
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
def _iterate(
    points: Array, pose: Array, surface: Array, trust: Array, iterations: int, stiffness: float
) -> None:
    size = len(surface)
    system, step, moved = np.zeros((6, 7)), np.zeros(6), np.zeros(6)
    for _ in range(iterations):
        system[:] = 0.0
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
        spring = stiffness * (system[3, 3] + system[4, 4] + system[5, 5]) + 0.01
        for i in range(6):
            hold = spring * (_LEVER**2 if i < 3 else 1.0)
            system[i, i] += hold
            system[i, 6] -= hold * moved[i]
        solve_in_place(system)
        for i in range(6):
            step[i] = system[i, 6]
            moved[i] += step[i]
        move(pose, step)
