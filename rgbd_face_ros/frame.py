"""The values that flow through the pipeline. Metres and radians throughout.

The camera frame is optical: x right, y down, z forward. The face frame has its origin at the
nose tip, x out of the face, y to the person's left and z to the scalp (REP 155).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Camera:
    """A pinhole camera without distortion, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    @property
    def pinhole(self) -> tuple[float, float, float, float]:
        """fx, fy, cx and cy, in the one form that kernels are compiled for."""
        return float(self.fx), float(self.fy), float(self.cx), float(self.cy)

    def rays(self, rows: int, columns: int) -> tuple[Array, Array]:
        """x / z of each column, and y / z of each row."""
        across = (np.arange(columns) - self.cx) / self.fx
        down = (np.arange(rows) - self.cy) / self.fy
        return across.astype(np.float32), down.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Frame:
    """One view. `sources.images.make_frame` builds it from what cameras send."""

    depth: Array  # (rows, columns) float32, contiguous, finite; 0 is a hole
    camera: Camera
    color: Array | None = None  # (rows, columns, 3) uint8 RGB, contiguous; infrared is grey
    stamp: float | None = None  # seconds; None for a still, which is not tracked


@dataclass(frozen=True, eq=False)
class Face:
    """The points around one nose tip. This is what a gallery stores."""

    points: Array  # (n, 3) float32, camera frame
    colors: Array | None  # (n, 3) uint8 RGB
    pose: Array  # (4, 4) float64, from the face frame to the camera frame
    quality: float = 1.0  # 0 to 1: how well the points fit a face
    track_id: int = 0


@dataclass(frozen=True, eq=False)
class CanonicalFace:
    """A face on a grid, seen from the front with the scalp up. No value is NaN."""

    points: Array  # (rows, columns, 3) float32, face frame
    texture: Array  # (rows, columns, 3) float32 RGB, 0 to 255; all 0 without colour
    weight: Array  # (rows, columns) float32: how well each cell was seen; 0 for not at all
    pose: Array  # (4, 4) float64, after registration
    track_id: int = 0
    # For a published method: the default method's features, which can say "unknown".
    witness: Array | None = None


@dataclass(frozen=True, eq=False)
class Match:
    """How one face compares with the enrolled people. Higher scores are better."""

    names: tuple[str, ...]  # everyone, or a shortlist of a large gallery; never empty
    depth: Array  # a score for each of `names`, from shape alone
    texture: Array  # the same from colour alone
    fused: Array  # the same from both; this one ranks
    log_odds: float  # that the face is the best-ranked person, and not anyone else or a stranger
    # For `explain`: "channels" (rows, columns, 3), "depth_code" and "texture_code" (atoms,),
    # and "owners" (atoms,), each atom's index in `names`. A method gives those that it has.
    details: dict[str, Array]

    @property
    def best(self) -> str:
        return self.names[int(np.argmax(self.fused))]


@dataclass(frozen=True, eq=False)
class Identity:
    """The answer for one face."""

    track_id: int
    name: str | None  # None for a stranger
    best_match: str | None  # the nearest enrolled person; None when nobody is enrolled
    confidence: float  # the probability that the face is `best_match`
    pose: Array  # (4, 4) float64, from the face frame to the camera frame
    match: Match | None = None  # this frame's own scores
