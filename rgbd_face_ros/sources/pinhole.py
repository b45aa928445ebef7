"""Which pinhole a cloud came from. Each pixel's points lie on one ray, so rays form a lattice."""

import numpy as np

from rgbd_face_ros.frame import Array, Camera
from rgbd_face_ros.sources.calibration import rounded_camera

_FOCAL_LENGTHS = (50.0, 20_000.0)  # pixels
_TOLERANCE = 0.3  # pixels; leaves room for coordinates that were rounded


def organised_camera(x: Array, y: Array, z: Array) -> Camera | None:
    """The pinhole whose pixels are the cloud's rows and columns, if there is one."""
    if min(z.shape) < 2:
        return None
    step = max(int(np.sqrt(z.size) / 24), 1)
    x, y, z = (each[::step, ::step].astype(float) for each in (x, y, z))
    rows, columns = np.nonzero((z > 0) & np.isfinite(x + y + z))
    if len(rows) < 8:
        return None
    depth = z[rows, columns]
    across = _line(columns * step, x[rows, columns] / depth)
    down = _line(rows * step, y[rows, columns] / depth)
    if across is None or down is None:
        return None
    return rounded_camera(across[0], down[0], across[1], down[1])


def lattice(rays: Array) -> tuple[float, float] | None:
    """The focal length and centre that put a sample of x / z, or of y / z, on whole pixels."""
    rays = np.sort(rays)
    gaps = np.diff(rays)
    between_pixels = gaps[gaps > 1 / _FOCAL_LENGTHS[1]]
    # Rays that share no pixels fit any lattice that is fine enough.
    if not 8 <= len(between_pixels) <= len(rays) / 3:
        return None
    pixels = np.concatenate([[0], np.cumsum(np.rint(gaps / np.median(between_pixels)))])
    return _line(pixels, rays)


def focal_length_by_density(across: Array, down: Array, count: int) -> float:
    """The focal length at which `count` points, spread like this sample, are about one a pixel."""
    area = max(float(np.ptp(across) * np.ptp(down)), 1e-6)
    side = np.sqrt(area * 30 / len(across))  # some tens of samples a cell
    cells = np.floor(across / side) * 1e6 + np.floor(down / side)
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    density = np.median(counts[cell]) * count / len(across) / side**2
    return float(np.clip(np.sqrt(density), *_FOCAL_LENGTHS))


def _line(pixels: Array, rays: Array) -> tuple[float, float] | None:
    """The focal length and centre of pixel = focal * ray + centre, if that holds."""
    pixel, ray = pixels - pixels.mean(), rays - rays.mean()
    focal = (pixel @ pixel) / (pixel @ ray)
    error = np.sqrt(np.mean((focal * ray - pixel) ** 2))
    if not (_FOCAL_LENGTHS[0] <= focal <= _FOCAL_LENGTHS[1] and error <= _TOLERANCE):
        return None
    return float(focal), float(pixels.mean() - focal * rays.mean())
