"""Frames to and from point clouds. A cloud carries no intrinsics, so they are recovered."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.sources import cloud_codec
from rgbd_face_ros.sources.image_messages import stamp_of
from rgbd_face_ros.sources.images import make_frame
from rgbd_face_ros.sources.pinhole import organised_camera
from rgbd_face_ros.sources.projection import project


def frame_from_cloud(message: Any) -> Frame:
    """From a `PointCloud2` in a camera's optical frame."""
    records = cloud_codec.decode(message)
    packed = cloud_codec.packed_colors_of(records)
    return _frame(records["x"], records["y"], records["z"], packed, stamp_of(message))


def frame_from_points(
    points: Array, colors: Array | None = None, stamp: float | None = None
) -> Frame:
    """From (rows, columns, 3) or (n, 3) metres in a camera's optical frame, with uint8 RGB."""
    points = np.asarray(points)
    if points.ndim not in (2, 3) or points.shape[-1] != 3 or points.dtype.kind != "f":
        raise InputError(
            f"Points are {points.dtype} of shape {points.shape}. Use float metres of shape "
            "(n, 3) or (rows, columns, 3)."
        )
    if colors is not None and (colors.shape != points.shape or colors.dtype != np.uint8):
        raise InputError(
            f"Colours are {colors.dtype} of shape {colors.shape}. Use uint8 of the points' shape."
        )
    limits.check_point_count(points.size // 3)
    packed = None if colors is None else np.atleast_2d(cloud_codec.pack_colors(colors).view("<u4"))
    x, y, z = (np.atleast_2d(points[..., axis]) for axis in range(3))
    return _frame(x, y, z, packed, stamp)


def cloud_from_frame(frame: Frame, point_field: Callable[..., Any]) -> dict[str, Any]:
    """The arguments of an organised `PointCloud2`, all but `header`. A hole is at the origin."""
    depth = frame.depth
    across, down = frame.camera.rays(*depth.shape)
    planes = {"x": depth * across, "y": depth * down[:, None], "z": depth}
    if frame.color is not None:
        planes["rgb"] = cloud_codec.pack_colors(frame.color)
    dtype = np.dtype([(name, "<f4") for name in planes])
    arguments, records = cloud_codec.allocate(depth.shape, dtype, point_field)
    cv2.merge(list(planes.values()), records.view("<f4").reshape(*depth.shape, -1))
    return arguments


def _frame(x: Array, y: Array, z: Array, packed: Array | None, stamp: float | None) -> Frame:
    with np.errstate(all="ignore"):  # any bits may arrive, and holes are NaN
        camera = organised_camera(x, y, z)
        if camera is None:
            z, packed, camera = project(x, y, z, packed)
    color = None if packed is None else cloud_codec.unpack_colors(packed)
    return make_frame(z, camera, color, stamp)
