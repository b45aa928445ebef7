"""Besl and McKay's closest-point ICP, onto the reference as a 128 x 128 frontal range image."""

from functools import cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.interpolation import interpolate
from rgbd_face_ros.geometry.reference import Reference
from rgbd_face_ros.geometry.rigid import compose, transform
from rgbd_face_ros.jit import kernel

SIZE = 128
# As published, 64 points lie between the eyes' centres, and 64 from the lips up to the eye line.
_ACROSS, _DOWN = 0.063 / 64, 0.070 / 64
_LEFT, _TOP = -_ACROSS * (SIZE - 1) / 2, 0.072
_ABSENT = -10.0  # the depth of a node beside the chin, too far back to be anyone's closest point


@cache
def range_image(reference: Reference) -> Array:
    """x at each node of the frontal grid."""
    front = reference.points[reference.normals[:, 0] > 0.05]
    cells = np.c_[(_TOP - front[:, 2]) / _DOWN, (front[:, 1] - _LEFT) / _ACROSS]
    return np.ascontiguousarray(interpolate(cells, front[:, :1], (SIZE, SIZE), _ABSENT)[..., 0])


def range_points(reference: Reference) -> Array:
    """The range image as face-frame points."""
    depth = range_image(reference)
    rows, columns = np.nonzero(depth > _ABSENT)
    return np.c_[depth[rows, columns], _LEFT + columns * _ACROSS, _TOP - rows * _DOWN]


def align(points: Array, reference: Reference, iterations: int) -> Array:
    """The motion that takes roughly aligned face-frame points onto the reference."""
    motion, points = np.eye(4), np.ascontiguousarray(points, np.float64)
    centre = points.mean(axis=0)
    centred, nodes = points - centre, np.zeros((len(points), 2), np.int64)
    for _ in range(iterations):
        closest = _closest(transform(motion, points), range_image(reference), nodes)
        left, _, right = np.linalg.svd(closest.T @ centred)
        left[:, 2] *= np.sign(np.linalg.det(left @ right))  # a rotation, never a reflection
        rotation = left @ right
        motion = compose(rotation, closest.mean(axis=0) - rotation @ centre)
    return motion


@kernel
def _closest(points: Array, depth: Array, nodes: Array) -> Array:
    """Exact nearest neighbours. Rows are searched outwards until they are farther than the best.

    `nodes` carries each point's neighbour over to the next iteration, as its first guess.
    """
    closest = np.empty_like(points)
    for k in range(len(points)):
        x = points[k, 0]
        row, column = (_TOP - points[k, 2]) / _DOWN, (points[k, 1] - _LEFT) / _ACROSS
        home = min(max(int(row + 0.5), 0), SIZE - 1)
        best_i, best_j = nodes[k, 0], nodes[k, 1]
        best = (x - depth[best_i, best_j]) ** 2 + ((row - best_i) * _DOWN) ** 2
        best += ((column - best_j) * _ACROSS) ** 2
        for first, last, step in ((home, SIZE, 1), (home - 1, -1, -1)):
            for i in range(first, last, step):
                vertical = ((row - i) * _DOWN) ** 2
                if vertical >= best:
                    break
                reach = np.sqrt(best - vertical) / _ACROSS
                for j in range(max(int(column - reach), 0), min(int(column + reach) + 1, SIZE)):
                    squared = vertical + ((column - j) * _ACROSS) ** 2 + (x - depth[i, j]) ** 2
                    if squared < best:
                        best, best_i, best_j = squared, i, j
        nodes[k, 0], nodes[k, 1] = best_i, best_j
        closest[k, 0] = depth[best_i, best_j]
        closest[k, 1], closest[k, 2] = _LEFT + best_j * _ACROSS, _TOP - best_i * _DOWN
    return closest
