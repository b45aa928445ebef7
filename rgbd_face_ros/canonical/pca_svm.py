"""Preprocessing for PCA and SVM: fill holes, smooth, and resample to 256 x 256.

The method does not correct the pose, so its grid is the camera's view of the face.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from rgbd_face_ros.canonical.median_filter import zero_elimination_median
from rgbd_face_ros.canonical.sparse_paper import crop_sphere
from rgbd_face_ros.frame import Array, CanonicalFace, Face
from rgbd_face_ros.geometry.holes import fill_holes
from rgbd_face_ros.geometry.rigid import invert
from rgbd_face_ros.geometry.surface_fit import fit_surface
from rgbd_face_ros.settings.method import Settings

SIZE = 256
# The paper gives none of these three.
RADIUS = 0.11
MEDIAN_PASSES = 3
_STIFFNESS = 1.0
_MOST_PIXELS = 160


@dataclass(frozen=True, eq=False)
class FaceImage:
    """A face on the sensor's own pixels, from its minimum to its maximum in each direction."""

    depth: Array  # (rows, columns) float32; 0 is a hole
    color: Array  # (rows, columns, 3) float32; all 0 without colour
    low: Array  # x / z and y / z of the first pixel
    high: Array  # and of the last


def canonicalize(face: Face, settings: Settings) -> CanonicalFace:
    image = face_image(face)
    filled = zero_elimination_median(image.depth, MEDIAN_PASSES)
    smooth = fit_surface(np.argwhere(filled), filled[filled > 0], filled.shape, _STIFFNESS, 1e-4)
    nose_depth = float(face.pose[2, 3])
    depth = _enlarge(smooth.clip(nose_depth - RADIUS, nose_depth + RADIUS))

    # Enlarging keeps the image's outer edges, which lie half a pixel beyond its outer centres.
    margin = (image.high - image.low) / (np.array(filled.shape[::-1]) - 1) / 2
    share = (np.arange(SIZE)[:, None] + 0.5) / SIZE
    rays = (image.low - margin + share * (image.high - image.low + 2 * margin)).astype(np.float32)
    seen_from_camera = cv2.merge([depth * rays[:, 0], depth * rays[:, 1:], depth])
    points = cv2.transform(seen_from_camera, invert(face.pose)[:3])
    weight = _enlarge((image.depth > 0).astype(np.float32))
    return CanonicalFace(points, _enlarge(image.color), weight, face.pose, face.track_id)


def face_image(face: Face) -> FaceImage:
    """Put a face's points back on the pixels that they came from."""
    face = crop_sphere(face, RADIUS)
    depths = np.maximum(face.points[:, 2], 1e-3)
    rays = face.points[:, :2] / depths[:, None]
    low, high = rays.min(axis=0), rays.max(axis=0)
    some = rays[:: len(rays) // 64 + 1]
    pitch = np.median(KDTree(rays, balanced_tree=False).query(some, [2])[0])
    last = np.rint((high - low) / max(pitch, 1e-6)).clip(3, _MOST_PIXELS - 1)
    columns, rows = np.rint((rays - low) / np.maximum(high - low, 1e-6) * last).astype(int).T

    shape = (int(last[1]) + 1, int(last[0]) + 1)
    depth, colors = np.zeros(shape, np.float32), np.zeros((*shape, 4), np.float32)
    depth[rows, columns] = depths
    if face.colors is None:
        return FaceImage(depth, colors[..., 1:], low, high)
    # A colour image has no holes, but a cloud has no colour where it has no depth.
    colors[rows, columns, 0], colors[rows, columns, 1:] = 1, face.colors
    return FaceImage(depth, fill_holes(colors, 1.0).clip(0, 255), low, high)


def _enlarge(image: Array) -> Array:
    return cv2.resize(image, (SIZE, SIZE), interpolation=cv2.INTER_LINEAR)
