"""A camera's intrinsics and lens, from `CameraInfo` or a calibration file."""

import math
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Camera
from rgbd_face_ros.settings.yaml_text import read_yaml

_COEFFICIENTS = {"plumb_bob": 14, "rational_polynomial": 14, "equidistant": 4}


@dataclass(frozen=True)
class Calibration:
    """A pinhole, the size of the image that it was measured on, and the lens in front of it."""

    camera: Camera
    rows: int = 0  # 0 for the size of whichever image it is used with
    columns: int = 0
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    model: str = "plumb_bob"

    def __post_init__(self) -> None:
        fx, fy, cx, cy = astuple(self.camera)
        if not (10 <= fx <= 1e5 and 10 <= fy <= 1e5 and abs(cx) <= 1e5 and abs(cy) <= 1e5):
            raise InputError(
                f"The camera matrix (fx {fx:g}, fy {fy:g}, cx {cx:g}, cy {cy:g}) is not that of a "
                "calibrated camera. Calibrate it, or give its intrinsics in pixels."
            )
        if any(self.distortion) and not (
            len(self.distortion) <= _COEFFICIENTS.get(self.model, 0)
            and all(map(math.isfinite, self.distortion))
        ):
            raise InputError(
                f"The {len(self.distortion)} distortion coefficients do not fit the model "
                f"{self.model[:40]!r}. Use rectified images, or {', '.join(_COEFFICIENTS)}."
            )

    def camera_at(self, rows: int, columns: int) -> Camera:
        """The pinhole of the same view at another resolution."""
        if self.rows <= 0 or self.columns <= 0:
            return self.camera
        if not same_aspect((rows, columns), (self.rows, self.columns)):
            raise InputError(
                f"The calibration is for {self.columns} x {self.rows} images, but depth is "
                f"{columns} x {rows}. Use depth registered to colour, with colour's calibration."
            )
        across, down = columns / self.columns, rows / self.rows
        fx, fy, cx, cy = astuple(self.camera)
        return Camera(fx * across, fy * down, (cx + 0.5) * across - 0.5, (cy + 0.5) * down - 0.5)


def same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=0.015)


def rounded_camera(fx: float, fy: float, cx: float, cy: float) -> Camera:
    """To a hundredth of a pixel, so that the pinhole recovered from a cloud is the very same."""
    return Camera(*(round(float(value), 2) for value in (fx, fy, cx, cy)))


def from_camera_info(info: Any, rectified: bool = False) -> Calibration:
    """From a `CameraInfo` of ROS 1 or 2. `rectified` says that the lens is already corrected."""
    k, p, d = (getattr(info, name if hasattr(info, "k") else name.upper()) for name in "kpd")
    values = (p[0], p[5], p[2], p[6]) if rectified and p[0] else (k[0], k[4], k[2], k[5])
    fx, fy, cx, cy = map(float, values)
    region = info.roi
    return Calibration(
        Camera(fx, fy, cx - region.x_offset, cy - region.y_offset),
        region.height or info.height,
        region.width or info.width,
        () if rectified else tuple(map(float, d)),
        info.distortion_model or "plumb_bob",
    )


def read_calibration(path: Path) -> Calibration:
    """From a file in the format of ROS's camera_calibration."""
    document = read_yaml(path)
    try:
        fx, _, cx, _, fy, cy, _, _, _ = _numbers(document["camera_matrix"])
        return Calibration(
            Camera(fx, fy, cx, cy),
            int(document.get("image_height", 0)),
            int(document.get("image_width", 0)),
            _numbers(document.get("distortion_coefficients", [])),
            str(document.get("distortion_model", "plumb_bob")),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is not a ROS calibration. It needs `camera_matrix:` with nine numbers as "
            "`data:`, and numbers for image_width, image_height and distortion_coefficients."
        ) from None


def _numbers(matrix: Any) -> tuple[float, ...]:
    values = matrix["data"] if isinstance(matrix, dict) else matrix
    if not isinstance(values, list):
        raise TypeError
    return tuple(map(float, values))


def camera_matrix(camera: Camera) -> Array:
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]], float)


@lru_cache(maxsize=4)
def undistortion_map(
    calibration: Calibration, source: Camera, target: Camera, rows: int, columns: int
) -> Array:
    """For each pixel of `target`, the nearest pixel of the distorted image of `source`."""
    distortion = np.zeros(_COEFFICIENTS[calibration.model])
    distortion[: len(calibration.distortion)] = calibration.distortion
    lens: Any = cv2.fisheye if calibration.model == "equidistant" else cv2
    across, down = lens.initUndistortRectifyMap(
        camera_matrix(source),
        distortion,
        np.eye(3),
        camera_matrix(target),
        (columns, rows),
        cv2.CV_32FC1,
    )
    return cv2.convertMaps(across, down, cv2.CV_16SC2, nninterpolation=True)[0]
