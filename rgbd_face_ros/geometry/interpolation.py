"""Linear interpolation of scattered samples onto a grid.

SciPy's `griddata` gives the same values, and takes longer than all other steps together.
"""

import math

import cv2
import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel

_MARGIN = 20_000  # OpenCV drops flat triangles on the hull unless its bounds are far away


def interpolate(cells: Array, values: Array, shape: tuple[int, int], outside: float) -> Array:
    """(rows, columns, channels) from `values` (n, channels) at fractional (row, column) `cells`.

    Linear within each Delaunay triangle, and `outside` beyond the samples' convex hull.
    """
    keys, first = np.unique(_keys(cells), return_index=True)
    triangulation = cv2.Subdiv2D((-_MARGIN, -_MARGIN, 2 * _MARGIN, 2 * _MARGIN))
    # Each insertion starts its search at the last one, so go through in narrow strips.
    strips = np.argsort(keys.real // 4 * _MARGIN + keys.imag)
    triangulation.insert(keys[strips].view(np.float32).reshape(-1, 2).tolist())
    corners = np.array(triangulation.getTriangleList(), np.float32).reshape(-1, 3, 2)
    samples = first[np.searchsorted(keys, _keys(corners))].reshape(-1, 3)
    grid = np.full((*shape, values.shape[1]), outside, np.float32)
    _paint(grid, corners, values.astype(np.float32).take(samples, axis=0))
    return grid


def _keys(cells: Array) -> Array:
    """Each position as one complex number, which NumPy can sort and search."""
    return np.ascontiguousarray(cells, np.float32).view(np.complex64).ravel()


@kernel
def _paint(grid: Array, corners: Array, values: Array) -> None:
    for k in range(len(corners)):
        ai, bi, ci = float(corners[k, 0, 0]), float(corners[k, 1, 0]), float(corners[k, 2, 0])
        aj, bj, cj = float(corners[k, 0, 1]), float(corners[k, 1, 1]), float(corners[k, 2, 1])
        area = (bi - ai) * (cj - aj) - (ci - ai) * (bj - aj)
        if abs(area) < 1e-9:
            continue
        top, bottom = max(math.ceil(min(ai, bi, ci)), 0), int(max(ai, bi, ci)) + 1
        left, right = max(math.ceil(min(aj, bj, cj)), 0), int(max(aj, bj, cj)) + 1
        for i in range(top, min(bottom, grid.shape[0])):
            for j in range(left, min(right, grid.shape[1])):
                b = ((i - ai) * (cj - aj) - (ci - ai) * (j - aj)) / area
                c = ((bi - ai) * (j - aj) - (i - ai) * (bj - aj)) / area
                if min(b, c, 1 - b - c) < -1e-6:
                    continue
                for channel in range(grid.shape[2]):
                    base = values[k, 0, channel]
                    along_b, along_c = values[k, 1, channel] - base, values[k, 2, channel] - base
                    grid[i, j, channel] = base + b * along_b + c * along_c
