"""Three small perceptrons that turn depth readings into a face's pose. tools/fitting fits them.

Each gives a log odds that there is a face, and then numbers that place it: `glance` from a
picture of the head, and `rough` and `fine` as corrections to a pose.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from rgbd_face_ros.detect import probes
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry.plane_step import move
from rgbd_face_ros.jit import kernel

PACKAGED = Path(__file__).with_name("networks.npz")
LAYERS = 3
GLANCE_UNIT = 0.1  # metres
STEP_UNITS = np.array([0.1, 0.1, 0.1, 0.01, 0.01, 0.01])  # radians, then metres
MIRROR = np.array([-1.0, 1.0, -1.0, 1.0, -1.0, 1.0])
_RESTLESSNESS = 8.0  # log odds a unit of step: a pose comes to rest on a face, but not on clutter
# A close fit of the face itself outweighs hair that the networks have not met.
_SNUGNESS, _SNUG_LOG_ODDS = (0.0, 0.1, 0.5, 0.9), (-3.0, 0.0, 0.0, 5.0)


@dataclass(frozen=True, eq=False)
class Network:
    layers: list[Array]  # each holds its weights, then its biases as the last row

    def __call__(self, inputs: Array) -> Array:
        for layer in self.layers[:-1]:
            inputs = np.maximum(inputs @ layer[:-1] + layer[-1], 0)
        outputs: Array = inputs @ self.layers[-1][:-1] + self.layers[-1][-1]
        return outputs


@cache
def network(name: str) -> Network:
    with np.load(PACKAGED) as file:
        return Network([file[f"{name}{layer}"].astype(np.float32) for layer in range(LAYERS)])


def guess(net: Network, frame: Frame, heads: Array) -> tuple[Array, Array]:
    """A first pose of the face on each head, and the log odds that it is a face."""
    outputs = net(probes.glance(frame, heads))
    return heads @ _poses(outputs[:, 1:].astype(np.float64)), outputs[:, 0]


def correct(net: Network, frame: Frame, poses: Array) -> tuple[Array, Array]:
    """Better poses, and the log odds that each given pose had already settled on a face."""
    readings, sides = probes.measure(frame, poses)
    outputs = net(readings)
    steps = outputs[:, 1:] * STEP_UNITS * np.where(sides[:, None] < 0, MIRROR, 1.0)
    travel = np.sqrt((outputs[:, 1:] ** 2).sum(axis=1))
    fit = np.interp(probes.snugness(readings), _SNUGNESS, _SNUG_LOG_ODDS)
    return _moved(poses, steps), outputs[:, 0] - _RESTLESSNESS * travel + fit


@kernel
def _poses(outputs: Array) -> Array:
    """From a position and rough x and z axes, to rigid poses."""
    poses = np.zeros((len(outputs), 4, 4))
    for index in range(len(outputs)):
        pose = poses[index]
        pose[3, 3] = 1.0
        for i in range(3):
            pose[i, 3] = outputs[index, i] * GLANCE_UNIT
            pose[i, 0], pose[i, 2] = outputs[index, 3 + i], outputs[index, 6 + i]
        for axis in (1, 2, 0):  # each becomes the unit cross product of the other two
            a, b = (axis + 1) % 3, (axis + 2) % 3
            for i in range(3):
                j, k = (i + 1) % 3, (i + 2) % 3
                pose[i, axis] = pose[j, a] * pose[k, b] - pose[k, a] * pose[j, b]
            length = math.sqrt(pose[0, axis] ** 2 + pose[1, axis] ** 2 + pose[2, axis] ** 2)
            for i in range(3):
                pose[i, axis] /= length + 1e-12
    return poses


@kernel
def _moved(poses: Array, steps: Array) -> Array:
    moved = poses.copy()
    for index in range(len(poses)):
        move(moved[index], steps[index])
    return moved
