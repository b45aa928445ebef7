"""Model-labelled poses for real captures: each is aligned to its person's most frontal one."""

import cv2
import numpy as np
from depth_examples import Example
from scipy.optimize import minimize

from rgbd_face_ros.canonical.samples import clean
from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.detect.heads import find_heads
from rgbd_face_ros.detect.networks import STEP_UNITS, Network, correct, guess
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.holes import fill_holes
from rgbd_face_ros.geometry.plane_step import move, to_face
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.registration import register
from rgbd_face_ros.geometry.rigid import facing_camera, head_angles, invert, transform
from rgbd_face_ros.jit import kernel

_SIZE = 96
_LEAST_LIKENESS = 0.92


def label(frames: list[Frame], nets: list[Network], rng: np.random.Generator) -> list[Example]:
    """The captures of one person. Those that fit no pose well are left out."""
    candidates = [_candidates(frame, nets, rng) for frame in frames]
    frontal = np.argmax([odds[0] - 25 * np.abs(head_angles(p[0])).max() for p, odds in candidates])
    frame, pose = frames[frontal], candidates[frontal][0][0]
    pose = register(_samples(frame, pose)[0], pose, load_reference(), 20)
    model = _model(frame, pose)
    examples = []
    for frame, (poses, _) in zip(frames, candidates, strict=True):
        likeness, pose = max((_align(frame, pose, model) for pose in poses), key=lambda fit: fit[0])
        if likeness > _LEAST_LIKENESS:
            examples.append(Example(frame, pose))
    return examples


def _candidates(frame: Frame, nets: list[Network], rng: np.random.Generator) -> tuple[Array, Array]:
    """The three likeliest distinct poses from many starts, and their log odds."""
    spots = np.repeat(find_heads(frame, 2.0, 8), 16, axis=0)
    poses, _ = guess(nets[0], frame, facing_camera(spots + rng.normal(0, 0.025, spots.shape)))
    for net in nets[1], nets[1], nets[2], nets[2]:
        poses, odds = correct(net, frame, poses)
    kept: list[int] = []
    for index in np.argsort(-odds):
        if all(np.abs(poses[index] - poses[other]).max() > 0.2 for other in kept):
            kept.append(index)
    kept = [index for index in kept[:3] if odds[index] > odds.max() - 8]
    return poses[kept], odds[kept]


def _samples(frame: Frame, pose: Array) -> tuple[Array, Array, Array]:
    """Points, weights, and how much brighter each point is than its surroundings."""
    assert frame.color is not None
    seen = ((frame.depth > 0) & frame.color.any(2)).astype(np.float32)
    light = np.log(frame.color.mean(2, dtype=np.float32) + 4) * seen
    blur = 0.012 * frame.camera.fx / pose[2, 3]
    around = cv2.GaussianBlur(light, (0, 0), blur) / (cv2.GaussianBlur(seen, (0, 0), blur) + 1e-6)
    contrast = (128 + 127 * np.tanh((light - around) * seen / 0.25)).astype(np.uint8)
    face = crop_face(Frame(frame.depth, frame.camera, np.dstack([contrast] * 3)), pose, 1.0, 0)
    assert face.colors is not None
    points, weights = clean(face.points, pose[:3, 3])
    good = weights > 0.15 * weights.max()
    return points[good], weights[good], (face.colors[good, :1].astype(np.float32) - 128) / 127


def _model(frame: Frame, pose: Array) -> Array:
    """For each cell: how much it counts, its radius and its contrast."""
    points, weights, contrast = _samples(frame, pose)
    values = np.column_stack([weights / weights.max(), contrast])
    sums = chart.splat(transform(invert(pose), points), values, _SIZE)
    sums = cv2.GaussianBlur(sums + sums[:, ::-1], (0, 0), 0.8)
    cells = fill_holes(sums, 0.05)
    x, _, z = np.moveaxis(chart.CENTRE + chart.directions(_SIZE) * cells[..., :1], 2, 0)
    on_face = np.clip(np.minimum.reduce([0.095 - z, x + 0.08, x + z + 0.125]) / 0.02, 0, 1)
    return np.dstack([on_face * np.minimum(sums[..., 0] * 8, 1), cells])


def _align(frame: Frame, start: Array, model: Array) -> tuple[float, Array]:
    points, _, contrast = _samples(frame, start)
    step = len(points) // 1200 + 1
    points, contrast = points[::step].copy(), contrast[::step, 0].copy()

    def moved(by: Array) -> Array:
        pose = start.copy()
        move(pose, by * STEP_UNITS)
        return pose

    def cost(by: Array) -> float:
        return float(0.002 * by @ by - _likeness(points, contrast, moved(by), model))

    simplex = np.vstack([np.zeros(6), 0.6 * np.eye(6)])
    options = {"initial_simplex": simplex, "xatol": 0.02, "fatol": 1e-4}
    best = minimize(cost, simplex[0], method="Nelder-Mead", options=options)
    return -best.fun, moved(best.x)


@kernel
def _likeness(points: Array, contrast: Array, pose: Array, model: Array) -> float:
    """The share of points near the model's surface, plus the correlation of their contrast."""
    total = near = product = own = theirs = 1e-9
    for index in range(len(points)):
        x, y, z = to_face(pose, points[index, 0], points[index, 1], points[index, 2])
        row, column, radius = chart.locate(x, y, z, _SIZE)
        if not (0 <= row < _SIZE - 1 and 0 <= column < _SIZE - 1):
            continue
        weight = surface = expected = 0.0
        for i in range(int(row), int(row) + 2):
            for j in range(int(column), int(column) + 2):
                share = (1 - abs(row - i)) * (1 - abs(column - j))
                weight += share * model[i, j, 0]
                surface += share * model[i, j, 1]
                expected += share * model[i, j, 2]
        total += weight
        near += weight / (1 + ((radius - surface) / 0.005) ** 2)
        product += weight * contrast[index] * expected
        own += weight * contrast[index] ** 2
        theirs += weight * expected**2
    return float(near / (total + 0.05 * len(points)) + 0.6 * product / np.sqrt(own * theirs))
