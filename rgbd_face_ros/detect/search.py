"""Find the poses of the faces in a frame."""

from typing import NamedTuple

import numpy as np

from rgbd_face_ros.detect.heads import NEAREST, find_heads
from rgbd_face_ros.detect.networks import correct, guess, network
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.rigid import facing_camera, transform

_MOST_HEADS = 48
# Log odds. A face that is already followed needs less proof than a new one.
_WORTH_A_LOOK, _WORTH_A_SECOND_LOOK = -5.0, -2.5
_WORTH_REFINING = -22.0, -10.0  # for a second and a third fine step
_NEW_FACE, _SAME_FACE = 4.0, 1.0
_AROUND = 0.035 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_ONE_HEAD = 0.14  # two heads' centres are never nearer


class Detection(NamedTuple):
    pose: Array
    log_odds: float


def search_faces(frame: Frame, max_distance: float, known: list[Detection]) -> list[Detection]:
    """The `known` faces and any others, the likeliest first."""
    spots = _unexplained(find_heads(frame, max_distance, _MOST_HEADS), known)
    found, log_odds = _look(frame, max_distance, spots)
    found = _distinct(known + found)
    doubtful = _unexplained(spots[log_odds > _WORTH_A_SECOND_LOOK], found)[:2]
    again, _ = _look(frame, max_distance, (doubtful[:, None] + _AROUND).reshape(-1, 3))
    return _distinct(found + again)


def follow_faces(frame: Frame, max_distance: float, expected: list[Array]) -> list[Detection]:
    """The faces that lie within a few centimetres of the expected poses, the likeliest first."""
    return _distinct(_settle(frame, max_distance, np.array(expected), _SAME_FACE))


def _look(frame: Frame, max_distance: float, spots: Array) -> tuple[list[Detection], Array]:
    """The faces at these spots, and the log odds of a face that a glance gave each spot."""
    if not len(spots):
        return [], np.zeros(0)
    poses, log_odds = guess(network("glance"), frame, facing_camera(spots))
    poses, _ = correct(network("rough"), frame, poses[log_odds > _WORTH_A_LOOK])
    return _settle(frame, max_distance, poses, _NEW_FACE), log_odds


def _settle(frame: Frame, max_distance: float, poses: Array, enough: float) -> list[Detection]:
    if not len(poses):
        return []
    poses, _ = correct(network("rough"), frame, poses)
    poses, log_odds = correct(network("fine"), frame, poses)
    for worth_refining in _WORTH_REFINING:
        if (log_odds > worth_refining).any():
            poses, log_odds = correct(network("fine"), frame, poses[log_odds > worth_refining])
    found = (log_odds > enough) & (poses[:, 2, 3] > NEAREST) & (poses[:, 2, 3] < max_distance)
    return list(map(Detection, poses[found], log_odds[found].tolist()))


def _unexplained(spots: Array, faces: list[Detection]) -> Array:
    for face in faces:
        spots = spots[np.linalg.norm(spots - _centre(face), axis=1) > _ONE_HEAD]
    return spots


def _distinct(found: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for face in sorted(found, key=lambda face: -face.log_odds):
        if len(_unexplained(_centre(face)[None], kept)):
            kept.append(face)
    return kept


def _centre(face: Detection) -> Array:
    return transform(face.pose, chart.CENTRE)
