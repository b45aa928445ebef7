"""Cut the points of one head out of a frame."""

import math

import numpy as np

from rgbd_face_ros.frame import Array, Face, Frame
from rgbd_face_ros.geometry.rigid import transform
from rgbd_face_ros.jit import kernel, kernel_input

# Wider than any method's own crop, so that a gallery serves them all.
_CENTRE, _RADIUS = np.array([-0.035, 0.0, 0.02]), 0.12
_FINEST = 0.0018  # pixels nearer together than this are averaged
_EDGE = 0.015
_NO_COLOR = np.zeros((0, 0, 3), np.uint8)


def crop_face(frame: Frame, pose: Array, quality: float, track_id: int) -> Face:
    points, colors = _gather(
        frame.depth,
        _NO_COLOR if frame.color is None else kernel_input(frame.color),
        frame.camera.pinhole,
        transform(pose, _CENTRE),
    )
    return Face(points, None if frame.color is None else colors, pose, quality, track_id)


@kernel
def _span(across: float, z: float, focal: float, centre: float, pixels: int) -> tuple[int, int]:
    """The pixels that the sphere can cover along one axis."""
    near, far = max(z - _RADIUS, 0.05), z + _RADIUS
    low = min((across - _RADIUS) / near, (across - _RADIUS) / far) * focal + centre
    high = max((across + _RADIUS) / near, (across + _RADIUS) / far) * focal + centre
    return int(min(max(low, 0), pixels)), int(min(max(high + 1, 0), pixels))


@kernel
def _gather(
    depth: Array, color: Array, camera: tuple[float, float, float, float], centre: Array
) -> tuple[Array, Array]:
    fx, fy, cx, cy = camera
    step = math.ceil(_FINEST * fx / centre[2])
    top, bottom = _span(centre[1], centre[2], fy, cy, depth.shape[0] - step + 1)
    left, right = _span(centre[0], centre[2], fx, cx, depth.shape[1] - step + 1)
    most = ((bottom - top) // step + 1) * ((right - left) // step + 1)
    points, colors = np.empty((most, 3), np.float32), np.empty((most, 3), np.uint8)
    count = 0
    for row in range(top, bottom, step):
        for column in range(left, right, step):
            middle = depth[row + step // 2, column + step // 2]
            if middle == 0 or abs(middle - centre[2]) > _RADIUS:
                continue
            x = y = z = red = green = blue = pixels = 0.0
            for i in range(row, row + step):
                for j in range(column, column + step):
                    if abs(depth[i, j] - middle) < _EDGE:
                        pixels += 1
                        x, y, z = (
                            x + (j - cx) * depth[i, j],
                            y + (i - cy) * depth[i, j],
                            z + depth[i, j],
                        )
                        if len(color):
                            red, green = red + color[i, j, 0], green + color[i, j, 1]
                            blue += color[i, j, 2]
            x, y, z = x / (fx * pixels), y / (fy * pixels), z / pixels
            if (x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2 < _RADIUS**2:
                points[count, 0], points[count, 1], points[count, 2] = x, y, z
                colors[count, 0], colors[count, 1] = red / pixels + 0.5, green / pixels + 0.5
                colors[count, 2] = blue / pixels + 0.5
                count += 1
    return points[:count].copy(), colors[:count].copy()
