"""Scores from different modalities, put on one scale."""

import numpy as np

from rgbd_face_ros.frame import Array


def z_scores(scores: Array) -> Array:
    """Zero mean and unit spread over the people. Equal scores say nothing, and give zeros."""
    centred: Array = scores - np.mean(scores, dtype=np.float64)
    spread = float(centred.std())
    if spread <= 1e-7 * np.abs(scores).max():
        return np.zeros(len(scores))
    return centred / spread
