"""One person's head: the face with its hair, and the ears."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate import hair
from rgbd_face_ros.simulate.expression import displacement
from rgbd_face_ros.simulate.mesh import Mesh, bell, grid_normals, surface
from rgbd_face_ros.simulate.paint import head_texture
from rgbd_face_ros.simulate.person import Person, looks
from rgbd_face_ros.simulate.shape import bare_head
from rgbd_face_ros.simulate.template import template


@dataclass(frozen=True, eq=False)
class Head:
    """In the face frame, so the nose tip is the origin."""

    face: Mesh
    parts: list[Mesh]

    def at(self, x: float, y: float, z: float) -> Array:
        """Where this head has the point of the template that is nearest to (x, y, z)."""
        return _landmark(self.face.points, x, y, z)

    def meshes(self, expression: str, strength: float) -> list[Mesh]:
        moved = self.face.points + np.float32(strength) * displacement(expression)
        return [replace(self.face, points=moved), *self.parts]


@lru_cache(maxsize=32)
def head_of(person: Person) -> Head:
    bare = bare_head(person)
    bare -= _landmark(bare, 0, 0, 0)
    face = surface(bare, head_texture(person), gloss=0.07)
    normals = face.outward * grid_normals(bare)
    normals[0], normals[-1] = (0, 0, -1), (0, 0, 1)  # each of these rows is a single point
    haired = (bare + normals * hair.thickness(person)[..., None]).astype(np.float32)
    haired[:, -1] = haired[:, 0]  # close the seam at the back
    if looks(person).hair_length:
        parts = [hair.hanging_hair(person, haired)]
    else:
        parts = [_ear(person, _landmark(bare, -112, 70 * side, 16), side) for side in (1, -1)]
    return Head(replace(face, points=haired, solid=True, shadows=True), parts)


def _landmark(points: Array, x: float, y: float, z: float) -> Array:
    point: Array = points.reshape(-1, 3)[_nearest_vertex(x, y, z)].copy()
    return point


@lru_cache
def _nearest_vertex(x: float, y: float, z: float) -> int:
    return int(np.linalg.norm(template().points - (x, y, z), axis=-1).argmin())


def _ear(person: Person, canal: Array, side: int) -> Mesh:
    """A dish with a rolled rim, hinged on the head along its front edge."""
    rng = person.random("ears")
    length, flare = rng.normal(62, 4), rng.normal(0.5, 0.1)
    out, around = np.meshgrid(np.linspace(0, 1.25, 21), np.linspace(0, 2 * np.pi, 29))
    radius = np.minimum(out, 1) - 1.2 * np.maximum(out - 1.05, 0)
    up = length / 2 * radius * np.sin(around)
    back = 12 + length * 0.26 * radius * np.cos(around) * (1 + 0.25 * np.sin(around))
    hollow = bell(np.hypot(back - 8, (up + 4) * 0.7), 0, 6)
    groove = bell(out, 0.74, 0.08) * (up > -length / 4)
    rise = 3 + flare * back + 0.08 * up - 4 * hollow - 2 * groove - 70 * np.maximum(out - 1, 0)
    points = canal + np.stack([-back - 0.2 * up, side * rise, up + 2], -1)
    color = looks(person).skin * (0.98, 0.92, 0.91) * (1 - 0.45 * hollow - 0.22 * groove)[..., None]
    return surface(points, color, inside=canal * (1, 0, 1))
