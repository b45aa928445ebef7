"""Moving scenes. A script gives the scene at each time, which is also the ground truth."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rgbd_face_ros.frame import Frame
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.sensor import VGA, Sensor
from rgbd_face_ros.simulate.subject import Position, Subject

RATE = 30
VISIT_SECONDS = 4.0
Script = Callable[[float], Scene]


def play(
    script: Script, seconds: float, sensor: Sensor = VGA, seed: int = 0
) -> Iterator[tuple[Frame, Scene]]:
    """Frames stamped from 0 at 30 Hz, made as fast as they are asked for."""
    for index in itertools.takewhile(lambda index: index < seconds * RATE, itertools.count()):
        scene = script(index / RATE)
        yield render(scene, sensor, (seed << 32) + index, index / RATE), scene


def lively(person: Person, nose: Position, time: float, turn: float = 10) -> Subject:
    """Someone who sways, nods, smiles now and then, and looks up to `turn` degrees aside."""
    rng = person.random("motion")
    periods = np.array([4.0, 3.1, 5.3, 6.1, 4.7, 7.0]) * rng.uniform(0.85, 1.15, 6)
    yaw, pitch, roll, sway, bob, smile = np.sin(2 * np.pi * (time / periods + rng.random(6)))
    return Subject(
        person,
        (nose[0] + 0.015 * sway, nose[1] + 0.008 * bob, nose[2]),
        yaw=math.radians(turn * yaw),
        pitch=math.radians((4 + turn / 5) * pitch),
        roll=math.radians(4 * roll),
        expression="smile",
        strength=max(smile, 0) ** 2,
    )


def turning(person: Person, turn: float = 45, distance: float = 0.9) -> Script:
    return lambda time: Scene([lively(person, (0, 0, distance), time, turn)])


def approach(
    person: Person, start: float = 2.5, stop: float = 0.8, speed: float = 1.0, seed: int = 0
) -> Script:
    """Walks up to the camera, a little from one side, and stays."""
    across, down, phase = person.random(f"approach {seed}").uniform([-0.2, -0.1, 0], [0.2, 0.1, 60])

    def script(time: float) -> Scene:
        distance = max(start - speed * time, stop)
        return Scene([lively(person, (across * distance, down, distance), time + phase)])

    return script


def crossing(near: Person, far: Person, seconds: float = 4.0) -> Script:
    """They swap sides. Halfway through, `near` hides `far`."""

    def script(time: float) -> Scene:
        x = 0.35 * math.cos(math.pi * min(time / seconds, 1))
        return Scene([lively(near, (-x, 0, 0.9), time), lively(far, (x, 0, 1.25), time)])

    return script


def replacement(first: Person, second: Person, at: float = 2.0, gap: float = 0.0) -> Script:
    """`second` takes the very place and pose of `first`, after `gap` seconds of an empty room."""

    def script(time: float) -> Scene:
        subject = lively(first, (0, 0, 0.9), time)
        if time < at:
            return Scene([subject])
        return Scene([replace(subject, person=second)] if time >= at + gap else [])

    return script


def visits(people: Sequence[Person], turn: float = 35) -> Script:
    """Each in turn steps in from the side, looks about and leaves, for ever."""

    def script(time: float) -> Scene:
        visit, elapsed = divmod(time, VISIT_SECONDS)
        to_come, gone = max(1 - elapsed / 0.7, 0), max(1 - (VISIT_SECONDS - elapsed) / 0.7, 0)
        nose = (0.9 * (gone**2 - to_come**2), 0.0, 0.8)
        return Scene([lively(people[int(visit) % len(people)], nose, time, turn)])

    return script
