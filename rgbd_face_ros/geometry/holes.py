"""Filling the cells of a grid that received no sample."""

import cv2
import numpy as np

from rgbd_face_ros.frame import Array


def fill_holes(sums: Array, enough: float) -> Array:
    """Means from weighted sums, whose first channel is the weight.

    A cell with less than `enough` weight borrows the rest from a coarser copy of the grid.
    """
    weight = sums[..., :1]
    if len(sums) <= 2:
        mean = sums[..., 1:].sum((0, 1)) / max(float(weight.sum()), 1e-12)
        return np.broadcast_to(mean, sums[..., 1:].shape).copy()
    coarse = fill_holes(cv2.pyrDown(sums) * 4, enough)
    around = cv2.resize(coarse, sums.shape[1::-1]).reshape(sums[..., 1:].shape)
    missing = np.maximum(enough - weight, 0)
    filled: Array = (sums[..., 1:] + missing * around) / (weight + missing)
    return filled
