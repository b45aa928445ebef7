"""Symmetric filling: what one half of a face lacks is taken from the other half."""

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel

_MIRROR = np.array([1, -1, 1], np.float32)
_MOST_BUCKETS = 128  # along each axis


def fill_by_symmetry(
    points: Array, colors: Array | None, delta: float
) -> tuple[Array, Array | None]:
    """Face-frame points and their colours, followed by the mirror images that fill gaps.

    A mirror image is dropped when a measured point is nearer than `delta`, as seen from the
    front: a difference in depth alone is asymmetry, not a gap.
    """
    if len(points) == 0:
        return points, colors
    kept = np.flatnonzero(_mirror_is_alone(np.ascontiguousarray(points, np.float32), float(delta)))
    filled = np.concatenate([points, points.take(kept, axis=0) * _MIRROR])
    return filled, None if colors is None else np.concatenate([colors, colors.take(kept, axis=0)])


@kernel
def _mirror_is_alone(points: Array, delta: float) -> Array:
    reach = 1e-6
    for i in range(len(points)):
        reach = max(reach, abs(points[i, 1]), abs(points[i, 2]))
    # Buckets are at least `delta` wide, so a neighbour lies in one of nine.
    width = max(delta, 2 * reach / _MOST_BUCKETS)
    side = int(2 * reach / width) + 4
    first = np.full(side * side, -1, np.int32)
    following = np.empty(len(points), np.int32)
    for i in range(len(points)):
        row, column = int((reach + points[i, 2]) / width), int((reach + points[i, 1]) / width)
        bucket = (row + 1) * side + column + 1
        following[i], first[bucket] = first[bucket], i

    alone = np.empty(len(points), np.bool_)
    for i in range(len(points)):
        y, z = -points[i, 1], points[i, 2]
        home = (int((reach + z) / width) + 1) * side + int((reach + y) / width) + 1
        found = False
        for step in (0, -1, 1, -side, side, -side - 1, -side + 1, side - 1, side + 1):
            j = first[home + step]
            while j >= 0 and not found:
                found = (points[j, 1] - y) ** 2 + (points[j, 2] - z) ** 2 < delta * delta
                j = following[j]
            if found:
                break
        alone[i] = not found
    return alone
