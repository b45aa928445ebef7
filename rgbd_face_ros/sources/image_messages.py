"""Frames from `Image`, `CompressedImage` and `CameraInfo`, whether rclpy's or rosbags'."""

import struct
from typing import Any

import cv2
import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.sources.calibration import from_camera_info
from rgbd_face_ros.sources.image_files import decode_image
from rgbd_face_ros.sources.images import make_frame

# OpenCV names a Bayer pattern by its second row, and ROS by its first.
_MOSAICS = {
    "bayer_rggb8": cv2.COLOR_BayerBG2RGB,
    "bayer_bggr8": cv2.COLOR_BayerRG2RGB,
    "bayer_gbrg8": cv2.COLOR_BayerGR2RGB,
    "bayer_grbg8": cv2.COLOR_BayerGB2RGB,
}
_YUV = dict.fromkeys(("yuv422", "uyvy"), cv2.COLOR_YUV2RGB_UYVY)
_YUV |= dict.fromkeys(("yuv422_yuy2", "yuyv"), cv2.COLOR_YUV2RGB_YUY2)
_LAYOUTS = {
    encoding: (kind, channels)
    for kind, channels, encodings in (
        ("u1", 1, ("mono8", "8UC1", *_MOSAICS)),
        ("u1", 2, tuple(_YUV)),
        ("u1", 3, ("rgb8", "bgr8", "8UC3")),
        ("u1", 4, ("rgba8", "bgra8", "8UC4")),
        ("u2", 1, ("mono16", "16UC1")),
        ("u2", 3, ("rgb16", "bgr16")),
        ("u2", 4, ("rgba16", "bgra16")),
        ("f4", 1, ("32FC1",)),
        ("f8", 1, ("64FC1",)),
    )
    for encoding in encodings
}
_DEPTH_HEADER = struct.Struct("<iff")  # compressedDepth: a format, and two quantisation terms


def frame_from_images(depth: Any, info: Any, color: Any = None, rectified: bool = False) -> Frame:
    """`rectified` says that the images come from `image_rect` topics, free of distortion."""
    other, what = (info, "CameraInfo") if color is None else (color, "colour")
    if not same_frame(depth, other):
        raise InputError(
            f"Depth is in the frame {depth.header.frame_id!r} but {what} in "
            f"{other.header.frame_id!r}, so they are not registered. Use the driver's aligned "
            "depth: aligned_depth_to_color/image_raw (RealSense, with align_depth.enable:=true), "
            "depth_to_rgb/image_raw (Azure Kinect), depth_registered/image_raw (OpenNI2), or "
            "depth_registration:=true (Orbbec)."
        )
    return make_frame(
        pixels_of(depth),
        from_camera_info(info, rectified),
        None if color is None else pixels_of(color),
        stamp_of(depth),
        bgr=getattr(color, "encoding", "").startswith(("bgr", "8UC")),
    )


def is_rectified(topic: str) -> bool:
    """By image_pipeline's convention, as in image_rect_color and image_color_rect."""
    return "_rect" in topic


def same_frame(first: Any, second: Any) -> bool:
    """Whether two messages are in one coordinate frame, as far as they say."""
    return len({each.header.frame_id.lstrip("/") for each in (first, second)} - {""}) < 2


def nanoseconds_of(message: Any) -> int:
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def stamp_of(message: Any) -> float | None:
    """Seconds. A stamp of 0 was never set, and makes the frame a still."""
    return nanoseconds_of(message) / 1e9 or None


def pixels_of(message: Any) -> Array:
    """An image's pixels. Only a raw image keeps BGR order."""
    if hasattr(message, "encoding"):
        return _raw(message)
    if "compressedDepth" in message.format:
        return _compressed_depth(message.format, bytes(message.data))
    return decode_image(bytes(message.data))


def row_step(size: int, rows: int, row_bytes: int, declared: int) -> int:
    """The bytes from one row to the next, if `size` bytes of data leave no doubt about it."""
    if size == rows * row_bytes:
        return row_bytes
    if declared >= row_bytes and (rows - 1) * declared + row_bytes <= size <= rows * declared:
        return declared
    if declared < row_bytes < size / rows < 2 * row_bytes and size % rows == 0:
        return size // rows
    raise InputError(
        f"The message holds {size:,} bytes, which is not {rows} rows of {row_bytes:,} bytes at a "
        f"step of {declared:,}. Check the sizes that its publisher sets."
    )


def _raw(message: Any) -> Array:
    encoding, rows, columns = message.encoding, message.height, message.width
    if encoding not in _LAYOUTS:
        raise InputError(
            f"The image encoding {encoding[:40]!r} is not supported. Use 16UC1 or 32FC1 for "
            "depth, and rgb8, bgr8 or mono8 for colour."
        )
    limits.check_image_size(rows, columns)
    kind, channels = _LAYOUTS[encoding]
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    pixel = channels * dtype.itemsize
    step = row_step(len(message.data), rows, columns * pixel, message.step)
    strides = (step, pixel, dtype.itemsize)
    pixels: Array = np.ndarray((rows, columns, channels), dtype, message.data, strides=strides)
    if encoding in _MOSAICS or encoding in _YUV:
        if columns % 2 or min(rows, columns) < 4:
            raise InputError(f"A {encoding} image cannot be {columns} x {rows}. Check its driver.")
        return cv2.cvtColor(pixels, (_MOSAICS | _YUV)[encoding])
    return np.require(pixels, requirements="A")


def _compressed_depth(description: str, content: bytes) -> Array:
    payload = content[_DEPTH_HEADER.size :]
    if description.endswith("rvl"):
        from rgbd_face_ros.sources.rvl import decode_rvl  # needs Numba

        values = decode_rvl(payload)
    else:
        values = decode_image(payload)
    if not description.startswith("32F") or values.dtype != np.uint16:
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(content)
    with np.errstate(all="ignore"):  # float depth travels as quantised inverse depth
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.float32(0))
