"""Things that are not faces, but might be taken for one."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array, Camera
from rgbd_face_ros.geometry.rigid import head_pose
from rgbd_face_ros.simulate.light import LIGHTINGS
from rgbd_face_ros.simulate.mesh import MILLIMETRE, Placed, blob, sheet, surface, tube
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.raster import Canvas
from rgbd_face_ros.simulate.subject import Position, Subject

_SKIN = (205, 160, 135)
_WIDTH, _HEIGHT = 210, 297  # of a picture, in millimetres: A4


@dataclass(frozen=True)
class Picture:
    """A life-size portrait on paper or on a screen, with its nose at `position`."""

    person: Person
    position: Position = (0.0, 0.0, 0.9)
    radius: float = math.inf  # of the upright cylinder that it is bent round
    screen: bool = False
    yaw: float = 0.0

    def meshes(self) -> list[Placed]:
        points = sheet((0, -_WIDTH / 2, _HEIGHT / 2), (0, 0, -_HEIGHT), (0, _WIDTH, 0))
        if math.isfinite(self.radius):
            radius = self.radius / MILLIMETRE
            angle = points[..., 1] / radius
            points[..., 0], points[..., 1] = radius * (np.cos(angle) - 1), radius * np.sin(angle)
        mesh = surface(points, _portrait(self.person), inside=(-1000, 0, 0))
        return [(replace(mesh, glows=self.screen), head_pose(self.position, self.yaw))]


@dataclass(frozen=True)
class Ball:
    position: Position = (0.0, 0.0, 0.9)  # of its nearest point
    radius: float = 0.1

    def meshes(self) -> list[Placed]:
        radius = self.radius / MILLIMETRE
        ball = surface(blob((-radius, 0, 0), (radius,) * 3), _SKIN, gloss=0.1)
        return [(ball, head_pose(self.position))]


@dataclass(frozen=True)
class Fist:
    """Held up on its forearm, with the fingers towards the camera at yaw 0."""

    position: Position = (0.0, 0.0, 0.9)
    yaw: float = 0.0

    def meshes(self) -> list[Placed]:
        shapes = [
            blob((-45, 0, -8), (22, 43, 50), 0.7),
            tube([(-48, 0, -50), (-70, 0, -340)], 30),
            tube([(-38, 38, -34), (-8, 36, -16), (2, 6, -12)], 11),
        ]
        for y, top in (-31, 28), (-11, 35), (10, 39), (31, 36):
            shapes.append(tube([(-44, y, top), (-12, y, top), (-6, y, 10), (-20, y, -8)], 10.5))
        pose = head_pose(self.position, self.yaw)
        return [(surface(shape, _SKIN, gloss=0.04), pose) for shape in shapes]


@lru_cache(maxsize=8)
def _portrait(person: Person) -> Array:
    """One pixel a millimetre at the depth of the eyes."""
    canvas = Canvas.blank(Camera(1030, 1030, _WIDTH / 2, _HEIGHT / 2), _HEIGHT, _WIDTH)
    canvas.color[:] = 215
    for mesh, pose in Subject(person, nose=(0, 0, 1)).meshes():
        canvas.draw(mesh, pose, LIGHTINGS["room"])
    return canvas.color[..., :3]
