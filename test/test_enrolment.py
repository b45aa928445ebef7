import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from recordings import pipeline

from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.enrolment import MAX_VIEWS, Enrolment, duplicate_warning
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.geometry.rigid import head_angles
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.stills import CLOSE_UP
from rgbd_face_ros.simulate.subject import Subject

FRONT = [(0, 0)] * 12
LEFT = [(yaw, 0) for yaw in range(0, 40, 4)]
RIGHT = [(-yaw, 0) for yaw, _ in LEFT]
UP = [(0, pitch) for pitch in range(0, 26, 3)]
DOWN = [(0, -pitch) for _, pitch in UP]


@cache
def seen(person, yaw, pitch):
    subject = Subject(Person(person), (0, 0, 0.9), math.radians(yaw), math.radians(pitch))
    frame = render(Scene([subject], room=None), CLOSE_UP, 1000 + yaw + 7 * pitch)
    return crop_face(frame, subject.pose, 0.9, 1)


def show(enrolment, person, path, track_id=1):
    faces = [replace(seen(person, *angles), track_id=track_id) for angles in path]
    for face in faces:
        enrolment.offer([face])
    return faces


def test_it_says_where_to_turn_and_keeps_varied_views():
    enrolment = Enrolment(Settings())
    enrolment.offer([])
    assert enrolment.progress == 0 and enrolment.faces == []
    for step, (word, path) in enumerate(
        [("look at it", FRONT), ("left", LEFT), ("right", RIGHT), ("up", UP), ("down", DOWN)], 1
    ):
        assert word in enrolment.hint and not enrolment.done
        show(enrolment, 1, path)
        assert enrolment.progress == pytest.approx(step / 5)
    assert enrolment.done and 5 <= len(enrolment.faces) <= MAX_VIEWS
    yaw, pitch, _ = np.degrees([head_angles(face.pose) for face in enrolment.faces]).T
    assert np.ptp(yaw) > 50 and np.ptp(pitch) > 24


def test_of_equal_views_the_best_is_kept():
    enrolment = Enrolment(Settings())
    for quality in (0.5, 0.6, 0.9, 0.7):
        enrolment.offer([replace(seen(1, 0, 0), quality=quality)])
    assert [face.quality for face in enrolment.faces] == [0.9]


@pytest.mark.parametrize("track_id", [1, 2])
def test_someone_who_takes_the_persons_place_is_never_stored(track_id):
    enrolment = Enrolment(Settings())
    own = show(enrolment, 1, FRONT + LEFT)
    show(enrolment, 2, FRONT + RIGHT, track_id)
    assert set(enrolment.faces) <= set(own) and "still you" in enrolment.hint
    own += show(enrolment, 1, FRONT + RIGHT + UP + DOWN, track_id=3)
    assert enrolment.done and set(enrolment.faces) <= set(own)


def test_someone_who_joins_and_stays_is_never_stored():
    enrolment = Enrolment(Settings())
    own = show(enrolment, 1, FRONT)
    for angles in LEFT:  # their tracks have swapped, too
        enrolment.offer([seen(2, *angles), replace(seen(1, *angles), track_id=2)])
    assert "Someone else" in enrolment.hint
    show(enrolment, 2, FRONT + RIGHT)
    assert set(enrolment.faces) <= set(own) and enrolment.passed_over == 32


def test_two_faces_from_the_start_are_refused():
    enrolment = Enrolment(Settings())
    show(enrolment, 2, FRONT[:2])  # one is found a moment before the other
    with pytest.raises(InputError, match="unclear who is meant"):
        for _ in FRONT:
            enrolment.offer([seen(2, 0, 0), seen(1, 0, 0)])
    assert enrolment.faces == []


def test_a_recording_that_opens_with_a_passer_by_is_refused():
    enrolment = Enrolment(Settings())
    show(enrolment, 2, FRONT[:4])
    enrolment.check_recording()
    show(enrolment, 1, FRONT, track_id=2)
    with pytest.raises(InputError, match="someone other than the first"):
        enrolment.check_recording()


def test_the_warning_about_a_second_name():
    recognizer, faces = pipeline().recognizer, [seen(1, *angles) for angles in LEFT[:3]]
    assert "looks like 'sim-01'" in duplicate_warning(recognizer, "again", faces)
    assert duplicate_warning(recognizer, "sim-01", faces) == ""
    assert duplicate_warning(recognizer, "sim-03", [seen(3, 0, 0)]) == ""
