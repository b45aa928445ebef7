"""A person's skin, eyes, brows, lips and hair, painted over the template head."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate import hair
from rgbd_face_ros.simulate.mesh import bell, ramp, rgba, smooth_noise
from rgbd_face_ros.simulate.person import Person, looks
from rgbd_face_ros.simulate.template import (
    EYE_Y,
    EYE_Z,
    MOUTH_HALF_WIDTH,
    MOUTH_Z,
    SLIT,
    eye_opening,
    texels,
)


def head_texture(person: Person) -> Array:
    head, look, rng = texels(), looks(person), person.random("paint")
    shape = head.around.shape
    grain = smooth_noise(rng, shape, 0.7)
    mottle = 0.012 * grain + 0.012 * smooth_noise(rng, shape, 6)
    creases, flush, rings = _skin_marks()
    tone = (1 + mottle) * (1 - creases * rng.uniform(0.8, 1.2) - rings * rng.uniform(0.02, 0.14))
    image = look.skin * tone[..., None]
    _blend(image, image * np.array([1.0, 0.84, 0.85], np.float32), flush * rng.uniform(0.2, 0.8))
    _blend(image, 0.9 * look.hair, hair.beard_cover(person, head) * (0.9 + 0.14 * grain))
    for paint, (low, high) in (_eyes, (20, 66)), (_mouth, (-48, -18)):
        rows = np.searchsorted(head.points[:, 0, 2], (low, high))
        columns = np.flatnonzero(head.around[0] < 65)
        patch = np.s_[rows[0] : rows[1], columns[0] : columns[-1] + 1]
        paint(person, image[patch], head.points[patch][..., 1], head.points[patch][..., 2])
    image = np.dstack([image, np.zeros(shape, np.float32)])
    edge = hair.above_hairline(person, head) + 1.3 * smooth_noise(rng, shape, 0.8, 3)
    _blend(image, hair.strands(person, shape), ramp(edge, -3.5, 3.5))
    return rgba(cv2.GaussianBlur(image, (3, 3), 0.7))


def _blend(image: Array, color: ArrayLike, amount: Array) -> None:
    image += (np.asarray(color, np.float32) - image) * amount.clip(0, 1)[..., None]


@cache
def _skin_marks() -> tuple[Array, Array, Array]:
    """Where little light reaches, where skin is redder, and the rings round the eyes."""
    head = texels()
    side, z = np.abs(head.points[..., 1]), head.points[..., 2]
    nostrils = 0.7 * bell(side, 8.5, 3.2) * bell(z, -8.3, 1.5)
    wings = 0.16 * bell(np.hypot((side - 10) / 8.5, (z + 2.5) / 8), 1.05, 0.14) * ramp(side, 9, 16)
    folds = 0.06 * bell(side, 20 - 0.45 * (z + 3), 2.4) * bell(z, -17, 11)
    under = 0.12 * bell(side, 0, 12) * bell(z, -46, 2.5) + 0.1 * bell(side, 0, 12) * bell(z, -11, 3)
    corners = 0.12 * bell(side, 17, 6) * bell(z, EYE_Z + 3, 7)
    flush = bell(side, 42, 14) * bell(z, 2, 14) + 0.7 * bell(side, 0, 11) * bell(z, 2, 11)
    rings = bell(side, EYE_Y - 2, 13) * bell(z, EYE_Z, 9)
    creases = nostrils + wings + folds + under + corners
    return creases * head.front, flush * head.front, rings * head.front


def _eyes(person: Person, image: Array, y: Array, z: Array) -> None:
    look, rng = looks(person), person.random("eyes")
    side = np.abs(y)
    inside = eye_opening(y, z, rng.normal(1, 0.1))
    upper = ramp(z, EYE_Z - 2, EYE_Z + 1)
    over_eye = ramp(np.abs(side - EYE_Y), 17, 12)
    _blend(
        image, image * 0.7, bell(inside, -rng.uniform(2.5, 4), 0.7) * over_eye * (0.2 + 0.6 * upper)
    )
    from_pupil = np.hypot(side - EYE_Y, z - EYE_Z - 0.6)
    eye = np.full_like(image, (205, 196, 190)) * (0.8 + 0.2 * look.skin[0] / 226)
    _blend(eye, (170, 110, 104), ramp(side, 21, 17))
    _blend(eye, look.iris * 0.5, ramp(from_pupil, 6.4, 5.6))
    _blend(eye, look.iris, ramp(from_pupil, 5.4, 4.2))
    _blend(eye, (10, 9, 10), ramp(from_pupil, 2.6, 1.8))
    eye *= (1 - 0.4 * upper * ramp(inside, 3, 0))[..., None]
    glint = np.hypot(y - np.sign(y) * EYE_Y + 1.6, z - EYE_Z - 2)
    _blend(eye, (235, 235, 235), 0.8 * ramp(glint, 1.2, 0.4))
    _blend(image, eye, ramp(inside, -0.3, 0.5))
    lashes = bell(inside, -0.2, 0.6 if look.male else 0.85) * (0.3 + 0.7 * upper)
    _blend(image, (26, 20, 19), lashes * over_eye)

    along = (side - rng.normal(11, 1.5)) / rng.normal(44, 2)
    arch = rng.normal(3 if look.male else 4.5, 1) * np.sin(np.pi * along.clip(0, 1.1) ** 1.4)
    middle = rng.normal(46 if look.male else 47.5, 1.3) + arch + rng.normal(-1, 1.5) * along
    half = rng.normal(4 if look.male else 2.9, 0.5) * (1 - 0.6 * along.clip(0, 1) ** 2)
    brow = (
        ramp(np.abs(z - middle) - half, 1.3, -1.3)
        * ramp(along, -0.08, 0.14)
        * ramp(along, 1.06, 0.85)
    )
    density = rng.uniform(0.7, 0.95) + 0.12 * smooth_noise(rng, y.shape, 1.2, 0.6)
    _blend(image, look.hair * 0.7, brow * density)


def _mouth(person: Person, image: Array, y: Array, z: Array) -> None:
    look, rng = looks(person), person.random("mouth")
    up, across = z - MOUTH_Z, np.abs(y) / MOUTH_HALF_WIDTH
    upper = 7.6 * (1 - across**1.8) - 1.3 * bell(y, 0, 2.6)
    lower = 9.6 * (1 - across**2.4)
    redness = rng.uniform(0.7, 1.1) if look.male else rng.uniform(0.9, 1.5)
    lip = look.skin * (1 - redness * np.array([0.09, 0.29, 0.2]))
    _blend(image, lip, ramp(np.minimum(upper - up, lower + up), -0.9, 0.9))
    between_corners = ramp(across, 1.1, 0.95)
    _blend(image, lip * 0.35, 0.85 * bell(up, 0, 0.7) * between_corners)
    inside = (np.abs(up) < 0.95 * SLIT) * ramp(across, 1.0, 0.9)
    _blend(image, (52, 22, 24), inside)
    _blend(image, (226, 218, 204), inside * (up > -0.1 * SLIT) * ramp(across, 0.9, 0.6))
