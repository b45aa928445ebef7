"""The recursive zero-elimination median filter, which fills holes without blurring edges."""

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel


def zero_elimination_median(depth: Array, passes: int) -> Array:
    """Each pass sets every pixel to the median of the non-zero values in its 3 x 3 window."""
    for _ in range(passes):
        depth = _one_pass(np.pad(depth.astype(np.float32), 1))
    return depth


@kernel
def _one_pass(padded: Array) -> Array:
    filtered = np.zeros((padded.shape[0] - 2, padded.shape[1] - 2), np.float32)
    ordered = np.empty(9, np.float32)
    for i in range(filtered.shape[0]):
        for j in range(filtered.shape[1]):
            count = 0
            for cell in range(9):
                value = padded[i + cell // 3, j + cell % 3]
                if value == 0:
                    continue
                place = count
                while place > 0 and ordered[place - 1] > value:
                    ordered[place] = ordered[place - 1]
                    place -= 1
                ordered[place] = value
                count += 1
            if count > 0:
                filtered[i, j] = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    return filtered
