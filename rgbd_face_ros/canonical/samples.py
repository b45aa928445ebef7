"""Clean a crop's points, and say how far each can be trusted."""

import cv2
import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.rigid import facing_camera
from rgbd_face_ros.jit import kernel

_SIZE, _CELL = 80, 0.004
_SMOOTHING = 0.8  # cells: enough to remove a Kinect's depth steps


def clean(points: Array, nose: Array) -> tuple[Array, Array]:
    """The points moved onto a smoothed surface, and a weight for each in square metres.

    The weight is the area that the point covers in the image. It falls for oblique surfaces and
    at the outline, where depth cameras invent points and take colour from the background.
    """
    pixels, sums = _range_image(points, facing_camera(nose), nose.copy())
    sums = cv2.GaussianBlur(sums, (5, 5), _SMOOTHING)
    return _weigh(points, pixels, sums)


@kernel
def _range_image(points: Array, axes: Array, nose: Array) -> tuple[Array, Array]:
    """Each point's row, column and range, and their count and summed range in each cell."""
    pixels = np.zeros((len(points), 3), np.float32)
    sums = np.zeros((_SIZE, _SIZE, 2), np.float32)
    scale = np.sqrt(np.sum(nose**2)) / _CELL
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        ahead = -(axes[0, 0] * x + axes[1, 0] * y + axes[2, 0] * z)
        column = (axes[0, 1] * x + axes[1, 1] * y + axes[2, 1] * z) / ahead * scale + _SIZE / 2
        row = (axes[0, 2] * x + axes[1, 2] * y + axes[2, 2] * z) / ahead * scale + _SIZE / 2
        if not (2 <= row < _SIZE - 3 and 2 <= column < _SIZE - 3):
            continue
        pixels[index, 0], pixels[index, 1], pixels[index, 2] = row, column, ahead
        for i in range(int(row), int(row) + 2):
            for j in range(int(column), int(column) + 2):
                share = (1 - abs(row - i)) * (1 - abs(column - j))
                sums[i, j, 0] += share
                sums[i, j, 1] += share * ahead
    return pixels, sums


@kernel
def _weigh(points: Array, pixels: Array, sums: Array) -> tuple[Array, Array]:
    counts = sums[..., 0] + np.float32(1e-9)
    ranges = sums[..., 1] / counts
    usual = np.sum(counts**2) / np.sum(counts)
    smooth, weights = points.copy(), np.zeros(len(points), np.float32)
    for index in range(len(points)):
        row, column, ahead = pixels[index, 0], pixels[index, 1], pixels[index, 2]
        if ahead == 0:
            continue
        i, j = int(row), int(column)
        a, b, c, d = ranges[i, j], ranges[i, j + 1], ranges[i + 1, j], ranges[i + 1, j + 1]
        down, across = row - i, column - j
        surface = (a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down
        slope = ((b + d - a - c) ** 2 + (c + d - a - b) ** 2) / (2 * _CELL) ** 2
        inside = min(counts[i, j], counts[i, j + 1], counts[i + 1, j], counts[i + 1, j + 1]) / usual
        trust = min(inside, 1.0) ** 2 / (1 + slope / 4) / (1 + ((surface - ahead) / 0.008) ** 2)
        weights[index] = trust * _CELL**2 / usual
        for axis in range(3):
            smooth[index, axis] *= surface / ahead
    return smooth, weights
