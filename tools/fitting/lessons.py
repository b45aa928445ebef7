"""Turn examples into each network's inputs and right answers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from depth_examples import Example
from scipy.spatial.transform import Rotation

from rgbd_face_ros.detect import networks, probes
from rgbd_face_ros.detect.heads import find_heads
from rgbd_face_ros.detect.networks import Network
from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.rigid import facing_camera, transform

_LANDMARKS = np.array(
    [[0, -0.04, -0.04, -0.03], [0, 0.05, -0.05, 0], [0, 0.04, 0.04, -0.07], [1] * 4]
)


class Lesson(NamedTuple):
    inputs: Array
    is_face: Array  # 1, 0, or NaN where either answer will do
    answers: Array  # NaN where there is no face to move towards


def gather(examples: Iterable[Example], teach: Callable[[Example], Lesson]) -> Lesson:
    return Lesson(*map(np.concatenate, zip(*map(teach, examples), strict=True)))


def glance_lesson(example: Example, rng: np.random.Generator) -> Lesson:
    heads = rng.permutation(_heads(example, rng))[:12]
    is_face, answers = np.zeros(len(heads)), np.full((len(heads), 9), np.nan)
    if example.pose is not None:
        off_centre = _off_centre(heads, example.pose)
        is_face = np.select([off_centre < 0.09, off_centre > 0.17], [1, 0], np.nan)
        seen = np.linalg.inv(heads) @ example.pose
        answers = np.hstack([seen[:, :3, 3] / networks.GLANCE_UNIT, seen[:, :3, 0], seen[:, :3, 2]])
        answers[off_centre > 0.12] = np.nan
    return Lesson(probes.glance(example.frame, heads).astype(np.float16), is_face, answers)


def step_lesson(
    example: Example, rng: np.random.Generator, earlier: list[Network], spread: float
) -> Lesson:
    """Poses that the earlier networks reach, and poses scattered by `spread` about the truth."""
    frame, truth = example.frame, example.pose
    poses, odds = networks.guess(earlier[0], frame, _heads(example, rng))
    poses = poses[(odds > -6) | (rng.random(len(odds)) < 0.1)]
    for net in earlier[1:]:
        poses = networks.correct(net, frame, poses)[0]
    if truth is None and len(earlier) > 1:  # the search drifts to whatever is most like a face
        drifted = networks.correct(networks.network("fine"), frame, poses)[0]
        poses = np.concatenate([poses, drifted])
    if truth is not None:
        scatter = (
            rng.normal(0, spread, (3, 6)) * rng.uniform(0.2, 1.5, (3, 1)) * networks.STEP_UNITS
        )
        near = np.tile(np.eye(4), (3, 1, 1))
        near[:, :3, :3] = Rotation.from_euler("XYZ", scatter[:, :3]).as_matrix()
        near[:, :3, 3] = scatter[:, 3:]
        poses = np.concatenate([poses, truth @ near])
    inputs, sides = probes.measure(frame, poses)
    is_face, answers = np.zeros(len(poses)), np.full((len(poses), 6), np.nan)
    if truth is not None:
        error = np.linalg.norm((poses - truth) @ _LANDMARKS, axis=1).mean(1)
        is_face = np.select([error < 0.012, error > 0.028], [1, 0], np.nan)
        step = np.linalg.inv(poses) @ truth
        angles = Rotation.from_matrix(step[:, :3, :3]).as_euler("XYZ")
        answers = np.hstack([angles, step[:, :3, 3]]) / networks.STEP_UNITS
        answers *= np.where(sides[:, None] < 0, networks.MIRROR, 1.0)
        answers[error > 0.01 + 0.03 * spread] = np.nan
    return Lesson(inputs.astype(np.float16), is_face, answers)


def _heads(example: Example, rng: np.random.Generator) -> Array:
    """Where the search would look, with a little jitter, the face's own head first."""
    spots = find_heads(example.frame, 2.3, 40)
    heads = facing_camera(spots + rng.normal(0, 0.008, spots.shape))
    if example.pose is None:
        return heads
    order = np.argsort(_off_centre(heads, example.pose))
    return heads[np.concatenate([order[:2], rng.permutation(order[2:])[:1]])]


def _off_centre(heads: Array, pose: Array) -> Array:
    """How far each spot is from the middle of the head's near side."""
    centre = transform(pose, chart.CENTRE)
    middle = centre * (1 - 0.085 / np.linalg.norm(centre))
    distances: Array = np.linalg.norm(heads[:, :3, 3] - middle, axis=1)
    return distances
