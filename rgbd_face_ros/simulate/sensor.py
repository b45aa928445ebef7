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
        focal = canvas.camera.fx
        seen = _fray_and_shadow(
            near, _readable(near, rounded, focal), jitter[window], focal * BASELINE
        )
        seen[luck[window] < cv2.extractChannel(canvas.color, 3)] = 0
        errors = np.float32(self.noise) * scatter[window]
        depth = _to_depth(seen.ravel(), errors.ravel()).reshape(seen.shape)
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
def _readable(near: Array, rounded: Array, focal: float) -> Array:
    """Nearness with small shapes rounded off; 0 where too steep or out of range."""
    rows, columns = near.shape
    readable = np.zeros_like(near)
    steepest, edge = np.float32(STEEPEST / focal), np.float32(_EDGE / 5)
    lowest, highest = np.float32(1 / FARTHEST), np.float32(1 / NEAREST)
    for row in range(rows):
        above, here, below = near[max(row - 1, 0)], near[row], near[min(row + 1, rows - 1)]
        smooth, out = rounded[row], readable[row]
        for left in range(columns - 2):
            column = left + 1
            value = here[column]
            # The gentler side counts, or every edge would take the surface behind it along.
            across = min(abs(here[left] - value), abs(here[left + 2] - value))
            down = min(abs(above[column] - value), abs(below[column] - value))
            gentle = across * across + down * down <= steepest * value * steepest * value
            kept = smooth[column] if abs(smooth[column] - value) < edge else value
            out[column] = kept * np.float32(gentle & (lowest < value) & (value < highest))
        out[0], out[-1] = out[1], out[-2]
    return readable


@kernel
def _fray_and_shadow(near: Array, readable: Array, jitter: Array, disparity: float) -> Array:
    """Move the edges between surfaces, and drop what the projector does not reach."""
    rows, columns = near.shape
    seen = readable.copy()
    for row in range(rows):
        lit_from = 1e9  # the projector's leftmost column that has met a surface
        for column in range(columns - 1, -1, -1):
            value = near[row, column]
            r, c = row + jitter[row, column, 1], column + jitter[row, column, 0]
            if 0 <= r < rows and 0 <= c < columns and abs(near[r, c] - value) >= _EDGE:
                value, seen[row, column] = near[r, c], readable[r, c]
            projected = column - disparity * value
            if projected > lit_from + 1:
                seen[row, column] = 0
            elif projected < lit_from:
                lit_from = projected
    return seen


@kernel
def _to_depth(seen: Array, scatter: Array) -> Array:
    """In the device's steps, and then in whole millimetres."""
    step, thousand = np.float32(STEP), np.float32(1000)
    depth = np.empty_like(seen)
    for index in range(len(seen)):
        steps = max(np.rint((seen[index] + scatter[index]) / step), np.float32(1))
        depth[index] = np.rint(thousand / (steps * step)) / thousand * np.float32(seen[index] > 0)
    return depth
