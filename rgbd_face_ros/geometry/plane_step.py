"""One Gauss-Newton step of point-to-plane registration, without allocating."""

import math

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel

Vector = tuple[float, float, float]


@kernel
def to_camera(pose: Array, x: float, y: float, z: float) -> Vector:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3],
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3],
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3],
    )


@kernel
def to_face(pose: Array, x: float, y: float, z: float) -> Vector:
    x, y, z = x - pose[0, 3], y - pose[1, 3], z - pose[2, 3]
    return (
        pose[0, 0] * x + pose[1, 0] * y + pose[2, 0] * z,
        pose[0, 1] * x + pose[1, 1] * y + pose[2, 1] * z,
        pose[0, 2] * x + pose[1, 2] * y + pose[2, 2] * z,
    )


@kernel
def add_pair(system: Array, point: Vector, normal: Vector, gap: float, weight: float) -> None:
    """Ask, in the 6 x 7 normal equations, that `point` moves by `gap` along `normal`."""
    x, y, z = point
    nx, ny, nz = np.float64(normal[0]), np.float64(normal[1]), np.float64(normal[2])
    row = (y * nz - z * ny, z * nx - x * nz, x * ny - y * nx, nx, ny, nz, gap)
    for i in range(6):
        for j in range(7):
            system[i, j] += weight * row[i] * row[j]


@kernel
def solve_in_place(system: Array) -> None:
    """Gauss-Jordan on a positive definite system; the last column becomes the solution."""
    size = len(system)
    for pivot in range(size):
        for i in range(size):
            if i != pivot:
                factor = system[i, pivot] / system[pivot, pivot]
                for j in range(pivot, size + 1):
                    system[i, j] -= factor * system[pivot, j]
    for i in range(size):
        system[i, size] /= system[i, i]


@kernel
def move(pose: Array, step: Array) -> None:
    """Move `pose` in its own frame, by three angles about x, y and z and three lengths."""
    pose[0, 3], pose[1, 3], pose[2, 3] = to_camera(pose, step[3], step[4], step[5])
    for axis in range(3):
        cos, sin = math.cos(step[axis]), math.sin(step[axis])
        first, second = (axis + 1) % 3, (axis + 2) % 3
        for i in range(3):
            a, b = pose[i, first], pose[i, second]
            pose[i, first], pose[i, second] = cos * a + sin * b, cos * b - sin * a
