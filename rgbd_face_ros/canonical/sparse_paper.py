"""Canonical preprocessing as in section 2.1 of Li, Mian, Liu and Krishna (WACV 2013).

The paper's X, Y and Z are the face frame's y, z and x.
"""

import cv2
import numpy as np

from rgbd_face_ros.canonical.symmetry import fill_by_symmetry
from rgbd_face_ros.frame import Array, CanonicalFace, Face
from rgbd_face_ros.geometry.closest_point import align
from rgbd_face_ros.geometry.interpolation import interpolate
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.rigid import invert, transform
from rgbd_face_ros.geometry.surface_fit import fit_surface
from rgbd_face_ros.settings.method import Settings

RADIUS = 0.08
FINE_SIZE = 128
SIZE = 32
STIFFNESS = 30.0  # the paper gives no value
_TOLERANCE = 1e-4  # far below any sensor's noise


def canonicalize(face: Face, settings: Settings) -> CanonicalFace:
    face = correct_pose(crop_sphere(face, RADIUS), settings)
    points, colors = transform(invert(face.pose), face.points), face.colors
    if settings.symmetric_filling:
        points, colors = fill_by_symmetry(points, colors, settings.delta)
    return CanonicalFace(*resample(points, colors), face.pose, face.track_id)


def crop_sphere(face: Face, radius: float) -> Face:
    """The points within `radius` of the nose tip; the tip itself if there are none."""
    nose = face.pose[:3, 3].astype(np.float32)
    offsets = face.points - nose
    inside = np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) <= radius**2)
    if len(inside) == 0:
        return Face(nose[None], None, face.pose, face.quality, face.track_id)
    colors = None if face.colors is None else face.colors.take(inside, axis=0)
    return Face(face.points.take(inside, axis=0), colors, face.pose, face.quality, face.track_id)


def correct_pose(face: Face, settings: Settings) -> Face:
    rough = transform(invert(face.pose), face.points)
    motion = align(rough, load_reference(settings.reference), settings.icp_iterations)
    return Face(face.points, face.colors, face.pose @ invert(motion), face.quality, face.track_id)


def resample(points: Array, colors: Array | None) -> tuple[Array, Array, Array]:
    """Points, texture and weight on a grid from the face's own minimum to its maximum."""
    low, high = points.min(axis=0), points.max(axis=0)
    step = np.maximum(high - low, 1e-6) / (FINE_SIZE - 1)
    cells = np.c_[(high[2] - points[:, 2]) / step[2], (points[:, 1] - low[1]) / step[1]]
    fine = (FINE_SIZE, FINE_SIZE)
    depth = _shrink(fit_surface(cells, points[:, 0], fine, STIFFNESS, _TOLERANCE))
    texture = np.zeros((SIZE, SIZE, 3), np.float32)
    if colors is not None:
        texture = _shrink(interpolate(cells, colors, fine, outside=0)).clip(0, 255)

    block = FINE_SIZE // SIZE
    centres = np.arange(SIZE) * block + (block - 1) / 2
    y, z = np.meshgrid(low[1] + centres * step[1], high[2] - centres * step[2])
    rows, columns = (cells // block).astype(int).T
    counts = np.bincount(rows * SIZE + columns, minlength=SIZE * SIZE).reshape(SIZE, SIZE)
    return np.dstack([depth, y, z]).astype(np.float32), texture, (counts > 0).astype(np.float32)


def _shrink(image: Array) -> Array:
    return cv2.resize(image, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
