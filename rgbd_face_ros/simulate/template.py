"""The average head, which every simulated person is a deformation of.

Millimetres in the face frame: the nose tip is the origin, x is forward, y left and z up.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate.mesh import bell, loft, ramp

EYE_Y, EYE_Z = 31.5, 33.0
MOUTH_Z, MOUTH_HALF_WIDTH = -32.0, 25.0
SLIT = 0.03  # the rows this close to MOUTH_Z are the inside of the mouth, folded shut
TEXELS_PER_CELL = 3

# Horizontal sections without nose, lips or eyes: z, front, widest, back, half width, power.
_SECTIONS = [
    (-81, -42, -42, -42, 0, 2.0),
    (-79.5, -31, -46, -66, 15, 2.0),
    (-75, -24, -54, -88, 25, 1.9),
    (-66, -19.5, -68, -112, 37, 1.8),
    (-57, -20, -80, -135, 47.5, 1.8),
    (-48, -20, -90, -160, 55, 1.8),
    (-34, -16.5, -98, -180, 61, 1.85),
    (-20, -15.5, -102, -187, 64.5, 1.9),
    (-8, -19, -104, -193, 67, 2.15),
    (8, -25, -105, -201, 69, 2.6),
    (22, -27, -107, -207, 70.5, 2.65),
    (36, -25, -111, -211, 71.5, 2.5),
    (50, -18.5, -116, -212.5, 73.5, 2.45),
    (66, -19, -120, -212, 75.5, 2.4),
    (85, -22.5, -121, -207, 74, 2.4),
    (105, -31, -121, -197, 68, 2.35),
    (122, -45, -121, -183, 57, 2.25),
    (135, -65, -120, -166, 41.5, 2.15),
    (143, -90, -119, -145, 23, 2.0),
    (146, -118, -118, -118, 0, 2.0),
]
# The ridge of the nose: z, how far it stands off the face, half width.
_NOSE = [
    (-14, 0, 6),
    (-11, 3, 6),
    (-8, 11.5, 7),
    (-4.5, 18.2, 8.2),
    (0, 22, 8.8),
    (6, 22, 8.6),
    (16, 17, 8.4),
    (28, 10.5, 7.2),
    (38, 4, 7),
    (48, 1, 9),
    (56, 0, 10),
]


@dataclass(frozen=True, eq=False)
class Template:
    """The head as a grid, from the chin up and from the back round to the back."""

    points: Array  # (rows, columns, 3) float32
    around: Array  # (rows, columns) float32: degrees from the middle of the face, either way

    @property
    def front(self) -> Array:
        """1 on the face, fading to 0 at the ears."""
        # Under the chin the grid closes to a point, which must move as one.
        return np.maximum(ramp(self.around, 100, 60), ramp(self.points[..., 2], -58, -78))


def eye_opening(y: Array, z: Array, height: float = 1.0) -> Array:
    """About how far inside the eyelids a point is; negative outside."""
    along = (np.abs(y) - EYE_Y) / 14.5
    middle = EYE_Z - 0.6 + 1.1 * along
    upper = middle + 5.2 * height * (1 - along**2) * (1 - 0.2 * along.clip(-1, 1))
    lower = middle - 4.0 * height * (1 - along**2) * (1 + 0.2 * along.clip(-1, 1))
    inside: Array = np.minimum(upper - z, z - lower)
    return inside


def _relief(y: Array, z: Array) -> Array:
    """How far the features stand off the bare sections."""
    side = np.abs(y)
    heights, *ridge = np.array(_NOSE, float).T
    rise, width = PchipInterpolator(heights, ridge, axis=1)(z.clip(heights[0], heights[-1]))
    nose = rise * np.exp(-0.5 * (side / width) ** np.interp(z, [0, 20], [2.6, 2.0]))
    wings = 9.5 * np.sqrt(np.maximum(1 - ((side - 10) / 8.5) ** 2 - ((z + 2.5) / 8) ** 2, 0))
    nose = (nose**3 + wings**3) ** (1 / 3)
    sockets = -7.5 * bell(side, 25, 13) * bell(z, EYE_Z + 1, 9.5) * ramp(side, 3, 15)
    sockets -= 3 * bell(side, 47, 7) * bell(z, EYE_Z, 8)
    eyeballs = 6 * bell(side, EYE_Y, 9) * bell(z, EYE_Z, 6.5) - ramp(eye_opening(y, z), -1, 1)
    brows = 2.2 * bell(side, 32, 16) * bell(z, 48, 5.5)
    cheeks = 3 * bell(side, 40, 14) * bell(z, 2, 15) + 2 * bell(side, 33, 8) * bell(z, -13, 10)
    lips = 5.2 * bell(z, MOUTH_Z + 5.5, 4.6) + 5.2 * bell(z, MOUTH_Z - 6, 4.2)
    lips = (lips - 3 * bell(z, MOUTH_Z, 1.5)) * ramp(side, 29, 4)
    lips -= 1.6 * bell(side, 26, 4) * bell(z, MOUTH_Z, 4)
    philtrum = -1.1 * bell(side, 0, 2.6) * bell(z, -20, 5)
    chin = bell(side, 0, 15) * (1.6 * bell(z, -65, 7) - 1.6 * bell(z, -49, 4))
    relief: Array = nose + sockets + eyeballs + brows + cheeks + lips + philtrum + chin
    return relief


@cache
def template() -> Template:
    heights = np.concatenate(
        [
            [-81, -80.5, -79.5, -78],
            np.arange(-76, -46, 2),
            np.linspace(-46, MOUTH_Z - 1.2, 10),
            MOUTH_Z + np.linspace(-SLIT, SLIT, 6),
            np.arange(MOUTH_Z + 1.2, 56, 1.4),
            57 + 89 * np.sin(np.linspace(0, np.pi / 2, 34)),
        ]
    )
    half = np.interp(np.arange(65), [0, 16, 38, 52, 64], [0, 19, 54, 104, 180])
    angles = np.concatenate([-half[:0:-1], half])
    table = np.array(_SECTIONS, float)
    points = loft(PchipInterpolator(table[:, 0], table)(heights), np.radians(angles))
    around = np.broadcast_to(np.abs(angles), points.shape[:2])
    points[..., 0] += _relief(points[..., 1], points[..., 2]) * ramp(around, 90, 60)
    return Template(points.astype(np.float32), around.astype(np.float32))


@cache
def texels() -> Template:
    """The template at each texel of a head's texture."""
    coarse = template()
    down, across = (
        np.linspace(0, size - 1, (size - 1) * TEXELS_PER_CELL + 1, dtype=np.float32)
        for size in coarse.around.shape
    )
    where = np.meshgrid(across, down)
    grids = coarse.points, coarse.around
    return Template(*(cv2.remap(grid, where[0], where[1], cv2.INTER_LINEAR) for grid in grids))


def push(y: float, z: float, spread: tuple[float, float], by: tuple[float, float, float]) -> Array:
    """A displacement of the template: move the skin round (y, z) forward, outward and up.

    It is mirrored on the other half of the face.
    """
    head = template()
    across, up = head.points[..., 1], head.points[..., 2]
    left, right = (bell(across, middle, spread[0]) for middle in (y, -y))
    both = (left + right) / (1 + np.exp(-2 * (y / spread[0]) ** 2))
    moves = np.stack([both * by[0], (left - right) * by[1], both * by[2]], -1)
    field: Array = moves * (bell(up, z, spread[1]) * head.front)[..., None]
    return field.astype(np.float32)
