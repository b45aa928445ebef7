"""What hides part of a face: glasses, a hand, a sheet of paper. In the face frame."""

from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate.head import head_of
from rgbd_face_ros.simulate.mesh import Mesh, blob, sheet, surface, tube
from rgbd_face_ros.simulate.person import Person, looks
from rgbd_face_ros.simulate.template import EYE_Y, EYE_Z

GLASSES = ("clear", "sun")
COVERS = ("hand", "paper")
_DARK_LENS = (16, 15, 18, 110)  # it returns no depth over nearly half of its area


@lru_cache(maxsize=32)
def accessory(person: Person, kind: str) -> list[Mesh]:
    if kind in GLASSES:
        return _glasses(person, dark=kind == "sun")
    side = person.random(kind).choice([-1, 1])
    if kind == "hand":
        return _open_hand(looks(person).skin, side)
    if kind == "paper":
        points = sheet((22, 14 * side, 22), (6, 0, -210), (-14, 148 * side, 0))
        return [surface(points, (236, 236, 230), inside=(-100, 0, 0))]
    raise KeyError(kind)


def _glasses(person: Person, dark: bool) -> list[Mesh]:
    head = head_of(person)
    front = head.at(-21, 0, 38)[0] + 7
    half_width, half_height = (28, 21) if dark else (25, 16)
    around = np.linspace(0, 2 * np.pi, 33)
    outline = [np.sign(wave) * np.abs(wave) ** 0.7 for wave in (np.cos(around), np.sin(around))]
    meshes, wires, inner_ends = [], [], []
    for side in (1, -1):
        eye = head.at(-33, EYE_Y * side, EYE_Z)
        out = np.linspace(0, 1, 7)[:, None]
        y = eye[1] + side * (2 + half_width * out * outline[0])
        lens = np.stack([front - 0.003 * y**2, y, eye[2] - 2 + half_height * out * outline[1]], -1)
        ear = head.at(-112, 72 * side, 42) + np.array([0, 4 * side, 0])
        hinge = lens[-1, 1]
        wires += [lens[-1], [hinge, (hinge[0] - 12, ear[1] - 5 * side, hinge[2]), ear]]
        inner_ends.append(lens[-1, 15])
        if dark:
            meshes.append(surface(lens, _DARK_LENS, inside=(-100, 0, 0), gloss=0.12))
    wires.append(inner_ends)
    return meshes + [surface(tube(wire, 1.8), (34, 30, 30), gloss=0.2) for wire in wires]


def _open_hand(skin: Array, side: int) -> list[Mesh]:
    """Over the mouth and one cheek, with the wrist below."""
    shapes = [blob((-4, 52, -66), (15, 44, 44), 0.75), tube([(-8, 66, -92), (10, 130, -330)], 27)]
    for finger, length in enumerate([72, 82, 76, 58]):
        z = -34 - 19 * finger
        shapes.append(tube([(0, 36, z), (13, 30 - length / 2, z + 9), (8, 30 - length, z + 14)], 9))
    shapes.append(tube([(-8, 72, -46), (-16, 60, -14), (-16, 44, 8)], 10))
    return [surface(shape * (1, side, 1), skin, gloss=0.04) for shape in shapes]
