"""Single captures, none of them posed or lit exactly like another."""

import zlib
from dataclasses import replace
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
_COLOR_CAST = 0.015
_LAMP_DIRECTION = 0.12

# Yaw and pitch in degrees, and the expression.
_ENROLMENT = [
    (0, 0, "neutral"),
    (30, 0, "neutral"),
    (-30, 0, "neutral"),
    (0, 20, "neutral"),
    (0, -20, "neutral"),
    (0, 0, "smile"),
    (55, 0, "neutral"),
    (-55, 0, "neutral"),
    (0, 0, "surprise"),
]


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


def enrolment_views(person: Person, count: int = 9, sensor: Sensor = VGA) -> list[Frame]:
    """What a willing person shows a camera, the frontal view first."""
    frames = []
    for index in range(count):
        yaw, pitch, expression = _ENROLMENT[index % len(_ENROLMENT)]
        angles: dict[str, Any] = {"yaw": np.radians(yaw), "pitch": np.radians(pitch)}
        frames.append(still(person, index, sensor=sensor, expression=expression, **angles)[0])
    return frames
