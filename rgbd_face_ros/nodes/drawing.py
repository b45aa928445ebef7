"""Pictures of what the nodes see. Nothing here needs ROS."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from rgbd_face_ros.frame import Array, CanonicalFace, Frame
from rgbd_face_ros.geometry.rigid import transform

UNKNOWN = "unknown"
_PORTRAIT = 192  # pixels a side
_LIGHT = np.array([0.95, -0.1, 0.3])  # from the front and above
_HEAD_RADIUS = 0.125
_HEAD_NOSE_AND_GAZE = np.array([[-0.08, 0, 0.025], [0, 0, 0], [0.08, 0, 0]])  # in the face frame


def color_for(known: bool) -> tuple[int, int, int]:
    return (60, 200, 110) if known else (250, 170, 50)


def as_bytes(values: Array) -> Array:
    return np.clip(values, 0, 255).astype(np.uint8)


def annotated(frame: Frame, faces: Sequence[tuple[Array, str | None]]) -> Array:
    """The frame with a box, a name and a line of sight for each (pose, name)."""
    from PIL import Image, ImageDraw  # OpenCV 4 draws only ASCII

    has_light = frame.color is not None and frame.color[::8, ::8].mean() > 10
    shown = frame.color if has_light else _nearness(frame.depth)
    picture = Image.fromarray(np.asarray(shown))
    pen, camera = ImageDraw.Draw(picture), frame.camera
    line = max(picture.width // 210, 1)
    font = _font(max(picture.width // 24, 10))
    for pose, name in faces:
        points = transform(pose, _HEAD_NOSE_AND_GAZE)
        scales = np.array([camera.fx, camera.fy]) / np.maximum(points[:, 2:], 0.1)
        (x, y), nose, gaze = (points[:, :2] * scales + [camera.cx, camera.cy]).tolist()
        half, color = _HEAD_RADIUS * float(scales[0, 0]), color_for(name is not None)
        pen.rounded_rectangle((x - half, y - half, x + half, y + half), 4 * line, None, color, line)
        pen.line((*nose, *gaze), color, line)
        label = (x, max(y - half - 2 * line, font.size * 1.3))
        pen.text(label, name or UNKNOWN, color, font, "md", stroke_width=line, stroke_fill="black")
    return np.asarray(picture)


def portraits(faces: Sequence[CanonicalFace]) -> Array:
    """Side by side, each face's texture above its relief. Black when there is none."""
    columns = []
    for face in faces:
        seen = (face.weight > 0)[..., None]
        halves = as_bytes(face.texture) * seen, _relief(face.points) * seen
        size = (_PORTRAIT, _PORTRAIT)
        columns.append(np.vstack([cv2.resize(half, size) for half in halves]))
    return np.hstack(columns) if columns else np.zeros((2 * _PORTRAIT, _PORTRAIT, 3), np.uint8)


def _relief(points: Array) -> Array:
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    lit = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=-1), 1e-12)
    return np.dstack([as_bytes(60 + 175 * lit)] * 3)


def _nearness(depth: Array) -> Array:
    return np.dstack([as_bytes(300 - 100 * depth) * (depth > 0)] * 3)


@cache
def _font(size: int) -> Any:
    import matplotlib
    from PIL import ImageFont

    return ImageFont.truetype(
        str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")), size
    )
