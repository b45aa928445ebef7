"""A cheap test for head-sized shapes, so that the search for a face looks in few places."""

import math

import numpy as np

from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.jit import kernel

NEAREST = 0.3
_ANGLE_STEP = 1 / 70  # between tested pixels: 2 cm at 1.5 m
_INSIDE, _OUTSIDE = 0.045, 0.16  # radii of two rings: one on the face, one beyond the hair
_DROP = 0.09  # how far the surroundings lie behind a face, at least
_APART = 0.11  # two heads are never nearer than this across the view


def find_heads(frame: Frame, max_distance: float, most: int) -> Array:
    """(n, 3) points on the surface of whatever stands out like a head, the likeliest first."""
    camera = frame.camera
    spots = _score_pixels(frame.depth, camera.fx, camera.fy, camera.cx, camera.cy, max_distance)
    return _merge(spots[np.argsort(-spots[:, 3], kind="stable")], most)


@kernel
def depth_at(depth: Array, row: float, column: float) -> float:
    if 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]:
        return float(depth[int(row), int(column)])
    return 0.0


@kernel
def _score_pixels(depth: Array, fx: float, fy: float, cx: float, cy: float, far: float) -> Array:
    rows, columns = depth.shape
    step = max(1, int(fx * _ANGLE_STEP))
    spots = np.empty(((rows // step + 1) * (columns // step + 1), 4))
    angles = np.arange(12) * math.pi / 6
    across, up = np.cos(angles) * fx, np.sin(angles) * fy
    count = 0
    for row in range(step // 2, rows, step):
        for column in range(step // 2, columns, step):
            z = float(depth[row, column])
            if not NEAREST < z < far:
                continue
            outer, inner = _OUTSIDE / z, _INSIDE / z
            clear = 0.0
            for k in range(7):  # left, right and above: the body is below
                beyond = depth_at(depth, row - up[k] * outer, column + across[k] * outer)
                if beyond == 0 or beyond > z + _DROP:
                    clear += 1.0 if k % 6 else 1.5
                elif beyond < z - _DROP:  # something in front hides the answer
                    clear += 0.5
            if clear < 4.5:
                continue
            solid, bulge = 0, 0.0
            for k in range(12):
                beside = depth_at(depth, row - up[k] * inner, column + across[k] * inner)
                if abs(beside - z) < 0.07:
                    solid += 1
                    bulge += beside - z
            if solid < 9:
                continue
            spots[count, 0], spots[count, 1] = (column - cx) / fx * z, (row - cy) / fy * z
            spots[count, 2] = z
            spots[count, 3] = clear + 0.5 * solid + 100 * min(bulge / solid, 0.01)
            count += 1
    return spots[:count]


@kernel
def _merge(spots: Array, most: int) -> Array:
    """Each head is the mean of the good spots around its best one."""
    heads = np.zeros((most, 3))
    free = np.ones(len(spots), np.bool_)
    count = 0
    for best in range(len(spots)):
        if not free[best] or count == most:
            continue
        total = 0.0
        for other in range(best, len(spots)):
            dx, dy = spots[other, 0] - spots[best, 0], spots[other, 1] - spots[best, 1]
            dz = (spots[other, 2] - spots[best, 2]) * 0.7
            if free[other] and dx * dx + dy * dy + dz * dz < _APART**2:
                free[other] = False
                weight = math.exp(spots[other, 3] - spots[best, 3])
                total += weight
                for axis in range(3):
                    heads[count, axis] += weight * spots[other, axis]
        for axis in range(3):
            heads[count, axis] /= total
        count += 1
    return heads[:count]
