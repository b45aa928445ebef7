"""One half of a canonical face, as the descriptor networks see it.

Brightness, colour cast and the distance to the camera are taken out, since they belong to the
room and not to the person. Every function takes one face or a batch.
"""

from functools import cache

import numpy as np

from rgbd_face_ros.canonical.default import SIZE
from rgbd_face_ros.frame import Array, CanonicalFace
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.reference import load_reference

ROWS, COLUMNS = 56, 28
HALF = np.s_[..., 4 : 4 + ROWS, SIZE // 2 : SIZE // 2 + COLUMNS]
WELL_SEEN = 0.35  # of a cell
_PLACE = np.array(
    np.meshgrid(np.linspace(-1, 1, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij"), np.float32
)
_NEAR_ROWS, _NEAR_COLUMNS = (
    (abs(np.subtract.outer(range(cells), range(cells))) <= 3).astype(np.float32)
    for cells in (ROWS, COLUMNS)
)


def cells(face: CanonicalFace) -> Array:
    """(5, SIZE, SIZE): the weight, millimetres above the average head, red, green and blue."""
    x, y, z = np.moveaxis(face.points, 2, 0)
    radius = np.sqrt((x - chart.CENTRE_X) ** 2 + y**2 + (z - chart.CENTRE_Z) ** 2)
    relief = 1000 * (radius - load_reference().radius_on(SIZE))
    return np.array([face.weight, relief, *np.moveaxis(face.texture, 2, 0)], np.float32)


def trust(half: Array) -> Array:
    """(..., 1, ROWS, COLUMNS): 1 for a cell of the head that was seen well."""
    trusted: Array = np.minimum(half[..., :1, :, :] / WELL_SEEN, 1) * _on_head()
    return trusted


def depth_planes(half: Array, weight: Array) -> Array:
    relief = _centred(half[..., 1:2, :, :], weight)
    return _stacked([2 * np.tanh(relief / 12), 2 * np.tanh(_detail(relief, weight) / 3)], weight)


def texture_planes(half: Array, weight: Array) -> Array:
    logs = _centred(np.log(half[..., 2:, :, :] + 4), weight)
    red, green, blue = (logs[..., channel : channel + 1, :, :] for channel in range(3))
    light = (red + green + blue) / 3
    detail = 2 * np.tanh(4 * _detail(light, weight))
    return _stacked([2 * light, detail, 12 * (red - green), 5 * (red + green) - 10 * blue], weight)


def picture_quality(half: Array, weight: Array) -> float:
    """From 0 for a dark, blown-out, blank or missing picture of one face, to 1 for a good one."""
    level = half[2:].mean(axis=0, keepdims=True)
    exposed = np.clip((level - 4) / 10, 0, 1) * np.clip((254 - level) / 10, 0, 1)
    contrast = _mean(np.abs(_centred(np.log(level + 4), weight)), weight).item()
    return min(max(1.5 * _mean(exposed, weight).item() - 0.3, 0), contrast / 0.04, 1)


def colorfulness(half: Array, weight: Array) -> float:
    """0 for a grey picture of one face, and 1 for any ordinary colour picture."""
    return min(_mean(np.abs(half[2:3] - half[4:5]), weight).item(), 1)


@cache
def _on_head() -> Array:
    """Leaves out the crown, the ears, and the neck with its collar."""
    radius = load_reference().radius_on(SIZE)[..., None]
    x, _, z = np.moveaxis(chart.CENTRE + chart.directions(SIZE) * radius, 2, 0)
    ramps = np.clip(np.array([0.125 - z, x + 0.105, x + z + 0.14]) / 0.02, 0, 1)
    return np.array(ramps.prod(axis=0)[HALF], np.float32)


def _mean(planes: Array, weight: Array) -> Array:
    total = weight.sum(axis=(-2, -1), keepdims=True) + 1e-3
    mean: Array = (planes * weight).sum(axis=(-2, -1), keepdims=True) / total
    return mean


def _centred(planes: Array, weight: Array) -> Array:
    return planes - _mean(planes, weight)


def _detail(plane: Array, weight: Array) -> Array:
    """What is left after the mean of the 7 x 7 cells around is taken away."""
    weight = weight + 0.02
    around = _NEAR_ROWS @ (plane * weight) @ _NEAR_COLUMNS / (_NEAR_ROWS @ weight @ _NEAR_COLUMNS)
    detail: Array = plane - around
    return detail


def _stacked(planes: list[Array], weight: Array) -> Array:
    seen = np.minimum(5 * weight, 1)
    place = np.broadcast_to(_PLACE, (*weight.shape[:-3], *_PLACE.shape))
    return np.concatenate([*(plane * seen for plane in planes), weight, place], axis=-3)
