"""A flat map of the head: Lambert's equal-area projection about the head's centre.

Unlike a view from the front it keeps the cheeks and temples, which are all that a profile shows.
Rows run from the scalp down, and columns from the person's right to their left.
"""

import math

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel

CENTRE_X, CENTRE_Z = -0.1, 0.015  # in the face frame
CENTRE = np.array([CENTRE_X, 0.0, CENTRE_Z])
_SPAN = 2.8  # of the projected unit sphere: just short of ear to ear


@kernel
def locate(x: float, y: float, z: float, size: int) -> tuple[float, float, float]:
    """The row and column of a point on a chart of `size` cells, and its distance from CENTRE."""
    x, z = x - CENTRE_X, z - CENTRE_Z
    radius = math.sqrt(x * x + y * y + z * z)
    scale = size / _SPAN * math.sqrt(2.0 / (radius * (radius + x) + 1e-12))
    middle = (size - 1) / 2
    return middle - z * scale, middle + y * scale, radius


def directions(size: int) -> Array:
    """The unit vector from CENTRE through each cell: (size, size, 3)."""
    axis = (np.arange(size) - (size - 1) / 2) * _SPAN / size
    left, up = np.meshgrid(axis, -axis)
    squared = left**2 + up**2
    shrink = np.sqrt(1 - squared / 4)
    return np.dstack([1 - squared / 2, left * shrink, up * shrink])


@kernel
def splat(points: Array, values: Array, size: int) -> Array:
    """Sums for each cell, shared bilinearly. The first of a point's `values` is its weight.

    The channels are the weight, then the weighted radius, then the other values, weighted.
    """
    sums = np.zeros((size, size, 1 + values.shape[1]), np.float32)
    for index in range(len(points)):
        row, column, radius = locate(points[index, 0], points[index, 1], points[index, 2], size)
        if not (0 <= row < size - 1 and 0 <= column < size - 1):
            continue
        for i in range(int(row), int(row) + 2):
            for j in range(int(column), int(column) + 2):
                share = np.float32((1 - abs(row - i)) * (1 - abs(column - j)) * values[index, 0])
                sums[i, j, 0] += share
                sums[i, j, 1] += share * radius
                for channel in range(1, values.shape[1]):
                    sums[i, j, 1 + channel] += share * values[index, channel]
    return sums
