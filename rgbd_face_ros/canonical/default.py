"""The default canonical face: the head on a fixed chart, with how well each cell was seen."""

import cv2
import numpy as np

from rgbd_face_ros.canonical.samples import clean
from rgbd_face_ros.canonical.symmetry import fill_by_symmetry
from rgbd_face_ros.frame import Array, CanonicalFace, Face
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.holes import fill_holes
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.registration import register
from rgbd_face_ros.geometry.rigid import invert, transform
from rgbd_face_ros.jit import kernel, kernel_input
from rgbd_face_ros.settings.method import Settings

SIZE = 64
CELL = 0.0044  # on an average head
_DIRECTIONS = chart.directions(SIZE).astype(np.float32)
_CENTRE = chart.CENTRE.astype(np.float32)
# The detector also sees the outline of the face, so ICP may only correct what it is sure of.
_STIFFNESS = 0.05
_POINTS_TO_REGISTER = 500
_HEAD_RADIUS = 0.14
_ENOUGH = 0.1  # of a cell, seen


def canonicalize(face: Face, settings: Settings) -> CanonicalFace:
    points, areas = clean(kernel_input(face.points), face.pose[:3, 3])
    reference = load_reference(settings.reference)
    some = points[:: len(points) // _POINTS_TO_REGISTER + 1]
    pose = register(some, face.pose, reference, settings.icp_iterations, _STIFFNESS)
    points = transform(invert(pose), points)
    colors = np.zeros(points.shape, np.uint8) if face.colors is None else face.colors
    values = _values(points, areas, kernel_input(colors))
    if settings.symmetric_filling:
        points, filled = fill_by_symmetry(points, values, settings.delta)
        values = np.asarray(filled)
    sums = chart.splat(points, values, SIZE)
    if settings.symmetric_filling:  # two halves average out noise, and light from one side
        sums = (sums + cv2.flip(sums, 1)) / 2
    expected = reference.radius_on(SIZE)
    sums[..., 1] -= sums[..., 0] * expected
    radius = fill_holes(sums[..., :2], _ENOUGH) + expected[..., None]
    return CanonicalFace(
        points=_CENTRE + _DIRECTIONS * radius,
        texture=fill_holes(sums[..., 2:], _ENOUGH),
        weight=cv2.GaussianBlur(np.ascontiguousarray(sums[..., 0]), (5, 5), 1.0),
        pose=pose,
        track_id=face.track_id,
    )


@kernel
def _values(points: Array, areas: Array, colors: Array) -> Array:
    """For each point: its weight in cells, whether it has a colour, and that colour."""
    values = np.zeros((len(points), 5), np.float32)
    for index in range(len(points)):
        radius = chart.locate(points[index, 0], points[index, 1], points[index, 2], SIZE)[2]
        values[index, 0] = areas[index] / CELL**2 if radius < _HEAD_RADIUS else 0.0
        for channel in range(3):
            values[index, 2 + channel] = colors[index, channel]
            if colors[index, channel]:  # drivers paint black what the colour camera cannot see
                values[index, 1] = 1.0
    return values
