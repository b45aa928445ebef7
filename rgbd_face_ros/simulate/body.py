"""The neck and the trunk, which follow a head part of the way when it turns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.interpolate import PchipInterpolator

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.rigid import compose, head_pose, invert, transform
from rgbd_face_ros.simulate.head import head_of
from rgbd_face_ros.simulate.mesh import (
    MILLIMETRE,
    Mesh,
    Placed,
    loft,
    ramp,
    smooth_noise,
    surface,
    tube,
)
from rgbd_face_ros.simulate.person import Person, looks

# Sections for `loft`, from the point that the head turns about.
_NECK = [
    (-125, 66, -8, -80, 85, 2),
    (-75, 50, -8, -68, 62, 2),
    (-40, 53, -2, -60, 54, 2),
    (-10, 62, 4, -58, 53, 2),
    (40, 62, 4, -64, 57, 2),
]
_TRUNK = [
    (-900, 85, -20, -125, 170, 2.8),
    (-480, 95, -20, -125, 155, 2.8),
    (-250, 105, -22, -135, 175, 2.6),
    (-170, 92, -22, -128, 205, 2.2),
    (-126, 76, -22, -112, 186, 2.0),
    (-96, 60, -22, -96, 130, 2),
    (-70, 36, -20, -80, 76, 2),
    (-54, 0, -18, -62, 45, 2),
]
_LEFT_ARM = [(-24, 172, -172), (-26, 194, -250), (-30, 212, -450), (0, 218, -720)]


def body(person: Person, head: Array, yaw: float, pitch: float, roll: float) -> list[Placed]:
    """The neck and trunk under a head that has the pose `head` and these angles."""
    neck, clothed, pivot = _parts(person)
    rotation = head_pose(head[:3, 3], yaw - 0.8 * np.sin(yaw), 0.4 * pitch, 0.3 * roll)[:3, :3]
    position = transform(head, pivot * MILLIMETRE)
    pose = compose(rotation, position)
    twisted = neck.points @ (invert(pose) @ head)[:3, :3].T
    follows = ramp(neck.points[..., 2:], -80, 10)
    bent = (neck.points + follows * (twisted - neck.points)).astype(np.float32)
    return [(mesh, pose) for mesh in (replace(neck, points=bent), *clothed)]


@lru_cache(maxsize=32)
def _parts(person: Person) -> tuple[Mesh, list[Mesh], Array]:
    look, rng = looks(person), person.random("body")
    build = rng.normal(1.05 if look.male else 0.91, 0.04)
    neck, trunk = (_smooth(table) * (build, build, 1) for table in (_NECK, _TRUNK))
    under_jaw = 0.97 - 0.25 * ramp(neck[..., 2:], -70, -15) * ramp(neck[..., :1], -30, 30)
    trunk[..., 0] += 2 * smooth_noise(rng, trunk.shape, 1, 2.5) * ramp(trunk[..., 2], -90, -200)
    cloth = look.shirt * (1 + 0.012 * smooth_noise(rng, (160, 240), 0.8))[..., None]
    pivot = head_of(person).at(-112, 70, 16) * (1, 0, 1) - (14, 0, 62)
    arms = [tube(np.multiply(_LEFT_ARM, (1, side * build, 1)), 48 * build) for side in (1, -1)]
    clothed = [replace(surface(shape, cloth), solid=True) for shape in (trunk, *arms)]
    return surface(neck, look.skin * under_jaw, gloss=0.03), clothed, pivot


def _smooth(table: Sequence[Sequence[float]]) -> Array:
    steps = np.arange(len(table))
    sections = PchipInterpolator(steps, table)(np.linspace(0, steps[-1], 5 * steps[-1] + 1))
    return loft(sections, np.linspace(-np.pi, np.pi, 49))
