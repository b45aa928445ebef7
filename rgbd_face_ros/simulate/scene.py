"""A scene, and the frame that a camera takes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

import cv2
import numpy as np

from rgbd_face_ros.frame import Frame
from rgbd_face_ros.simulate.light import GAMMA, Lighting
from rgbd_face_ros.simulate.mesh import Placed
from rgbd_face_ros.simulate.raster import Canvas
from rgbd_face_ros.simulate.room import furnish
from rgbd_face_ros.simulate.sensor import VGA, Sensor
from rgbd_face_ros.simulate.subject import Subject


class Thing(Protocol):
    def meshes(self) -> list[Placed]: ...


@dataclass(frozen=True)
class Scene:
    things: Sequence[Thing] = ()
    lighting: Lighting = field(default_factory=Lighting)
    room: int | None = 0  # the room's seed; None for empty space

    @property
    def subjects(self) -> list[Subject]:
        """The ground truth: who is there, and in what pose."""
        return [thing for thing in self.things if isinstance(thing, Subject)]


def render(scene: Scene, sensor: Sensor = VGA, seed: int = 0, stamp: float | None = None) -> Frame:
    """The same arguments give the same frame. `seed` chooses the sensor's noise."""
    lighting, usual = scene.lighting, Lighting()
    room = _empty_room(scene.room, sensor)
    # The room is drawn once, so it follows the amount of light but not its direction.
    gain = ((lighting.ambient + lighting.lamp) / (usual.ambient + usual.lamp)) ** (1 / GAMMA)
    color = room.color.copy() if gain == 1 else cv2.convertScaleAbs(room.color, alpha=gain)
    canvas = Canvas(room.camera, room.nearness.copy(), color)
    for thing in scene.things:
        for mesh, pose in thing.meshes():
            canvas.draw(mesh, pose, lighting)
    if lighting.tint != usual.tint:
        cv2.transform(color, np.diag([*lighting.tint, 1]), dst=color)
    return sensor.capture(canvas, seed, stamp)


@lru_cache(maxsize=8)
def _empty_room(seed: int | None, sensor: Sensor) -> Canvas:
    canvas = Canvas.blank(sensor.camera, sensor.height, sensor.width)
    for mesh in () if seed is None else furnish(seed):
        canvas.draw(mesh, np.eye(4), Lighting())
    return canvas
