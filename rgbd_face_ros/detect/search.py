"""Find the poses of the faces in a frame."""

from typing import NamedTuple

import numpy as np

from rgbd_face_ros.detect.heads import NEAREST, find_heads
from rgbd_face_ros.detect.networks import correct, guess, network
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.rigid import facing_camera

_MOST_HEADS = 48
_WORTH_A_LOOK, _WORTH_REFINING, _FACE = -5.0, -6.0, 3.0  # log odds
_ONE_HEAD = 0.14  # two heads' centres are never nearer


class Detection(NamedTuple):
    pose: Array
    log_odds: float


def search_faces(frame: Frame, max_distance: float, known: list[Detection]) -> list[Detection]:
    """The `known` faces and any others, the likeliest first."""
    heads = facing_camera(find_heads(frame, max_distance, _MOST_HEADS))
    poses, log_odds = guess(network("glance"), frame, heads)
    poses = poses[log_odds > _WORTH_A_LOOK]
    if not len(poses):
        return known
    poses, _ = correct(network("rough"), frame, poses)
    return _distinct(known + follow_faces(frame, max_distance, list(poses)))


def follow_faces(frame: Frame, max_distance: float, expected: list[Array]) -> list[Detection]:
    """The faces that lie within a few centimetres of the expected poses, the likeliest first."""
    if not expected:
        return []
    poses, _ = correct(network("rough"), frame, np.array(expected))
    poses, log_odds = correct(network("fine"), frame, poses)
    poses, log_odds = correct(network("fine"), frame, poses[log_odds > _WORTH_REFINING])
    found = (log_odds > _FACE) & (poses[:, 2, 3] > NEAREST) & (poses[:, 2, 3] < max_distance)
    return _distinct(list(map(Detection, poses[found], log_odds[found].tolist())))


def _distinct(found: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    centre = np.append(chart.CENTRE, 1)
    for face in sorted(found, key=lambda face: -face.log_odds):
        if all(np.linalg.norm((face.pose - other.pose) @ centre) > _ONE_HEAD for other in kept):
            kept.append(face)
    return kept
