"""Frames from depth and colour arrays, in whichever unit, layout and size a camera sends."""

import math

import cv2
import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Camera, Frame
from rgbd_face_ros.sources.calibration import (
    Calibration,
    rounded_camera,
    same_aspect,
    undistortion_map,
)

# No depth sensor resolves more than this. Larger images are upsampled, and cost time for nothing.
WORKING_PIXELS = 1280 * 800

_TO_RGB = {
    (1, False): cv2.COLOR_GRAY2RGB,
    (1, True): cv2.COLOR_GRAY2RGB,
    (3, True): cv2.COLOR_BGR2RGB,
    (4, False): cv2.COLOR_RGBA2RGB,
    (4, True): cv2.COLOR_BGRA2RGB,
}


def make_frame(
    depth: Array,
    camera: Camera | Calibration,
    color: Array | None = None,
    stamp: float | None = None,
    *,
    bgr: bool = False,
) -> Frame:
    """A frame from depth in integer millimetres or float metres, registered to the colour.

    Colour is grey, RGB or RGBA (BGR or BGRA with `bgr`), of 8 or 16 bits, at any resolution.
    """
    depth = _checked_depth(np.asarray(depth))
    color = None if color is None else _on_grid(_checked_color(np.asarray(color)), depth.shape)
    calibration = camera if isinstance(camera, Calibration) else Calibration(camera)
    source = calibration.camera_at(*depth.shape)
    step = thinning(depth.size)
    target = rounded_camera(source.fx / step, source.fy / step, source.cx / step, source.cy / step)
    rows, columns = (max(side // step, 1) for side in depth.shape)

    def resampled(image: Array) -> Array:
        # Nearest pixels only: interpolated depth would hang in the air around every edge.
        if any(calibration.distortion):
            pixels = undistortion_map(calibration, source, target, rows, columns)
            return cv2.remap(image, pixels, None, cv2.INTER_NEAREST)  # type: ignore[call-overload]
        if step > 1:
            image = image[: rows * step, : columns * step]
            return cv2.resize(image, (columns, rows), interpolation=cv2.INTER_NEAREST)
        return image

    if stamp is not None and not math.isfinite(stamp):
        raise InputError(f"The stamp is {stamp}. Give seconds, or None for a still.")
    if color is not None:
        color = _rgb(resampled(color), bgr)
    return Frame(_metres(resampled(depth)), target, color, stamp)


def thinning(pixels: float) -> int:
    """Every how many rows and columns are kept of an image of this size."""
    return max(math.ceil(math.sqrt(pixels / WORKING_PIXELS)), 1)


def check_metres(sample: Array, what: str) -> None:
    """Refuse distances that can only be millimetres."""
    with np.errstate(invalid="ignore"):
        seen = sample[(sample > 0) & (sample < 65536)]
    if np.count_nonzero(seen > limits.MAX_DEPTH) > 0.9 * seen.size:
        raise InputError(
            f"{what} must be in metres, but holds values near {np.median(seen):.0f}, which look "
            "like millimetres. Divide them by 1000."
        )


def _checked_depth(depth: Array) -> Array:
    if depth.ndim == 3 and depth.shape[2] == 1:
        depth = depth[..., 0]
    if depth.ndim != 2 or depth.dtype.kind not in "uif" or depth.itemsize == 1:
        raise InputError(
            f"Depth is a {depth.dtype} picture of shape {depth.shape}, which holds no distances. "
            "Use one channel of 16-bit millimetres or float metres."
        )
    limits.check_image_size(*depth.shape)
    if depth.dtype == np.uint16:
        return depth
    if depth.dtype.kind != "f":
        millimetres = depth.astype(np.uint16)
        millimetres[millimetres != depth] = 0  # what does not fit is a hole
        return millimetres
    check_metres(depth[::8, ::8], "Float depth")
    with np.errstate(over="ignore", invalid="ignore"):
        return depth.astype(np.float32, copy=False)


def _metres(depth: Array) -> Array:
    if depth.dtype == np.uint16:
        metres = depth.astype(np.float32, order="C")
        metres /= 1000
        return metres
    metres = depth.copy()
    cv2.patchNaNs(metres, 0)
    cv2.threshold(metres, 1e-3, 0, cv2.THRESH_TOZERO, dst=metres)
    cv2.threshold(metres, limits.MAX_DEPTH, 0, cv2.THRESH_TOZERO_INV, dst=metres)
    return metres


def _checked_color(color: Array) -> Array:
    known_shape = color.ndim == 2 or (color.ndim == 3 and color.shape[2] in (1, 3, 4))
    if not known_shape or color.dtype.kind != "u" or color.itemsize > 2:
        raise InputError(
            f"Colour is {color.dtype} of shape {color.shape}. Use grey, RGB or RGBA, as unsigned "
            "integers of 8 or 16 bits."
        )
    limits.check_image_size(*color.shape[:2])
    return color if color.dtype.isnative else color.astype(np.uint16)


def _on_grid(color: Array, shape: tuple[int, ...]) -> Array:
    if color.shape[:2] == shape:
        return color
    if not same_aspect(color.shape, shape):
        raise InputError(
            f"Colour is {color.shape[1]} x {color.shape[0]} but depth is {shape[1]} x {shape[0]}, "
            "so they show different views. Use depth that is registered to the colour."
        )
    return cv2.resize(color, shape[::-1], interpolation=cv2.INTER_LINEAR)


def _rgb(color: Array, bgr: bool) -> Array:
    channels = color.size // (color.shape[0] * color.shape[1])
    if color.dtype == np.uint16:
        # Infrared cameras fill anything from 10 to 16 of the bits.
        white = 2 * np.percentile(color[::8, ::8], 99) if channels == 1 else 65535
        color = cv2.convertScaleAbs(color, alpha=255 / np.clip(white, 255, 65535))
    if (channels, bgr) in _TO_RGB:
        return cv2.cvtColor(color, _TO_RGB[channels, bgr])
    # Kernels are compiled for writable arrays, and a message's buffer is not.
    return np.require(color, requirements=["C", "W"])
