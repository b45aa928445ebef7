"""How one person's head differs from the average. docs/simulator.md has the sources."""

from functools import cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate.mesh import bell, ramp
from rgbd_face_ros.simulate.person import Person, looks
from rgbd_face_ros.simulate.template import push, template

_SEX_SIZE = 0.025  # men are this much larger than the mean, and women smaller
_OVERALL_SIZE = 0.02
_PROPORTIONS = (0.028, 0.028, 0.028)  # length, breadth and height, each on its own
_ASYMMETRY = 0.8  # millimetres

# Arguments of `push` for one standard deviation, and the men's mean in those deviations.
_TRAITS = {
    "nose protrusion": ((0, 2, (11, 15), (2.6, 0, 0)), 0.3),
    "nose breadth": ((16, -2, (9, 11), (0, 1.8, 0)), 0.4),
    "nose length": ((0, -4, (18, 16), (0, 0, -2.2)), 0.0),
    "nose tilt": ((0, 0, (8, 8), (0, 0, 1.3)), -0.3),
    "nose hump": ((0, 20, (7, 9), (1.4, 0, 0)), 0.3),
    "nose root": ((0, 36, (10, 12), (2.0, 0, 0)), 0.2),
    "bridge breadth": ((8, 18, (6, 14), (0, 1.0, 0)), 0.0),
    "eye spacing": ((32, 36, (19, 18), (0, 1.5, 0)), 0.0),
    "eye depth": ((30, 33, (14, 9), (-1.8, 0, 0)), 0.4),
    "eye height": ((32, 36, (18, 14), (0, 0, 1.2)), 0.0),
    "eye slant": ((46, 33, (10, 10), (0, 0, 1.2)), -0.3),
    "brow ridge": ((20, 51, (22, 8), (1.4, 0, -0.4)), 0.8),
    "forehead slope": ((0, 105, (55, 32), (3.5, 0, 0)), -0.4),
    "forehead breadth": ((56, 70, (22, 28), (1, 2.0, 0)), 0.0),
    "cheekbones": ((54, 12, (17, 17), (2.2, 1.6, 0)), -0.2),
    "cheek fullness": ((46, -22, (17, 20), (2.4, 2.2, 0)), 0.0),
    "midface": ((22, 4, (14, 16), (1.5, 0, 0)), 0.0),
    "mouth protrusion": ((0, -30, (24, 16), (2.4, 0, 0)), 0.0),
    "mouth width": ((25, -32, (12, 11), (0, 1.8, 0)), 0.0),
    "mouth height": ((0, -33, (28, 13), (0, 0, 1.6)), -0.2),
    "upper lip": ((0, -25, (16, 4), (0.9, 0, 1.0)), -0.3),
    "lower lip": ((0, -40, (16, 4.5), (1.0, 0, -1.1)), -0.3),
    "jaw breadth": ((56, -45, (22, 24), (0, 3.0, -1)), 0.5),
    "chin protrusion": ((0, -68, (28, 19), (3.2, 0, 0)), 0.2),
    "chin breadth": ((22, -70, (15, 14), (1, 2.0, -0.6)), 0.5),
    "lower face height": ((0, -85, (60, 32), (0, 0, -3.2)), 0.3),
}


@cache
def _fields() -> Array:
    return np.array([push(*arguments) for arguments, _ in _TRAITS.values()])


def proportions(person: Person) -> Array:
    """The head's length, breadth and height, as multiples of the average."""
    rng = person.random("size")
    size = rng.normal(1 + (_SEX_SIZE if looks(person).male else -_SEX_SIZE), _OVERALL_SIZE)
    return (size + rng.normal(0, _PROPORTIONS)).astype(np.float32)


def bare_head(person: Person) -> Array:
    """The template's points, moved to where this person has them."""
    rng = person.random("shape")
    sex = 1 if looks(person).male else -1
    amounts = rng.normal([sex * mean for _, mean in _TRAITS.values()]).clip(-2.5, 2.5)
    head = template()
    points = head.points + np.tensordot(amounts.astype(np.float32), _fields(), 1)
    _, y, z = np.moveaxis(head.points, -1, 0)
    for level in (-65, -30, 0, 40):
        sideways, twist = rng.normal(0, _ASYMMETRY, 2)
        band = bell(z, level, 20) * head.front
        points[..., 1] += sideways * band
        points[..., 0] += twist * band * (2 * ramp(y, -50, 50) - 1)
    scaled: Array = points * proportions(person)
    return scaled
