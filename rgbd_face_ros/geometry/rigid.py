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
    """The pose of an upright face that looks straight at the camera, for one position or many."""
    position = np.asarray(position, float)
    out = -position / np.sqrt((position * position).sum(-1, keepdims=True))
    x, y, z = out[..., 0], out[..., 1], out[..., 2]
    level = np.hypot(x, z)
    pose = np.zeros((*position.shape[:-1], 4, 4))
    pose[..., :3, 0], pose[..., :3, 3], pose[..., 3, 3] = out, position, 1.0
    pose[..., 0, 1], pose[..., 2, 1] = -z / level, x / level
    pose[..., 0, 2], pose[..., 1, 2], pose[..., 2, 2] = x * y / level, -level, y * z / level
    return pose


def head_pose(nose: ArrayLike, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Array:
    """Positive angles turn to the person's own left, look up, and tilt to their right."""
    turn = Rotation.from_euler("ZYX", [yaw, -pitch, roll]).as_matrix()
    return compose(facing_camera(nose)[:3, :3] @ turn, nose)


def head_angles(pose: Array) -> tuple[float, float, float]:
    """Yaw, pitch and roll, the inverse of `head_pose`."""
    turn = facing_camera(pose[:3, 3])[:3, :3].T @ pose[:3, :3]
    yaw = np.arctan2(turn[1, 0], turn[0, 0])
    pitch = np.arcsin(np.clip(turn[2, 0], -1, 1))
    return float(yaw), float(pitch), float(np.arctan2(turn[2, 1], turn[2, 2]))
