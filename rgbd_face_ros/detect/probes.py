"""The points of the average face at which the detector compares it with a depth image."""

from functools import cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.reference import SIZE, load_reference


@cache
def face_probes(step: int) -> Array:
    """(n, 6) points and normals, `step` cells apart, and half that around the nose and eyes.

    Probe i + n / 2 is the mirror image of probe i.
    """
    surface = load_reference().surface[:, SIZE // 2 :]
    x, y, z = np.moveaxis(surface[..., :3], 2, 0)
    face = (z < 0.09) & (x > -0.085) & (x + z > -0.125)
    centre = (y < 0.022) & (z > -0.018) & (z < 0.04)
    rows, columns = np.indices(face.shape)

    def every(cells: int) -> Array:
        return np.array((rows % cells == 0) & (columns % cells == (cells - 1) // 2))

    half = surface[np.where(centre, every(step // 2), face & every(step))].astype(np.float64)
    return np.vstack([half, half * (1, -1, 1, 1, -1, 1)])
