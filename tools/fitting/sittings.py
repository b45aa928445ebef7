"""Many faces of each simulated person, through two kinds of camera, in any pose and light."""

from collections.abc import Iterator

import cv2
import numpy as np
from depth_examples import FIRST_SEED, time_of_flight

from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.detect.search import follow_faces
from rgbd_face_ros.frame import Face, Frame
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.expression import EXPRESSIONS
from rgbd_face_ros.simulate.light import Lighting
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.sensor import Sensor
from rgbd_face_ros.simulate.stills import CLOSE_UP, enrolment_views
from rgbd_face_ros.simulate.subject import Subject

_PIXELS = 128


def simulated_sittings(people: int, views: int, rng: np.random.Generator) -> Iterator[list[Face]]:
    for seed in range(2 * FIRST_SEED, 2 * FIRST_SEED + people):
        structured_light, faces = bool(rng.random() < 0.5), []
        for _ in range(3 * views):
            subject = _subject(Person(seed), rng)
            frame = _capture(subject, structured_light, rng)
            found = follow_faces(frame, 2.0, [subject.pose])
            faces += [crop_face(frame, face.pose, 1.0, 0) for face in found]
            if len(faces) == views:
                yield faces
                break


def _subject(person: Person, rng: np.random.Generator) -> Subject:
    reach = [(25, 15, 10), (92, 20, 15), (30, 58, 15), (65, 40, 30)][rng.integers(4)]
    yaw, pitch, roll = np.radians(rng.uniform(-1, 1, 3) * reach)
    return Subject(
        person,
        (0.0, 0.0, rng.uniform(0.6, 1.5)),
        yaw,
        pitch,
        roll,
        expression=rng.choice(list(EXPRESSIONS)),
        strength=rng.uniform(0, 1.1),
        glasses=rng.choice(["", "clear", "sun"], p=[0.86, 0.04, 0.1]),
        cover=rng.choice(["", "hand", "paper"], p=[0.95, 0.03, 0.02]) if abs(yaw) < 0.7 else "",
    )


def _capture(subject: Subject, structured_light: bool, rng: np.random.Generator) -> Frame:
    ambient, gain = rng.uniform(0.15, 0.7), np.exp(rng.normal(-0.2, 0.6))
    lamp = rng.normal((0, -0.5, -0.6), (0.5, 0.35, 0.4))
    lighting = Lighting(ambient * gain, (1.1 - ambient) * gain, tuple(lamp))
    focal = subject.nose[2] / rng.uniform(0.0023, 0.0038)
    sensor = Sensor(_PIXELS, _PIXELS, float(structured_light), focal)
    frame = render(Scene([subject], lighting, None), sensor, int(rng.integers(1 << 30)))
    # No camera registers colour to depth exactly.
    slip = np.column_stack([np.eye(2), rng.normal(0, 0.7, 2)])
    color = cv2.warpAffine(frame.color, slip, (_PIXELS, _PIXELS))
    depth = frame.depth if structured_light else time_of_flight(frame.depth, rng)
    return Frame(depth, frame.camera, color)


def posed_sittings(people: int) -> Iterator[list[Face]]:
    """The opposite case: near, well lit and little turned, where strangers too agree best."""
    for person in map(Person, range(3 * FIRST_SEED, 3 * FIRST_SEED + people)):
        frames = enrolment_views(person, 10, CLOSE_UP)
        faces = [face for frame in frames for face in Cropper(Settings()).crop(frame)]
        if len(faces) == len(frames):
            yield faces
