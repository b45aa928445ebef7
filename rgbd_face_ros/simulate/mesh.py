"""Surfaces as grids of points with a picture stretched over them, and the basic shapes.

Shapes are modelled in millimetres, as anthropometry is published.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from rgbd_face_ros.frame import Array

MILLIMETRE = 0.001


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Array  # (rows, columns, 3) float32 millimetres
    texture: Array  # (height, width, 4) uint8: RGB, and how often depth is lost there, of 255
    outward: float  # 1 or -1: turns the grid's own normals outward
    gloss: float = 0.0
    solid: bool = False  # never seen from inside, so its far side need not be drawn
    glows: bool = False  # gives its own light, as a screen does
    shadows: bool = False  # casts shadows on itself


Placed = tuple[Mesh, Array]  # a mesh, and its pose in the camera frame


def surface(
    points: Array, color: ArrayLike, inside: ArrayLike | None = None, gloss: float = 0.0
) -> Mesh:
    """`color` is one colour or a picture. `inside` is a point behind the surface."""
    inside = points.mean((0, 1)) if inside is None else np.asarray(inside)
    outward = np.sign(np.sum(grid_normals(points) * (points - inside)))
    return Mesh(np.ascontiguousarray(points, np.float32), rgba(color), float(outward), gloss)


def rgba(color: ArrayLike) -> Array:
    picture = np.asarray(color)
    picture = picture.reshape(1, 1, -1) if picture.ndim == 1 else picture
    texture = np.zeros((*picture.shape[:2], 4), np.uint8)
    texture[..., : picture.shape[2]] = np.clip(picture, 0, 255)
    return texture


def grid_normals(points: Array) -> Array:
    return unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
    return scaled


def ramp(value: Array, zero: Array | float, one: Array | float) -> Array:
    """Goes smoothly from 0 to 1 as `value` goes from `zero` to `one`."""
    along = np.clip((value - zero) / (one - zero), 0, 1)
    eased: Array = along * along * (3 - 2 * along)
    return eased


def bell(value: Array, middle: Array | float, width: Array | float) -> Array:
    # The cap keeps the tails clear of denormal numbers, which are slow.
    curve: Array = np.exp(-0.5 * np.minimum(((value - middle) / width) ** 2, 30))
    return curve


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], *grain: float) -> Array:
    """Noise of unit variance, blurred by `grain` cells across and, if given, down."""
    white = rng.standard_normal(shape[:2], np.float32)
    blurred = cv2.GaussianBlur(white, (0, 0), sigmaX=grain[0], sigmaY=grain[-1])
    noise: Array = blurred / blurred.std()
    return noise


def loft(sections: Array, angles: Array) -> Array:
    """Stack horizontal superellipses. Angle 0 is the front, along x.

    A section is: z, the x of its front, widest point and back, its half width, its front's power.
    """
    z, front, widest, back, half_width, power = sections.T[..., None]
    ahead = np.cos(angles) > 0
    power = np.where(ahead, power, 2.2)
    reach = (1 - np.abs(np.sin(angles)) ** power) ** (1 / power)
    x = widest + (np.where(ahead, front, back) - widest) * reach
    return np.stack(np.broadcast_arrays(x, half_width * np.sin(angles), z), -1)


def blob(centre: ArrayLike, radii: ArrayLike, roundness: float = 1.0) -> Array:
    """An ellipsoid, which becomes a box as `roundness` nears 0."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 25), np.linspace(0, 2 * np.pi, 41))
    waves = np.array([np.sin(down), np.cos(down), np.sin(around), np.cos(around)]).round(9)
    ring, height, across, ahead = np.sign(waves) * np.abs(waves) ** roundness
    ring = np.maximum(ring, 1e-3)  # a pole that is a single point has no normal
    points: Array = np.stack([ring * ahead, ring * across, height], -1) * np.asarray(radii)
    points += np.asarray(centre)
    return points


def tube(path: ArrayLike, radius: float) -> Array:
    """A tube with rounded ends along a path of points."""
    line = np.asarray(path, float)
    heading = unit(np.gradient(line, axis=0))
    cap = np.radians([90, 60, 30])[:, None]
    start = line[0] - heading[0] * radius * np.sin(cap)
    end = line[-1] + heading[-1] * radius * np.sin(cap[::-1])
    radii = radius * np.concatenate([np.cos(cap), np.ones((len(line), 1)), np.cos(cap[::-1])])
    heading = np.pad(heading, ((3, 3), (0, 0)), "edge")
    # The axis along which the path bends least is never parallel to it.
    flattest = np.linalg.svd(heading)[2][-1]
    side = unit(np.cross(heading, flattest))
    around = np.linspace(0, 2 * np.pi, 15)[:, None, None]
    ring = np.cos(around) * side + np.sin(around) * np.cross(heading, side)
    points: Array = np.concatenate([start, line, end]) + radii * ring
    return points


def sheet(corner: ArrayLike, down: ArrayLike, across: ArrayLike) -> Array:
    steps = np.linspace(0, 1, 25)
    corner, down, across = np.array([corner, down, across], float)
    points: Array = corner + np.outer(steps, down)[:, None] + np.outer(steps, across)
    return points
