"""The default canonical face: the head on a fixed chart, with how well each cell was seen."""

import numpy as np

from rgbd_face_ros.frame import CanonicalFace, Face
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.holes import fill_holes
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.registration import register
from rgbd_face_ros.geometry.rigid import invert, transform
from rgbd_face_ros.settings.method import Settings

SIZE = 64
_DIRECTIONS = chart.directions(SIZE)


def canonicalize(face: Face, settings: Settings) -> CanonicalFace:
    reference = load_reference(settings.reference)
    pose = register(face.points, face.pose, reference, settings.icp_iterations)
    points = transform(invert(pose), face.points)
    colors = np.zeros_like(points) if face.colors is None else face.colors.astype(np.float32)
    sums = chart.splat(points, colors, np.ones(len(points), np.float32), SIZE)
    if settings.symmetric_filling:
        sums = sums + sums[:, ::-1]
    cells = fill_holes(sums, 0.3)
    surface = (chart.CENTRE + _DIRECTIONS * cells[..., :1]).astype(np.float32)
    return CanonicalFace(surface, cells[..., 1:], sums[..., 0], pose, face.track_id)
