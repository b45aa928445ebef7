"""Fit the average face to a head view, and measure what is left over."""

import math

import numpy as np

from rgbd_face_ros.detect.view import CELL, MIDDLE, SIZE
from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.plane_step import add_pair, apply_step, to_camera, to_face
from rgbd_face_ros.jit import kernel

_GRAZING = 0.15  # the cosine below which a surface is too oblique to be measured
_FAR = 0.04  # along the ray: beyond this, the camera saw something else
_AIR = 0.025
MEASURES = 6


@kernel
def _depth_along(view: Array, distance: float, x: float, y: float, z: float) -> float:
    """The measured depth on the ray through a point; 0 for a hole."""
    scale = distance / (CELL * z)
    row, column = y * scale + MIDDLE, x * scale + MIDDLE
    if not (0 <= row < SIZE - 1 and 0 <= column < SIZE - 1):
        return 0.0
    i, j = int(row), int(column)
    a, b, c, d = view[i, j], view[i, j + 1], view[i + 1, j], view[i + 1, j + 1]
    if max(a, b, c, d) - min(a, b, c, d) > _FAR:
        return float(view[int(row + 0.5), int(column + 0.5)])
    down, across = row - i, column - j
    return float((a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down)


@kernel
def _facing(probes: Array, index: int, eye: tuple[float, float, float], range_: float) -> float:
    """The cosine between a probe's normal and its line to the camera."""
    towards = (eye[0] - probes[index, 0]) * probes[index, 3]
    towards += (eye[1] - probes[index, 1]) * probes[index, 4]
    return float((towards + (eye[2] - probes[index, 2]) * probes[index, 5]) / range_)


@kernel
def refine(view: Array, distance: float, probes: Array, poses: Array, iterations: int) -> Array:
    """Projective point-to-plane ICP on each pose, in place. Returns the share of probes that fit."""
    system = np.zeros((6, 7))
    fits = np.zeros(len(poses))
    for guess in range(len(poses)):
        pose = poses[guess]
        for iteration in range(iterations + 1):
            tolerance = 0.008 + 0.008 / (1 + iteration)
            eye = to_face(pose, 0.0, 0.0, 0.0)
            fitting, visible = 0.0, 1.0
            for k in range(len(probes)):
                x, y, z = to_camera(pose, probes[k, 0], probes[k, 1], probes[k, 2])
                facing = _facing(probes, k, eye, z)
                if facing < _GRAZING:
                    continue
                visible += facing
                behind = _depth_along(view, distance, x, y, z) - z
                if abs(behind) > _FAR:
                    continue
                gap = -behind * facing
                fitting += facing / (1 + (gap / 0.004) ** 2)
                if iteration < iterations:
                    point = (probes[k, 0], probes[k, 1], probes[k, 2])
                    normal = (probes[k, 3], probes[k, 4], probes[k, 5])
                    add_pair(system, point, normal, gap, 1 / (1 + (gap / tolerance) ** 2) ** 2)
            fits[guess] = fitting / visible
            if iteration < iterations:
                apply_step(system, pose)
    return fits


@kernel
def measure(view: Array, distance: float, probes: Array, poses: Array) -> Array:
    """What the camera saw at each probe: (poses, probes, MEASURES), each about -1 to 1.

    The gap, its size, whether the camera saw past the probe, saw nothing, or saw something in
    front of it, and whether it saw something in the air beside it.
    """
    measures = np.zeros((len(poses), len(probes), MEASURES), np.float32)
    for guess in range(len(poses)):
        pose = poses[guess]
        eye = to_face(pose, 0.0, 0.0, 0.0)
        for k in range(len(probes)):
            x, y, z = to_camera(pose, probes[k, 0], probes[k, 1], probes[k, 2])
            facing = _facing(probes, k, eye, z)
            if facing > 0:
                seen = _depth_along(view, distance, x, y, z)
                trust = min(1.0, 2 * facing)
                if seen == 0:
                    measures[guess, k, 3] = trust
                elif seen - z > _FAR:
                    measures[guess, k, 2] = trust
                elif z - seen > _FAR:
                    measures[guess, k, 4] = trust
                else:
                    gap = (z - seen) * facing
                    gap /= math.sqrt(gap * gap + 0.006**2)
                    measures[guess, k, 0], measures[guess, k, 1] = (
                        trust * gap,
                        trust * (1 - abs(gap)),
                    )
            if abs(facing) < 0.45:
                x, y, z = to_camera(
                    pose,
                    probes[k, 0] + _AIR * probes[k, 3],
                    probes[k, 1] + _AIR * probes[k, 4],
                    probes[k, 2] + _AIR * probes[k, 5],
                )
                solid = 0 < _depth_along(view, distance, x, y, z) < z + 0.01
                measures[guess, k, 5] = (1 - abs(facing) / 0.45) * (1 if solid else -1)
    return measures
