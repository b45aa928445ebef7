"""A camera that needs no hardware: three people to enrol and a stranger come by in turn."""

import math
from collections.abc import Iterator

from rgbd_face_ros.frame import Frame
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sensor import VGA, Sensor
from rgbd_face_ros.simulate.stills import enrolment_views

ENROLLED = (Person(1), Person(2), Person(3))
STRANGER = Person(4)
RATE = sequences.RATE
LOOP_SECONDS = sequences.VISIT_SECONDS * (len(ENROLLED) + 1)

scene_at = sequences.visits([*ENROLLED, STRANGER])


def enrolment() -> dict[str, list[Frame]]:
    """Stills of everyone but the stranger. None of them is a frame of the stream."""
    return {person.name: enrolment_views(person) for person in ENROLLED}


def frames(seconds: float = math.inf, sensor: Sensor = VGA) -> Iterator[Frame]:
    """Stamped from 0 at `RATE`. The caller sets the pace."""
    for frame, _ in sequences.play(scene_at, seconds, sensor):
        yield frame
