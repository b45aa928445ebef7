"""First guesses of a face's pose: slide the average face, seen from many angles, over a head."""

from functools import cache
from itertools import product

import numpy as np

from rgbd_face_ros.detect.probes import face_probes
from rgbd_face_ros.detect.view import CELL, SIZE, HeadView
from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.rigid import head_pose
from rgbd_face_ros.jit import kernel

_YAWS = (-90, -68, -45, -22, 0, 22, 45, 68, 90)
_PITCHES = (-52, -26, 0, 26, 52)
_ROLLS = (-24, 0, 24)
_GRID, _GRID_CELL = SIZE // 2, 2 * CELL
_SLIDES = 16  # positions across and down
_FIRST = (_GRID - _SLIDES) // 2
_ON_FACE, _IN_AIR = 56, 8  # samples in a template
_MISFIT = np.float32(0.022)  # a larger difference in depth counts no more


def guess_poses(view: HeadView, count: int) -> tuple[Array, Array]:
    """The `count` best poses in the view's frame, at most one a template, and their misfits."""
    poses, offsets, depths = _templates()
    coarse = view.depth[::2, ::2] - np.float32(view.distance)
    coarse[(coarse > 0.2) | (view.depth[::2, ::2] == 0)] = 1.0
    found = _slide(coarse.ravel(), offsets, depths)
    best = np.argsort(found[:, 3], kind="stable")[:count]
    guesses = poses[best]
    z = view.distance + found[best, 2]
    guesses[:, :2, 3] += found[best, :2] * (z / view.distance)[:, None]
    guesses[:, 2, 3] += z
    return guesses, found[best, 3]


@cache
def _templates() -> tuple[Array, Array, Array]:
    """For each angle: the pose about the template's middle, and its samples' cells and depths."""
    probes = face_probes(6)
    poses, offsets, depths = [], [], []
    for angles in product(_YAWS, _PITCHES, _ROLLS):
        pose = head_pose((0, 0, 1), *np.radians(angles))
        points, normals = probes[:, :3] @ pose[:3, :3].T, probes[:, 3:] @ pose[:3, :3].T
        seen = points[(normals[:, 2] < -0.3) & _in_front(points)]
        middle = seen[np.argmin(np.linalg.norm(seen[:, :2] - seen[:, :2].mean(0), axis=1))]
        seen = seen[np.argsort(np.linalg.norm(seen - middle, axis=1))]
        on_face = seen[np.linspace(0, len(seen) - 1, _ON_FACE).astype(int)]
        samples = np.vstack([on_face, _air(points, normals, probes)]) - middle
        cells = np.clip(np.rint(samples[:, :2] / _GRID_CELL), -_FIRST, _FIRST).astype(int)
        pose[:3, 3] = -middle
        poses.append(pose)
        offsets.append((cells[:, 1] + _FIRST) * _GRID + cells[:, 0] + _FIRST)
        depths.append(samples[:, 2])
    return np.array(poses), np.array(offsets, np.uint32), np.array(depths, np.float32)


def _in_front(points: Array) -> Array:
    """Which points the nose does not hide."""
    across = np.abs(points[:, None, :2] - points[None, :, :2]).max(2)
    return np.array(~((across < 0.005) & (points[:, None, 2] > points[None, :, 2] + 0.02)).any(1))


def _air(points: Array, normals: Array, probes: Array) -> Array:
    """Points just beyond the outline of the face, where a camera must see past it."""
    rim = (np.abs(normals[:, 2]) < 0.3) & (probes[:, 0] > -0.065)
    air = (points + 0.03 * normals)[rim]
    clearance = np.linalg.norm(air[:, None, :2] - points[None, :, :2], axis=2).min(1)
    air = air[clearance >= 0.018]
    if not len(air):  # from the front the outline is hair; these samples never count
        return np.tile((0.0, 0.0, -9.0), (_IN_AIR, 1))
    return np.array(air[np.linspace(0, len(air) - 1, _IN_AIR).astype(int)])


@kernel
def _slide(coarse: Array, offsets: Array, depths: Array) -> Array:
    """For each template, its best x, y, depth and misfit. Positions are flat, so loops vectorise."""
    span = (_SLIDES - 1) * _GRID + _SLIDES
    found = np.zeros((len(offsets), 4))
    sums, squares = np.empty(span, np.float32), np.empty(span, np.float32)
    middle = coarse[_FIRST * _GRID + _FIRST :]
    for template in range(len(offsets)):
        sums[:], squares[:] = 0, 0
        for sample in range(_ON_FACE):
            shifted, depth = coarse[offsets[template, sample] :], depths[template, sample]
            for at in range(span):
                gap = shifted[at] - middle[at] - depth
                gap = gap if gap < _MISFIT else _MISFIT
                gap = gap if gap > -_MISFIT else -_MISFIT
                sums[at] += gap
                squares[at] += gap * gap
        for sample in range(_ON_FACE, _ON_FACE + _IN_AIR):
            shifted, depth = coarse[offsets[template, sample] :], depths[template, sample]
            for at in range(span):
                squares[at] += _MISFIT * _MISFIT * np.float32(shifted[at] - middle[at] < depth)
        found[template, 3] = np.inf
        for row in range(_SLIDES):
            for column in range(_SLIDES):
                at = row * _GRID + column
                mean = sums[at] / _ON_FACE
                misfit = (squares[at] / _ON_FACE - 0.6 * mean * mean) / _MISFIT**2
                if misfit < found[template, 3] and middle[at] < 0.1:
                    found[template, 0] = (2 * (column + _FIRST) - (SIZE - 1) / 2) * CELL
                    found[template, 1] = (2 * (row + _FIRST) - (SIZE - 1) / 2) * CELL
                    found[template, 2], found[template, 3] = middle[at] + mean, misfit
    return found
