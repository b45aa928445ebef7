"""Find the poses of the faces in a frame."""

from typing import NamedTuple

import numpy as np

from rgbd_face_ros.detect import fit
from rgbd_face_ros.detect.heads import find_heads
from rgbd_face_ros.detect.probes import face_probes
from rgbd_face_ros.detect.templates import guess_poses
from rgbd_face_ros.detect.view import HeadView, look_at
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry.rigid import head_angles


class Detection(NamedTuple):
    pose: Array
    quality: float


def search_faces(frame: Frame, max_distance: float, known: list[Detection]) -> list[Detection]:
    found = list(known)
    for head in find_heads(frame, max_distance, 8):
        view = look_at(frame, head)
        found.append(_best(view, guess_poses(view, 30)[0]))
    return _distinct(found)


def follow_faces(frame: Frame, max_distance: float, expected: list[Array]) -> list[Detection]:
    views = [look_at(frame, pose[:3, 3]) for pose in expected]
    pairs = zip(views, expected, strict=True)
    return _distinct([_best(view, (view.to_camera.T @ pose)[None]) for view, pose in pairs])


def _best(view: HeadView, poses: Array) -> Detection:
    probes = face_probes(6)
    fit.refine(view.depth, view.distance, face_probes(10), poses, 4)
    fit.refine(view.depth, view.distance, probes, poses, 3)
    seen = fit.measure(view.depth, view.distance, probes, poses)
    weight = np.where(probes[:, 0] > -0.045, 1, 0.4)
    visible = seen[..., 1:5].sum(2) + abs(seen[..., 0])
    score = (seen[..., 1] - seen[..., 2] - 0.5 * seen[..., 3]) @ weight / (visible @ weight + 25)
    score -= (np.abs([head_angles(pose) for pose in poses]) > np.radians([105, 70, 45])).any(1)
    return Detection(view.to_camera @ poses[score.argmax()], float(score.max()))


def _distinct(found: list[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for face in sorted(found, key=lambda face: -face.quality):
        apart = all(np.linalg.norm(face.pose[:3, 3] - k.pose[:3, 3]) > 0.25 for k in kept)
        if face.quality > 0.48 and apart:
            kept.append(face)
    return kept
