"""A cluttered room, in the camera frame. The middle is left free for people."""

from collections.abc import Iterator

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate.mesh import Mesh, blob, sheet, smooth_noise, surface, tube

_FLOOR = 1500  # millimetres below the camera
_BOX = 0.08  # a roundness


def furnish(seed: int) -> Iterator[Mesh]:
    rng = np.random.default_rng([seed, *b"room"])
    far = rng.uniform(3100, 3800)
    paint = rng.uniform(175, 205) + rng.uniform(-10, 10, 3)
    wall = paint * (1 + 0.008 * smooth_noise(rng, (200, 200), 4))[..., None]
    yield surface(sheet((-4000, -2600, far), (0, 4200, 0), (8000, 0, 0)), wall, (0, 0, 9000))
    floor = sheet((-4000, _FLOOR, 500), (0, 0, far), (8000, 0, 0))
    yield surface(floor, (128, 104, 82), (0, 9000, 0))
    for x in rng.uniform(-300, 300, 3) + np.array([-1200, 0, 1200]):
        centre, size = (x, rng.uniform(-900, -300), far), (*rng.uniform(150, 320, 2), 25)
        yield surface(blob(centre, size, _BOX), _muted(rng))
    side = rng.choice([-1, 1])
    yield from _shelves(rng, side * rng.uniform(1050, 1200), rng.uniform(2200, 2700))
    yield from _table(rng, -side * rng.uniform(950, 1050), rng.uniform(1750, 1950))


def _muted(rng: np.random.Generator) -> Array:
    color: Array = rng.uniform(70, 170) + rng.uniform(-40, 45, 3)
    return color


def _shelves(rng: np.random.Generator, x: float, z: float) -> Iterator[Mesh]:
    wood = np.array([150, 114, 80]) * rng.uniform(0.7, 1.2)
    for edge in (-420, 420):
        yield surface(blob((x + edge, 350, z), (12, 1150, 150), _BOX), wood)
    for level in range(-780, _FLOOR, 380):
        yield surface(blob((x, level, z), (420, 12, 150), _BOX), wood)
        for place in rng.choice(np.arange(-360, 380, 72), 7, replace=False):
            height = rng.uniform(80, 150)
            book = blob((x + place, level - height, z), (rng.uniform(18, 35), height, 100), _BOX)
            yield surface(book, _muted(rng))


def _table(rng: np.random.Generator, x: float, z: float) -> Iterator[Mesh]:
    top = rng.uniform(480, 620)
    yield surface(blob((x, top + 15, z), (420, 15, 380), _BOX), (176, 156, 130))
    for across, away in (-380, -340), (-380, 340), (380, -340), (380, 340):
        leg = [(x + across, top + 40, z + away), (x + across, _FLOOR, z + away)]
        yield surface(tube(leg, 20), (70, 70, 74))
    for _ in range(6):  # boxes and pots, some of them the size of a head
        across, away = rng.uniform(-320, 320, 2)
        size = rng.uniform(45, 120, 3)
        thing = blob((x + across, top - size[1], z + away), size, rng.choice([_BOX, 0.5, 1]))
        yield surface(thing, _muted(rng), gloss=0.08)
    bulb = np.array([x + rng.uniform(-100, 200), top - rng.uniform(550, 750), z + 150])
    yield surface(tube([bulb, np.array([bulb[0], top, bulb[2]])], 10), (60, 60, 62))
    yield surface(blob(bulb, (110, 100, 110), 0.85), (226, 216, 190))
