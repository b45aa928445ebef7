"""A small depth image of one head, the same whatever the camera, distance and place in the frame."""

from dataclasses import dataclass

import numpy as np

from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry.rigid import facing_camera
from rgbd_face_ros.jit import kernel

SIZE = 80
CELL = 0.005
MIDDLE = (SIZE - 1) / 2
_EDGE = 0.02  # a step in depth that smoothing does not cross


@dataclass(frozen=True, eq=False)
class HeadView:
    """What a camera at the same place would see if it turned to the head and zoomed."""

    depth: Array  # (SIZE, SIZE) float32; 0 is a hole
    distance: float  # to the head, where a cell is CELL wide
    to_camera: Array  # (4, 4): from this view's optical frame to the camera's


def look_at(frame: Frame, head: Array) -> HeadView:
    out, left, up = facing_camera(head).T
    turn = np.eye(4)
    turn[:3, 0], turn[:3, 1], turn[:3, 2] = left, -up, -out
    distance, camera = float(np.sqrt(head @ head)), frame.camera
    depth = _resample(frame.depth, camera.fx, camera.fy, camera.cx, camera.cy, turn, distance)
    return HeadView(_smooth(depth), distance, turn)


@kernel
def _resample(
    depth: Array, fx: float, fy: float, cx: float, cy: float, turn: Array, distance: float
) -> Array:
    view = np.zeros((SIZE, SIZE), np.float32)
    for i in range(SIZE):
        down = (i - MIDDLE) * CELL / distance
        for j in range(SIZE):
            across = (j - MIDDLE) * CELL / distance
            scale = 1 / (turn[2, 0] * across + turn[2, 1] * down + turn[2, 2])
            column = (turn[0, 0] * across + turn[0, 1] * down + turn[0, 2]) * scale * fx + cx + 0.5
            row = (turn[1, 0] * across + turn[1, 1] * down + turn[1, 2]) * scale * fy + cy + 0.5
            if scale > 0 and 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]:
                view[i, j] = depth[int(row), int(column)] * scale
    return view


@kernel
def _smooth(view: Array) -> Array:
    """Average out depth steps and noise, and close pinholes."""
    smooth = view.copy()
    for i in range(1, SIZE - 1):
        for j in range(1, SIZE - 1):
            centre = view[i, j]
            if centre == 0:
                centre = max(
                    min(view[i, j - 1], view[i, j + 1]), min(view[i - 1, j], view[i + 1, j])
                )
            total, weight = centre, np.float32(1)
            for di in range(-1, 2):
                for dj in range(-1, 2):
                    other = view[i + di, j + dj]
                    share = np.float32(
                        (2 - abs(di)) * (2 - abs(dj)) * (abs(other - centre) < _EDGE)
                    )
                    total += share * other
                    weight += share
            smooth[i, j] = total / weight
    return smooth
