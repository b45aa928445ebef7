"""What the detector's networks see: depth readings at points fixed to a head or to a face."""

import math
from functools import cache

import numpy as np

from rgbd_face_ros.detect.heads import depth_at
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry.plane_step import to_camera, to_face
from rgbd_face_ros.geometry.reference import SIZE, load_reference
from rgbd_face_ros.jit import kernel

Pinhole = tuple[float, float, float, float]

_GRID, _CELL, _SLAB = 24, 0.014, 0.16  # of a glance
_FAR = 0.04  # along a ray: beyond this, the camera saw something else
_AIR, _SNUG = 0.012, 0.007


def glance(frame: Frame, heads: Array) -> Array:
    """A coarse picture of each head, the same at any distance. `heads` face the camera."""
    return _glance(frame.depth, frame.camera.pinhole, heads)


def measure(frame: Frame, poses: Array) -> tuple[Array, Array]:
    """How the depth differs from the average face at each pose, and the side it is seen from.

    Faces seen from their right (side -1) are mirrored, so the networks learn one side only.
    """
    return _measure(frame.depth, frame.camera.pinhole, poses, _probes())


def snugness(readings: Array) -> Array:
    """For each row of `measure`, the share of the eyes, nose and mouth that lies on the average."""
    ahead, gap = readings[:, 0:-3:3], readings[:, 1:-3:3]
    share: Array = ((gap != 0) & (np.abs(ahead) < _SNUG / _FAR)) @ _core()
    return share


@cache
def _core() -> Array:
    x, _, z = _probes()[:, :3].T
    core = (x > -0.045) & (z > -0.05) & (z < 0.07)
    return np.asarray(core / core.sum(), np.float32)


@cache
def _probes() -> Array:
    """Points and normals of the average head, densest at the nose; then their mirror images."""
    reference = load_reference()
    surface = reference.surface[:, SIZE // 2 :]
    x, y, z = np.moveaxis(surface[..., :3], 2, 0)
    nose = (y < 0.022) & (z > -0.018) & (z < 0.045)
    face = (z < 0.08) & (x > -0.06) & (x + z > -0.125)
    step = np.where(nose, 3, np.where(face, 6, 10))
    rows, columns = np.indices(step.shape)
    chosen = (rows % step == 0) & (columns % step == (step - 1) // 2)
    half = surface[chosen & reference.covered[:, SIZE // 2 :]].astype(np.float64)
    return np.vstack([half, half * (1, -1, 1, 1, -1, 1)])


@kernel
def _depth_along(depth: Array, camera: Pinhole, x: float, y: float, z: float) -> float:
    """The reading on the ray through a point; 0 for a hole."""
    fx, fy, cx, cy = camera
    row, column = y / z * fy + cy, x / z * fx + cx
    if 0 <= row < depth.shape[0] - 1 and 0 <= column < depth.shape[1] - 1:
        i, j = int(row), int(column)
        a, b, c, d = depth[i, j], depth[i, j + 1], depth[i + 1, j], depth[i + 1, j + 1]
        if max(a, b, c, d) - min(a, b, c, d) < _FAR:
            down, across = row - i, column - j
            return float((a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down)
    return depth_at(depth, row + 0.5, column + 0.5)


@kernel
def _glance(depth: Array, camera: Pinhole, heads: Array) -> Array:
    pictures = np.zeros((len(heads), 2 * _GRID * _GRID), np.float32)
    for index in range(len(heads)):
        head = heads[index]
        distance = math.sqrt(head[0, 3] ** 2 + head[1, 3] ** 2 + head[2, 3] ** 2)
        for cell in range(_GRID * _GRID):
            left, up = cell % _GRID - (_GRID - 1) / 2, (_GRID - 1) / 2 - cell // _GRID
            x, y, z = to_camera(head, 0.0, left * _CELL, up * _CELL)
            ahead = (1 - _depth_along(depth, camera, x, y, z) / z) * distance
            if abs(ahead) < _SLAB:
                pictures[index, 2 * cell] = 1.0
                pictures[index, 2 * cell + 1] = 2 * ahead / math.sqrt(ahead**2 + 0.06**2)
    return pictures


@kernel
def _measure(depth: Array, camera: Pinhole, poses: Array, probes: Array) -> tuple[Array, Array]:
    count = len(probes)
    seen = np.zeros((len(poses), 3 * count + 3), np.float32)
    sides = np.ones(len(poses))
    for index in range(len(poses)):
        pose = poses[index]
        ex, ey, ez = to_face(pose, 0.0, 0.0, 0.0)
        length = math.sqrt(ex * ex + ey * ey + ez * ez)
        seen[index, -3], seen[index, -2] = 3 * ex / length, 3 * abs(ey) / length
        seen[index, -1] = 3 * ez / length
        if ey < 0:
            sides[index] = -1.0
        for slot in range(count):
            k = (slot + count // 2) % count if ey < 0 else slot
            px, py, pz = probes[k, 0], probes[k, 1], probes[k, 2]
            nx, ny, nz = probes[k, 3], probes[k, 4], probes[k, 5]
            facing = ((ex - px) * nx + (ey - py) * ny + (ez - pz) * nz) / length
            if facing < -0.35:
                continue
            x, y, z = to_camera(pose, px, py, pz)
            reading = _depth_along(depth, camera, x, y, z)
            ahead = z - reading if reading > 0 else -_FAR
            seen[index, 3 * slot] = min(1.0, 2 * facing + 0.7) * min(max(ahead / _FAR, -1.0), 1.0)
            if abs(ahead) < _FAR and facing > 0:
                gap = ahead * facing
                seen[index, 3 * slot + 1] = (
                    min(1.0, 3 * facing) * gap / math.sqrt(gap * gap + 0.006**2)
                )
            if facing < 0.6:  # near the outline, the camera should see past the air beside it
                x, y, z = to_camera(pose, px + _AIR * nx, py + _AIR * ny, pz + _AIR * nz)
                solid = 0 < _depth_along(depth, camera, x, y, z) < z + _FAR
                seen[index, 3 * slot + 2] = min(1.0, 2 * (0.6 - facing), 4 * facing + 1.4) * solid
    return seen, sides
