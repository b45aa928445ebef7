"""Filling the cells of a grid that received no sample."""

import cv2
import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel


def fill_holes(sums: Array, enough: float) -> Array:
    """Means from weighted sums, whose first channel is the weight.

    A cell with less than `enough` weight borrows the rest from a coarser copy of the grid.
    """
    sums = np.ascontiguousarray(sums, np.float32)
    if len(sums) <= 2:
        total = sums.sum((0, 1))
        around = np.tile(total[1:] / max(total[0], np.float32(1e-12)), (*sums.shape[:2], 1))
    else:
        around = cv2.resize(fill_holes(cv2.pyrDown(sums) * 4, enough), sums.shape[1::-1])
    return _topped_up(sums, around.reshape(*sums.shape[:2], -1), float(enough))


@kernel
def _topped_up(sums: Array, around: Array, enough: float) -> Array:
    means = np.empty_like(around)
    for i in range(sums.shape[0]):
        for j in range(sums.shape[1]):
            missing = max(enough - sums[i, j, 0], 0.0)
            for channel in range(around.shape[2]):
                total = sums[i, j, 1 + channel] + missing * around[i, j, channel]
                means[i, j, channel] = total / (sums[i, j, 0] + missing)
    return means
