from dataclasses import replace
from math import inf, radians

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.detect.tracks import Tracker
from rgbd_face_ros.frame import Camera, Frame
from rgbd_face_ros.geometry.rigid import head_pose
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.props import Ball, Fist, Picture
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.subject import Subject


def faces_in(*things, **settings):
    return Cropper(Settings(**settings)).crop(render(Scene(things)))


@pytest.mark.parametrize("distance", [0.55, 1.0, 1.5])
@pytest.mark.parametrize(
    "angles",
    [(0, 0, 0), (90, 0, 0), (-90, 0, 0), (0, 60, 0), (0, -60, 0), (0, 0, 30), (-45, 30, -20)],
)
def test_a_face_is_found_at_any_pose(distance, angles):
    subject = Subject(Person(1), (0.05, 0, distance), *map(radians, angles))
    (face,) = faces_in(subject)
    assert np.linalg.norm(face.pose[:3, 3] - subject.nose) < 0.015
    assert np.trace(face.pose[:3, :3].T @ subject.pose[:3, :3]) > 1 + 2 * np.cos(radians(15))


@pytest.mark.parametrize(
    "thing",
    [
        Picture(Person(1), radius=inf),
        Picture(Person(1), radius=0.09),
        Picture(Person(1), radius=0.15, screen=True),
        Ball(),
        Fist((0, 0, 0.6)),
        Subject(Person(1), yaw=np.pi),
    ],
)
def test_other_things_are_not_faces(thing):
    assert faces_in(thing) == []


def test_every_face_is_found_once_up_to_the_limits():
    row = [Subject(Person(k), (0.35 * (k - 2), 0, 0.9 + 0.1 * k)) for k in (1, 2, 3)]
    faces = faces_in(*row)
    assert sorted(face.pose[0, 3] for face in faces) == pytest.approx([-0.35, 0, 0.35], abs=0.015)
    assert [face.quality for face in faces] == sorted((f.quality for f in faces), reverse=True)
    assert len(faces_in(*row, max_faces=2)) == 2
    assert len(faces_in(*row, max_distance=1.05)) == 1


@given(st.integers(0, 1000), st.integers(1, 90), st.integers(1, 90), st.floats(1, 3000))
def test_noise_holds_no_face(seed, rows, columns, focal):
    depth = np.random.default_rng(seed).choice(np.float32([0, 0.8, 0.83, 1.2]), (rows, columns))
    assert Cropper(Settings()).crop(Frame(depth, Camera(focal, focal, columns / 2, rows / 2))) == []


def test_a_crop_holds_true_points_and_their_colours():
    color = np.zeros((480, 640, 3), np.uint8)
    color[:, 320:] = 10, 20, 30
    frame = Frame(np.ones((480, 640), np.float32), Camera(500, 500, 319.5, 239.5), color)
    face = crop_face(frame, head_pose((0, 0, 1)), 1.0, 0)
    assert face.points[:, 2] == pytest.approx(1)
    assert face.points[:, 0].max() == pytest.approx(np.sqrt(0.12**2 - 0.035**2), abs=0.002)
    assert np.array_equal(face.colors[:, 2] == 30, face.points[:, 0] > 0)


def test_tracks_keep_their_ids_until_they_are_lost_or_time_jumps_back():
    tracker, left, right = Tracker(), head_pose((-0.2, 0, 1)), head_pose((0.2, 0, 1))
    assert tracker.assign([left, right], 10.0) == [1, 2]
    assert tracker.assign([right, left], 10.1) == [2, 1]
    assert tracker.assign([left], 11.0) == [3]
    assert tracker.assign([left], 5.0) == [4]


def test_a_newcomer_is_found_within_a_fifth_of_a_second():
    first, second = Subject(Person(1), (-0.2, 0, 1)), Subject(Person(2), (0.2, 0, 1))
    cropper = Cropper(Settings())
    cropper.crop(render(Scene([first]), stamp=0.0))
    both = render(Scene([first, second]))
    faces = [cropper.crop(replace(both, stamp=index / 30)) for index in range(1, 7)][-1]
    assert {face.track_id: face.pose[0, 3] > 0 for face in faces} == {1: False, 2: True}


def test_a_track_follows_a_turning_head():
    cropper, frames = Cropper(Settings()), sequences.play(sequences.turning(Person(1), 70), 1.5)
    assert {tuple(face.track_id for face in cropper.crop(frame)) for frame, _ in frames} == {(1,)}
