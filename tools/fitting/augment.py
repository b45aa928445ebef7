"""Make many examples of one: other head sizes, backgrounds, holes and things in the way."""

from functools import cache

import cv2
import numpy as np
from depth_examples import Example

from rgbd_face_ros.frame import Array, Camera, Frame
from rgbd_face_ros.geometry.rigid import compose, transform
from rgbd_face_ros.simulate.mesh import smooth_noise

_FLIP_CAMERA, _FLIP_FACE = np.diag([-1.0, 1, 1, 1]), np.diag([1.0, -1, 1, 1])


def vary(example: Example, rooms: list[Example], rng: np.random.Generator) -> Example:
    depth, pose = example.frame.depth.copy(), example.pose
    fx, fy, cx, cy = example.frame.camera.pinhole
    rows, columns = depth.shape
    if rng.random() < 0.5:
        depth, cx = np.ascontiguousarray(depth[:, ::-1]), columns - 1 - cx
        pose = None if pose is None else _FLIP_CAMERA @ pose @ _FLIP_FACE

    is_room = columns > 300
    roll = rng.normal(0, rng.choice([0.1, 2.0]) if is_room else 0.15)
    turn = cv2.getRotationMatrix2D((cx, cy), np.degrees(roll), 1)
    depth = cv2.warpAffine(depth, turn, (columns, rows), flags=cv2.INTER_NEAREST)
    rotation = np.eye(3)
    rotation[:2, :2] = turn[:, :2]
    pose = None if pose is None else compose(rotation, (0, 0, 0)) @ pose

    size = rng.uniform(0.4, 1.4) if is_room else np.exp(rng.normal(0, 0.05))
    depth *= np.float32(size)
    wider, taller = np.exp(rng.normal(0, 0.03, 2))
    camera = Camera(fx / wider, fy / taller, cx, cy)
    if pose is not None:
        pose[:3, 3] *= size * np.array([wider, taller, 1])
    if pose is not None and rng.random() < 0.3:
        _add_hair(depth, camera, pose, rng)
    if not is_room:
        distance = float(depth.max()) if pose is None else pose[2, 3]
        _disturb(depth, distance, rooms, rng)
    return Example(Frame(depth, camera), pose)


def _add_hair(depth: Array, camera: Camera, pose: Array, rng: np.random.Generator) -> None:
    """A rough ellipsoid behind the face, for big hair, hoods and hats."""
    x, y, z = transform(pose, rng.normal((-0.15, 0, 0.04), (0.012, 0.01, 0.03)))
    across, down = camera.rays(*depth.shape)
    wide, tall, deep = rng.uniform((0.08, 0.1, 0.08), (0.13, 0.17, 0.11))
    inside = 1 - ((across * z - x) / wide) ** 2 - ((down[:, None] * z - y) / tall) ** 2
    inside += 0.06 * _window(_noise(3), depth, rng)
    hair = z - deep * np.sqrt(np.maximum(inside, 0))
    np.copyto(depth, hair, where=(inside > 0) & ((depth == 0) | (hair < depth)))


def _disturb(depth: Array, distance: float, rooms: list[Example], rng: np.random.Generator) -> None:
    rows, columns = depth.shape
    depth += (depth > 0) * _window(_noise(14), depth, rng) * np.float32(rng.uniform(0, 0.003))
    if rng.random() < 0.5:
        room = _window(rooms[rng.integers(len(rooms))].frame.depth, depth, rng)
        behind = room - room.max(initial=0) * rng.uniform(0.3, 1)
        behind = np.maximum(behind, 0) + distance + rng.uniform(0.2, 0.5)
        np.copyto(depth, behind * (room > 0), where=depth == 0)
    if rng.random() < 0.3:
        depth[_window(_noise(int(rng.choice([1, 3]))), depth, rng) > rng.uniform(1.1, 2.5)] = 0
    for _ in range(2):
        if rng.random() < 0.15:  # the edge of the image, or somebody in front
            angle = rng.choice([0, 1, 2, 3]) * np.pi / 2 + rng.normal(0, 0.1)
            across = (np.arange(columns) / columns - 0.5) * np.cos(angle)
            along = across + (np.arange(rows)[:, None] / rows - 0.5) * np.sin(angle)
            depth[along > rng.uniform(0.16, 0.35)] = rng.choice([0, distance * 0.7])


def _window(image: Array, like: Array, rng: np.random.Generator) -> Array:
    top, left = rng.integers(np.subtract(image.shape, like.shape))
    return image[top : top + like.shape[0], left : left + like.shape[1]]


@cache
def _noise(grain: int) -> Array:
    return smooth_noise(np.random.default_rng(grain), (1024, 1024), grain)
