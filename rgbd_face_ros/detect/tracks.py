"""Follow faces from frame to frame, so that each keeps its id."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from rgbd_face_ros.frame import Array

_LOST_AFTER = 0.4  # seconds: too short for one person to take another's place
_GATE = 0.1  # from where the face was expected
_UNFORESEEN_SPEED = 0.5  # metres a second by which the gate widens


@dataclass
class Track:
    id: int
    pose: Array
    stamp: float
    velocity: Array = field(default_factory=lambda: np.zeros(3))

    def expected(self, stamp: float) -> Array:
        pose = self.pose.copy()
        pose[:3, 3] += self.velocity * (stamp - self.stamp)
        return pose

    def move(self, pose: Array, stamp: float) -> None:
        if stamp > self.stamp:
            measured = (pose[:3, 3] - self.pose[:3, 3]) / (stamp - self.stamp)
            self.velocity = (self.velocity + measured) / 2
        self.pose, self.stamp = pose, stamp


class Tracker:
    """Ids count from 1 and are never used again."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids = count(1)

    def expected(self, stamp: float) -> list[Array]:
        """Forget tracks that are lost or from the future, and say where the rest should be."""
        self._tracks = [track for track in self._tracks if 0 <= stamp - track.stamp <= _LOST_AFTER]
        return [track.expected(stamp) for track in self._tracks]

    def assign(self, poses: list[Array], stamp: float) -> list[int]:
        """The track id of each pose. The nearest pairs are settled first."""
        pairs = sorted(
            (float(np.linalg.norm(pose[:3, 3] - expected[:3, 3])), face, index)
            for index, expected in enumerate(self.expected(stamp))
            for face, pose in enumerate(poses)
        )
        ids: dict[int, int] = {}
        for distance, face, index in pairs:
            track = self._tracks[index]
            gate = _GATE + _UNFORESEEN_SPEED * (stamp - track.stamp)
            if distance < gate and face not in ids and track.id not in ids.values():
                ids[face] = track.id
                track.move(poses[face], stamp)
        for face, pose in enumerate(poses):
            if face not in ids:
                ids[face] = next(self._ids)
                self._tracks.append(Track(ids[face], pose, stamp))
        return [ids[face] for face in range(len(poses))]
