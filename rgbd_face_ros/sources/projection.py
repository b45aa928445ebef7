"""An unorganised cloud, drawn back into the depth image that it came from."""

import cv2
import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Camera
from rgbd_face_ros.sources.calibration import rounded_camera
from rgbd_face_ros.sources.images import check_metres
from rgbd_face_ros.sources.pinhole import focal_length_by_density, lattice

_WIDEST_RAY = 2.0  # x / z at the edge of a 127 degree view
_SAMPLE = 8000
_LONGEST_SIDE = 2100  # pixels; bounds the memory that a few stray points can claim
_NOTHING = np.zeros((48, 64), np.float32), None, Camera(52.5, 52.5, 31.5, 23.5)


def project(
    x: Array, y: Array, z: Array, packed: Array | None
) -> tuple[Array, Array | None, Camera]:
    """Depth, packed colours and their pinhole. The nearest point on each ray is kept."""
    z = z.astype(np.float32).ravel()
    across, down = (each.astype(np.float32).ravel() / z for each in (x, y))
    check_metres(z[:: z.size // _SAMPLE + 1], "A cloud")
    in_view = (np.maximum(np.abs(across), np.abs(down)) < _WIDEST_RAY) & (z > 0)
    count = np.count_nonzero(in_view)
    if count < z.size / 2 and count < np.count_nonzero(np.isfinite(across + down + z)) / 2:
        raise InputError(
            "Most of the cloud is not in front of the camera. Give it in the camera's optical "
            "frame: z forward, x right, y down."
        )
    in_view &= z < limits.MAX_DEPTH
    if np.count_nonzero(in_view) < 16:
        return _NOTHING
    packed = None if packed is None else packed.ravel()
    if not in_view.all():
        across, down, z = across[in_view], down[in_view], z[in_view]
        packed = None if packed is None else packed[in_view]

    camera, exact = _camera(across, down)
    columns = (across * camera.fx + (camera.cx + 0.5)).astype(np.int32)
    rows = (down * camera.fy + (camera.cy + 0.5)).astype(np.int32)
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    pixels = (rows * shape[1] + columns).astype(np.intp)
    depth = np.zeros(shape, np.float32)
    if exact:
        depth.ravel()[pixels] = z
    else:
        depth += np.inf
        np.minimum.at(depth.ravel(), pixels, z)
        depth[np.isinf(depth)] = 0
        nearest = depth.ravel()[pixels] == z
        pixels, packed = pixels[nearest], None if packed is None else packed[nearest]
    color = None
    if packed is not None:
        color = np.zeros(shape, "<u4")
        color.ravel()[pixels] = packed
    if not exact:
        _close_cracks(depth, color)
    return depth, color, camera


def _camera(across: Array, down: Array) -> tuple[Camera, bool]:
    """A pinhole whose image starts at the cloud's edge, and whether it is the cloud's own."""
    chosen = np.random.default_rng(0).integers(len(across), size=_SAMPLE)
    chosen = chosen if len(across) > _SAMPLE else np.arange(len(across))
    sample = across[chosen].astype(float), down[chosen].astype(float)
    left, top = float(across.min()), float(down.min())
    longest = _LONGEST_SIDE / max(across.max() - left, down.max() - top, 1e-3)
    horizontal, vertical = lattice(sample[0]), lattice(sample[1])
    if horizontal and vertical and max(horizontal[0], vertical[0]) <= longest:
        (fx, cx), (fy, cy) = horizontal, vertical
        return rounded_camera(fx, fy, cx - round(left * fx + cx), cy - round(top * fy + cy)), True
    # A little coarser than the points, so that few pixels stay empty.
    focal = round(min(0.9 * focal_length_by_density(*sample, len(across)), longest))
    return rounded_camera(focal, focal, -left * focal, -top * focal), False


def _close_cracks(depth: Array, packed: Array | None) -> None:
    """Fill the holes that are mostly surrounded by readings."""
    holes = depth == 0
    np.copyto(depth, cv2.medianBlur(depth, 3), where=holes)
    if packed is not None:
        median = cv2.medianBlur(packed.view(np.uint8).reshape(*packed.shape, 4), 3)
        np.copyto(packed, median.view("<u4")[..., 0], where=holes)
