"""The reference face: an average head, as a distance from its centre for each cell of the chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.holes import fill_holes

SIZE = 128
PACKAGED = Path(__file__).with_name("reference.npz")
_HEAD_RADIUS = 0.135  # anything farther from the head's centre is not the head


@dataclass(frozen=True, eq=False)
class Reference:
    radius: Array  # (SIZE, SIZE) float32
    covered: Array  # (SIZE, SIZE) bool: seen in at least half of the scans

    @classmethod
    def from_scans(cls, scans: Sequence[Array]) -> "Reference":
        """The symmetric average of clouds that are already aligned in the face frame."""
        radii, seen = zip(*map(_resample, scans), strict=True)
        count = np.sum(seen, axis=0, dtype=np.float32)
        total = np.sum(np.multiply(radii, seen), axis=0, dtype=np.float32)
        radius = fill_holes(np.dstack([count, total]), 1.0)[..., 0]
        return cls((radius + radius[:, ::-1]) / 2, np.asarray(count >= len(scans) / 2))

    def save(self, path: str | Path) -> None:
        with open(path, "wb") as file:
            np.savez_compressed(file, radius=self.radius, covered=self.covered)

    @cached_property
    def surface(self) -> Array:
        """(SIZE, SIZE, 6) float32: each cell's point and outward normal."""
        points = chart.CENTRE + chart.directions(SIZE) * self.radius[..., None]
        down, across = np.gradient(cv2.GaussianBlur(points, (0, 0), 1.0), axis=(0, 1))
        normals = np.cross(down, across)
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        return np.dstack([points, normals]).astype(np.float32)

    def radius_on(self, size: int) -> Array:
        """The radius on a coarser chart."""
        return np.asarray(cv2.resize(self.radius, (size, size), interpolation=cv2.INTER_AREA))

    @property
    def points(self) -> Array:
        return self.surface[self.covered, :3]

    @property
    def normals(self) -> Array:
        return self.surface[self.covered, 3:]


def _resample(scan: Array) -> tuple[Array, Array]:
    head = scan[np.linalg.norm(scan - chart.CENTRE, axis=1) < _HEAD_RADIUS].astype(np.float32)
    sums = chart.splat(head, np.ones((len(head), 1), np.float32), SIZE)
    sums = sums + sums[:, ::-1]
    return fill_holes(sums, 1.0)[..., 0], cv2.blur(sums[..., 0], (3, 3)) > 0.05


@cache
def load_reference(path: str = "") -> Reference:
    """The reference face in a file; the packaged one for an empty path."""
    try:
        with np.load(Path(path).expanduser() if path else PACKAGED) as file:
            radius, covered = file["radius"].astype(np.float32), file["covered"].astype(bool)
    except OSError as error:
        raise InputError(f"cannot read the reference face {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(_not_a_reference(path)) from error
    if not radius.shape == covered.shape == (SIZE, SIZE) or not np.isfinite(radius).all():
        raise InputError(_not_a_reference(path))
    return Reference(radius, covered)


def _not_a_reference(path: str) -> str:
    return f"{path} is not a reference face; make one with `rgbd-face build-reference`"
