"""The default matcher."""

from collections.abc import Mapping

import numpy as np

from rgbd_face_ros.frame import Array, CanonicalFace, Match
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.settings.method import Settings


def describe(face: CanonicalFace) -> Array:
    radius = np.linalg.norm(face.points - chart.CENTRE, axis=2) * 1000 - 80
    cells = np.dstack([np.minimum(face.weight, 1), radius, np.log(face.texture + 4)])
    return cells[8:56, 10:32].ravel().astype(np.float16)


class DefaultMatcher:
    def __init__(self, people: Mapping[str, Array], settings: Settings) -> None:
        self._people = dict(people)

    def match(self, features: Array) -> Match:
        probe = features.astype(np.float32).reshape(-1, 5)
        scores = []
        for captures in self._people.values():
            cells = captures.astype(np.float32).reshape(len(captures), -1, 5)
            weight = cells[..., :1] * probe[:, :1] + 1e-6
            gap = cells[..., 1:] - probe[:, 1:]
            gap -= np.average(gap, 1, np.broadcast_to(weight, gap.shape))[:, None]
            mean = (np.abs(gap) * weight).sum(1) / weight.sum(1)
            scores.append(-np.log([mean[:, 0].min() + 0.01, mean[:, 1:].mean(1).min() + 0.01]))
        depth, texture = np.transpose(scores)
        fused = depth + texture
        return Match(tuple(self._people), depth, texture, fused, 8 * (fused.max() - 1.6), {})
