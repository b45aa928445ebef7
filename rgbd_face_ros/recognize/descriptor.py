"""The default features: discriminant descriptors of each patch of depth and of colour.

The discriminant colour space mixes three channels of one cell so that people differ most. Two
small convolutional networks do the same with each cell's neighbourhood. They are fitted once, by
tools/fitting, so they need no gallery and work for one person.
"""

from functools import cache
from pathlib import Path

import numpy as np

from rgbd_face_ros.frame import Array, CanonicalFace
from rgbd_face_ros.recognize import cells
from rgbd_face_ros.recognize.lasso import unit

PACKAGED = Path(__file__).with_name("descriptors.npz")
LAYERS = (4, 2), (4, 2), (3, 1), (3, 1)  # the kernel's size and the stride; the padding is 1
PATCH = 4  # cells
PER_PATCH = 10
_LENGTH = cells.ROWS // PATCH * (cells.COLUMNS // PATCH) * PER_PATCH
# The parts of a row of features. The two descriptors have unit length.
DEPTH, TEXTURE = slice(0, _LENGTH), slice(_LENGTH, 2 * _LENGTH)
PICTURE = slice(2 * _LENGTH, 2 * _LENGTH + 2)  # its quality, and how coloured it is
SHARE_SEEN = PICTURE.stop


def describe(face: CanonicalFace) -> Array:
    return describe_half(np.ascontiguousarray(cells.cells(face)[cells.HALF]))


def describe_half(half: Array) -> Array:
    weight = cells.trust(half)
    seen, quality = patches_seen(weight), cells.picture_quality(half, weight)
    features = np.zeros(SHARE_SEEN + 1, np.float16)
    features[DEPTH] = _descriptor("depth", cells.depth_planes(half, weight), seen)
    if quality > 0:
        features[TEXTURE] = _descriptor("texture", cells.texture_planes(half, weight), seen)
        features[PICTURE] = quality, cells.colorfulness(half, weight)
    features[SHARE_SEEN] = weight.mean()
    return features


def patches_seen(weight: Array) -> Array:
    shape = *weight.shape[:-2], cells.ROWS // PATCH, PATCH, cells.COLUMNS // PATCH, PATCH
    share: Array = np.minimum(5 * weight, 1).reshape(shape).mean(axis=(-3, -1))
    return share


def _descriptor(modality: str, planes: Array, seen: Array) -> Array:
    """Each patch gives a direction, and the length that it deserves."""
    values = planes.reshape(len(planes), -1).T
    for layer, taps in enumerate(_taps()):
        padded = np.zeros((len(values) + 1, values.shape[1]), np.float32)
        padded[:-1] = np.maximum(values, 0) if layer else values
        values = padded.take(taps, axis=0).reshape(len(taps), -1) @ weights()[f"{modality}{layer}"]
        values += weights()[f"{modality}{layer}_bias"]
    lengths = (1 + np.tanh(values[:, :1] / 2)) * seen.reshape(-1, 1)
    return unit((unit(values[:, 1:]) * lengths).ravel())


@cache
def _taps() -> list[Array]:
    """For each layer and output cell, the input cells under the kernel; -1 is the padding."""
    taps, shape = [], (cells.ROWS, cells.COLUMNS)
    for size, stride in LAYERS:
        grid = np.pad(np.arange(shape[0] * shape[1]).reshape(shape), 1, constant_values=-1)
        windows = np.lib.stride_tricks.sliding_window_view(grid, (size, size))[::stride, ::stride]
        shape = windows.shape[0], windows.shape[1]
        taps.append(windows.reshape(-1, size * size))
    return taps


@cache
def weights() -> dict[str, Array]:
    with np.load(PACKAGED) as file:
        return dict(file)
