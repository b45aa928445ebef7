"""Where hair grows on the template head, and the long hair that hangs from it."""

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate.mesh import Mesh, bell, ramp, smooth_noise, surface
from rgbd_face_ros.simulate.person import Person, looks
from rgbd_face_ros.simulate.template import MOUTH_Z, Template, template

DEPTH_LOSS = 14  # of 255: hair swallows some of the projector's pattern


def above_hairline(person: Person, head: Template) -> Array:
    """Millimetres above the edge of the hair; negative on bare skin."""
    look, rng = looks(person), person.random("hairline")
    temple = rng.uniform(-2, 9) if look.male else rng.uniform(-12, -4)
    angles = [0, 18, 36, 50, 62, 70, 76, 83, 87, 102, 114, 132, 180]
    heights = [100, 100, 96 + temple, 82 + temple, 62, 46, 22, 20, 48, 50, 18, -18, -32]
    edge = np.interp(head.around[0], angles, heights)
    sweep = rng.normal(0, 0.08) * head.points[..., 1]
    edge = edge + (look.hairline + sweep) * ramp(head.around, 66, 35)
    above: Array = (head.points[..., 2] - edge).astype(np.float32)
    return above


def beard_cover(person: Person, head: Template) -> Array:
    look = looks(person)
    side, z = np.abs(head.points[..., 1]), head.points[..., 2]
    upper_edge = np.interp(side, [0, 12, 24, 36, 55, 68], [-47, -48, -34, -24, -12, 18])
    jaw = ramp(z - upper_edge, 7, -7) * ramp(head.around, 92, 80)
    if look.goatee:
        jaw *= ramp(side, 33, 24)
    moustache = ramp(np.abs(z - MOUTH_Z - 12.5 + 0.012 * side**2), 6.5, 3) * ramp(side, 32, 25)
    tuft = bell(side, 0, 5) * bell(z, -47, 4)
    cover: Array = look.beard * np.maximum(jaw, (moustache + tuft) * head.front).clip(0, 1)
    return cover


def thickness(person: Person) -> Array:
    """How far hair and beard stand off the skin, at each point of the template."""
    head, look = template(), looks(person)
    z = head.points[..., 2]
    locks = smooth_noise(person.random("locks"), z.shape, 1.5, 4) * ramp(z, 146, 125)
    scalp = ramp(above_hairline(person, head), -2, 20) * (0.5 + 0.5 * ramp(z, 20, 100))
    standing: Array = scalp * look.hair_thickness * (1 + 0.1 * locks)
    standing += 4 * beard_cover(person, head) ** 3
    return standing


def strands(person: Person, shape: tuple[int, ...]) -> Array:
    """A picture of hair that runs down the rows, with its depth loss."""
    rng = person.random("strands")
    streaks = 0.13 * smooth_noise(rng, shape, 0.6, 9) + 0.08 * smooth_noise(rng, shape, 3, 16)
    color = looks(person).hair * (1 + streaks[..., None])
    return np.dstack([color, np.full(shape, DEPTH_LOSS, np.float32)])


def hanging_hair(person: Person, haired: Array) -> Mesh:
    """A curtain from the temples round the back of `haired`, a head with its hair's thickness."""
    head = template()
    columns = np.flatnonzero(head.around[0] > 60)
    columns = np.roll(columns, len(columns) // 2)
    heights = head.points[:, 0, 2]
    crown = haired[(heights > 70) & (heights < 125)][::-1, columns]
    axis = crown[-1].mean(0)
    fall = np.linspace(0, 1, 21)[1:, None, None]
    spread = 1 + 0.09 * np.sin(np.pi * fall**0.7) - 0.1 * fall**4
    lengths = 70 + looks(person).hair_length * (
        0.85 + 0.15 * np.sin(np.linspace(0, np.pi, len(columns)))
    )
    drop = axis + (crown[-1] - axis) * spread - fall * lengths[:, None] * (0, 0, 1)
    points = np.concatenate([crown, drop])
    waves = smooth_noise(person.random("waves"), points.shape, 0.7, 5)
    lift = np.minimum(np.arange(len(points)) / 8, 1)[:, None] * (0.02 + 0.012 * waves)
    points = points + (points - axis) * (1, 1, 0) * lift[..., None]
    return surface(points, strands(person, (90, 300)), gloss=0.05)
