"""Depth images for the detector to learn from, each with the pose of its face or with none."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.registration import register
from rgbd_face_ros.geometry.rigid import invert
from rgbd_face_ros.simulate.expression import EXPRESSIONS
from rgbd_face_ros.simulate.mesh import smooth_noise
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.props import Ball, Fist, Picture
from rgbd_face_ros.simulate.scene import Scene, Thing, render
from rgbd_face_ros.simulate.sensor import Sensor
from rgbd_face_ros.simulate.subject import Subject

FIRST_SEED = 100_000  # far from the people of the demo, the tests and the benchmarks
_PIXELS, _PITCH = 168, 0.003


@dataclass(frozen=True, eq=False)
class Example:
    frame: Frame
    pose: Array | None = None


def simulated_people(count: int, views: int, rng: np.random.Generator) -> Iterator[Example]:
    """Faces at any pose, and the backs of their heads."""
    for person in map(Person, range(FIRST_SEED, FIRST_SEED + count)):
        to_reference = _offset_to_reference(person)
        for view in range(views):
            from_behind = view % 10 == 9
            spread = rng.choice([0.4, 1.0], 3)
            yaw, pitch, roll = rng.uniform(-1, 1, 3) * (100, 66, 36) * (1, spread[1], spread[2])
            if view % 10 == 8:  # the steepest views are the hardest
                yaw, pitch = yaw / 3, rng.choice([-1, 1]) * rng.uniform(50, 68)
            if from_behind:
                yaw = rng.uniform(130, 230)
            subject = Subject(
                person,
                (0.0, 0.0, rng.uniform(0.45, 1.9)),
                math.radians(yaw),
                math.radians(pitch),
                math.radians(roll),
                expression=rng.choice(list(EXPRESSIONS)),
                strength=rng.uniform(0, 1.1),
                glasses=rng.choice(["", "clear", "sun"], p=[0.8, 0.08, 0.12]),
                cover=rng.choice(["", "hand", "paper"], p=[0.76, 0.09, 0.15])
                if abs(yaw) < 45
                else "",
            )
            pose = None if from_behind else subject.pose @ to_reference
            yield Example(_close_up([subject], subject.nose[2], rng), pose)


def simulated_things(count: int, rng: np.random.Generator) -> Iterator[Example]:
    """Balls, fists, pictures and lumps. Some are held in front of a face."""
    person = Person(FIRST_SEED)
    for _ in range(count):
        distance = rng.uniform(0.45, 2.1)
        place = (0.0, 0.0, distance)
        bend = rng.choice([math.inf, rng.uniform(0.06, 0.12), rng.uniform(0.06, 0.3)])
        choices: list[Thing] = [
            Ball(place, rng.uniform(0.06, 0.15)),
            Ball(place, rng.uniform(0.08, 0.12)),
            Picture(person, place, bend, yaw=rng.normal(0, 0.4)),
            Fist(place, rng.uniform(-2, 2)),
        ]
        things = [choices[rng.integers(len(choices))]]
        if rng.random() < 0.4 and not isinstance(things[0], Fist):
            things.append(Subject(person, (0.0, 0.0, distance + 0.06), yaw=math.pi))
        frame = _close_up(things, distance, rng)
        if rng.random() < 0.4:
            bumps = smooth_noise(rng, frame.depth.shape, rng.uniform(3, 12))
            frame.depth[:] += (frame.depth > 0) * bumps * rng.uniform(0.002, 0.012)
        yield Example(frame)


def simulated_rooms(count: int) -> Iterator[Example]:
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        frame = render(Scene(room=seed), seed=seed)
        yield Example(Frame(frame.depth, frame.camera))


def _offset_to_reference(person: Person) -> Array:
    """Real faces have no true pose but their registration, so simulated ones are given the same."""
    subject = Subject(person)
    frame = render(Scene([subject], room=None), Sensor(_PIXELS, _PIXELS, 0.0, 400))
    points = crop_face(frame, subject.pose, 1.0, 0).points
    offset: Array = invert(subject.pose) @ register(points, subject.pose, load_reference(), 20)
    return offset


def _close_up(things: list[Thing], distance: float, rng: np.random.Generator) -> Frame:
    """Through the simulator's Kinect v1, or through a time-of-flight camera."""
    structured_light = rng.random() < 0.5
    sensor = Sensor(_PIXELS, _PIXELS, float(structured_light), distance / _PITCH)
    depth = render(Scene(things, room=None), sensor, int(rng.integers(1 << 30))).depth
    return Frame(depth if structured_light else time_of_flight(depth, rng), sensor.camera)


def time_of_flight(exact: Array, rng: np.random.Generator) -> Array:
    """Mixed pixels at edges, hollows filled by stray light, white noise, and maybe coarse steps."""
    seen = (exact > 0).astype(np.float32)
    backdrop = np.where(exact > 0, exact, exact.max() + 0.1)
    depth = cv2.GaussianBlur(backdrop, (0, 0), rng.uniform(0.3, 0.6))
    wide = cv2.GaussianBlur(exact, (0, 0), 5) / (cv2.GaussianBlur(seen, (0, 0), 5) + 1e-6)
    depth += np.clip(depth - wide, -0.01, 0.01) * rng.uniform(-0.25, 0.25)
    depth += rng.normal(0, rng.uniform(0.0005, 0.003), depth.shape).astype(np.float32)
    step = rng.choice([0.001, 0.008])
    if rng.random() < 0.5:
        seen = cv2.dilate(seen, np.ones((2, 2), np.uint8), anchor=rng.integers(2, size=2).tolist())
    return np.array(np.rint(depth / step) * step * seen, np.float32)
