"""Rigid motions as 4 x 4 matrices, and the angles of a head."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from rgbd_face_ros.frame import Array


def transform(pose: Array, points: Array) -> Array:
    moved: Array = points @ pose[:3, :3].T.astype(points.dtype) + pose[:3, 3].astype(points.dtype)
    return moved


def compose(rotation: Array, position: ArrayLike) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, position
    return pose


def invert(pose: Array) -> Array:
    return compose(pose[:3, :3].T, -pose[:3, :3].T @ pose[:3, 3])


def quaternion(pose: Array) -> Array:
    """The pose's orientation as x, y, z, w."""
    xyzw: Array = Rotation.from_matrix(pose[:3, :3]).as_quat()
    return xyzw


def pose_from(position: ArrayLike, xyzw: ArrayLike) -> Array:
    return compose(Rotation.from_quat(xyzw).as_matrix(), position)


def facing_camera(position: ArrayLike) -> Array:
    """The rotation of an upright face at `position` that looks straight at the camera."""
    x, y, z = -np.asarray(position, float) / np.linalg.norm(position)
    level = np.hypot(x, z)
    out, left = (x, y, z), (-z / level, 0.0, x / level)
    return np.array([out, left, (x * y / level, -level, y * z / level)]).T


def head_pose(nose: ArrayLike, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Array:
    """Positive angles turn to the person's own left, look up, and tilt to their right."""
    turn = Rotation.from_euler("ZYX", [yaw, -pitch, roll]).as_matrix()
    return compose(facing_camera(nose) @ turn, nose)


def head_angles(pose: Array) -> tuple[float, float, float]:
    """Yaw, pitch and roll, the inverse of `head_pose`."""
    turn = facing_camera(pose[:3, 3]).T @ pose[:3, :3]
    yaw = np.arctan2(turn[1, 0], turn[0, 0])
    pitch = np.arcsin(np.clip(turn[2, 0], -1, 1))
    return float(yaw), float(pitch), float(np.arctan2(turn[2, 1], turn[2, 2]))
