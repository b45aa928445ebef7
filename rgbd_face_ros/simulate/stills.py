"""Single captures, none of them posed or lit exactly like another."""

import itertools
import zlib
from collections.abc import Iterator
from dataclasses import replace
from math import radians
from typing import Any

import numpy as np

from rgbd_face_ros.frame import Frame
from rgbd_face_ros.simulate.light import LIGHTINGS, Lighting
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.sensor import VGA, Sensor
from rgbd_face_ros.simulate.subject import Subject

CLOSE_UP = Sensor(240, 240, focal=525)  # the middle of a VGA frame

# Standard deviations from one capture to the next.
_PLACE = 0.02  # of the distance
_ANGLE = np.radians(3)
_STRENGTH = 0.2
_BRIGHTNESS = 0.06
_COLOR_CAST = 0.021
_LAMP_DIRECTION = 0.12

# Arguments of `still`. Any number of views from the top makes a fair enrolment.
VIEWS: dict[str, dict[str, Any]] = {
    "front": {},
    "left": {"yaw": radians(30)},
    "right": {"yaw": radians(-30)},
    "up": {"pitch": radians(20)},
    "down": {"pitch": radians(-20)},
    "smile": {"expression": "smile"},
    "far_left": {"yaw": radians(55)},
    "far_right": {"yaw": radians(-55)},
    "surprise": {"expression": "surprise"},
    "tilted": {"roll": radians(20)},
    "open_mouth": {"expression": "open_mouth"},
    "side_light": {"lighting": "side"},
    "low_light": {"lighting": "low"},
    "strong_light": {"lighting": "strong"},
    "left_profile": {"yaw": radians(90)},
    "right_profile": {"yaw": radians(-90)},
    "glasses": {"glasses": "clear"},
    "sunglasses": {"glasses": "sun"},
    "hand": {"cover": "hand"},
    "paper": {"cover": "paper"},
    "dark": {"lighting": "dark"},
}


def vary(lighting: Lighting, rng: np.random.Generator) -> Lighting:
    """The same lighting at another moment."""
    tint = rng.lognormal(0, _BRIGHTNESS) * rng.lognormal(0, _COLOR_CAST, 3)
    direction = rng.normal(lighting.direction, _LAMP_DIRECTION)
    return replace(lighting, tint=tuple(tint), direction=tuple(direction))


def still(
    person: Person,
    seed: int = 0,
    lighting: str = "room",
    sensor: Sensor = VGA,
    room: int | None = 0,
    distance: float = 0.9,
    **fields: Any,
) -> tuple[Frame, Subject]:
    """A capture of someone who was asked to pose as `Subject(person, **fields)`, and the truth."""
    asked = Subject(person, **{"nose": (0.0, 0.02, distance), **fields})
    angles = [asked.yaw, asked.pitch, asked.roll]
    numbers = np.array([*asked.nose, *angles], float).tobytes()
    words = f"{lighting} {asked.expression} {asked.glasses} {asked.cover}".encode()
    rng = np.random.default_rng([person.seed, seed, zlib.crc32(numbers + words)])
    yaw, pitch, roll = rng.normal(angles, _ANGLE)
    subject = replace(
        asked,
        nose=tuple(rng.normal(asked.nose, _PLACE * asked.nose[2])),
        yaw=yaw,
        pitch=pitch,
        roll=roll,
        strength=asked.strength * float(np.clip(rng.normal(1, _STRENGTH), 0.5, 1.4)),
    )
    scene = Scene([subject], vary(LIGHTINGS[lighting], rng), room)
    return render(scene, sensor, int(rng.integers(2**31))), subject


def views(person: Person, count: int, sensor: Sensor = VGA) -> Iterator[tuple[str, Frame, Subject]]:
    """Captures of the first `count` views, with their names. Past the last, they start again."""
    for index, name in zip(range(count), itertools.cycle(VIEWS)):
        lap = index // len(VIEWS)
        frame, subject = still(person, index, sensor=sensor, **VIEWS[name])
        yield f"{name}_{lap + 1}" if lap else name, frame, subject


def enrolment_views(person: Person, count: int = 9, sensor: Sensor = VGA) -> list[Frame]:
    return [frame for _, frame, _ in views(person, count, sensor)]
