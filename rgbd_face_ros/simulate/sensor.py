"""What a Kinect v1 makes of a perfect view. docs/simulator.md says where each figure is from."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy.special import ndtr

from rgbd_face_ros.frame import Array, Camera, Frame
from rgbd_face_ros.jit import kernel
from rgbd_face_ros.simulate.mesh import smooth_noise
from rgbd_face_ros.simulate.raster import Canvas

# Structured light measures 1 / z, so its errors are constant in 1 / metres.
STEP = 0.0029
SCATTER = 0.0017
BASELINE = 0.075  # from the camera to the projector
NEAREST, FARTHEST = 0.4, 8.0
EDGE_JITTER = 0.8  # pixels
STEEPEST = float(np.tan(np.radians(78)))  # a surface more oblique than this gives no reading
COLOR_NOISE = 1.5  # levels
_EDGE = 0.02  # a change of 1 / z that is a step between two surfaces
_MARGIN = 128  # each frame takes its own window of noise fields that are this much larger


@dataclass(frozen=True)
class Sensor:
    width: int = 640
    height: int = 480
    noise: float = 1.0  # scales the scatter; 0 gives exact depth, with no steps, shadows or holes
    focal: float | None = None  # pixels; by default, a Kinect's vertical field of view

    @property
    def camera(self) -> Camera:
        focal = self.focal or 525 * self.height / 480
        return Camera(focal, focal, (self.width - 1) / 2, (self.height - 1) / 2)

    def capture(self, canvas: Canvas, seed: int, stamp: float | None) -> Frame:
        color = cv2.GaussianBlur(cv2.cvtColor(canvas.color, cv2.COLOR_RGBA2RGB), (3, 3), 0.55)
        near = canvas.nearness
        if not self.noise:
            exact = np.divide(1, near, out=np.zeros_like(near), where=near > 0)
            return Frame(exact, canvas.camera, color, stamp)
        scatter, jitter, luck, grain = _noise_fields(self.height, self.width)
        top, left = np.random.default_rng(seed).integers(_MARGIN, size=2)
        window = np.s_[top : top + self.height, left : left + self.width]
        # The device matches patches of its pattern, which rounds off small shapes.
        rounded = cv2.GaussianBlur(near, (5, 5), 1.2)
        fields = scatter[window], jitter[window], luck[window]
        depth = _measure(near, rounded, canvas.color, *fields, canvas.camera.fx, float(self.noise))
        color = cv2.add(color, grain[window], dtype=cv2.CV_8U)
        return Frame(depth, canvas.camera, color, stamp)


VGA = Sensor()


@lru_cache(maxsize=4)
def _noise_fields(rows: int, columns: int) -> tuple[Array, Array, Array, Array]:
    rng = np.random.default_rng(0)
    shape = rows + _MARGIN, columns + _MARGIN
    # These two grains give the autocorrelation of real readings.
    scatter = 0.3**0.5 * smooth_noise(rng, shape, 0.8) + 0.7**0.5 * smooth_noise(rng, shape, 2.8)
    jitter = np.dstack([smooth_noise(rng, shape, 1.2) for _ in "xy"]) * EDGE_JITTER
    luck = ndtr(smooth_noise(rng, shape, 1.5)) * 255
    grain = rng.standard_normal((*shape, 3), np.float32) * COLOR_NOISE
    return (
        SCATTER * scatter,
        jitter.round().astype(np.int8),
        luck.astype(np.uint8),
        grain.round().astype(np.int8),
    )


@kernel
def _measure(
    near: Array,
    rounded: Array,
    color: Array,
    scatter: Array,
    jitter: Array,
    luck: Array,
    focal: float,
    noise: float,
) -> Array:
    rows, columns = near.shape
    depth = np.zeros((rows, columns), np.float32)
    for row in range(rows):
        lit_from = 1e9  # the projector's leftmost column that has met a surface
        for column in range(columns - 1, -1, -1):
            r = min(max(row + jitter[row, column, 1], 1), rows - 2)
            c = min(max(column + jitter[row, column, 0], 1), columns - 2)
            if abs(near[r, c] - near[row, column]) < _EDGE:
                r, c = row, column
            value = near[r, c]
            projected = column - focal * BASELINE * value
            shadowed = projected > lit_from + 1
            lit_from = min(lit_from, projected)
            if shadowed or luck[row, column] < color[r, c, 3]:
                continue
            if not 1 / FARTHEST < value < 1 / NEAREST:
                continue
            # The gentler side counts, or every edge would take the surface behind it along.
            across = min(
                abs(near[r, max(c - 1, 0)] - value), abs(near[r, min(c + 1, columns - 1)] - value)
            )
            down = min(
                abs(near[max(r - 1, 0), c] - value), abs(near[min(r + 1, rows - 1), c] - value)
            )
            if (across * across + down * down) * focal * focal > (STEEPEST * value) ** 2:
                continue
            if abs(rounded[r, c] - value) < _EDGE / 5:
                value = rounded[r, c]
            value = np.rint((value + noise * scatter[row, column]) / STEP) * STEP
            depth[row, column] = np.rint(1000 / value) / 1000
    return depth
