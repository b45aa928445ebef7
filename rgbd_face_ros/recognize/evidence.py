"""From one frame's match to a name, gathering evidence along each track."""

import math
from dataclasses import dataclass, field

from rgbd_face_ros.frame import CanonicalFace, Identity, Match

_MEMORY = 1.0  # seconds
_CLIP = 8.0


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def decide(face: CanonicalFace, match: Match, min_confidence: float) -> Identity:
    """The answer for a still."""
    confidence = probability(match.log_odds)
    name = match.best if confidence >= min_confidence else None
    return Identity(face.track_id, name, match.best, confidence, face.pose, match)


@dataclass
class Evidence:
    """What the frames of one track have said."""

    stamp: float
    weight: float = 0.0
    support: dict[str, float] = field(default_factory=dict)

    def decide(
        self, face: CanonicalFace, match: Match, stamp: float, min_confidence: float
    ) -> Identity:
        keep = math.exp((self.stamp - stamp) / _MEMORY)
        self.stamp, self.weight = stamp, self.weight * keep + 1
        self.support = {name: value * keep for name, value in self.support.items()}
        vote = min(max(match.log_odds, -_CLIP), _CLIP) + _CLIP
        self.support[match.best] = self.support.get(match.best, 0.0) + vote
        best = max(self.support, key=self.support.__getitem__)
        confidence = probability(self.support[best] / self.weight - _CLIP)
        name = best if confidence >= min_confidence else None
        return Identity(face.track_id, name, best, confidence, face.pose, match)
