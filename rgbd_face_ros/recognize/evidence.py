"""From a match to a name: at once for a still, and by gathering evidence along a track."""

import math
from dataclasses import dataclass, field

from rgbd_face_ros.frame import CanonicalFace, Identity, Match

# Frames of one track share their errors, so their log odds are averaged and never summed:
# a stranger gains nothing by staying.
_MEMORY = 1.5  # seconds
_LEAST, _MOST = -4.0, 12.0  # the range of one frame's vote
_DOUBT = 0.2  # frames' worth of even odds that a new track starts with
_HOLD = 3.0  # by how much the log odds may sag before a name is taken back
_BREAK = 6.0  # a vote that falls by this much at once, to below even, is somebody else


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
    _frames: float = 0.0
    _support: dict[str, float] = field(default_factory=dict)  # the votes, counted from _LEAST
    name: str | None = None
    _last_votes: dict[str, float] = field(default_factory=dict)

    def decide(
        self, face: CanonicalFace, match: Match, stamp: float, min_confidence: float
    ) -> Identity:
        votes = {match.best: min(max(match.log_odds, _LEAST), _MOST)}
        keep = 0.0 if self._is_somebody_else(votes) else math.exp((self.stamp - stamp) / _MEMORY)
        self.stamp, self._last_votes, self._frames = stamp, votes, self._frames * keep + 1
        self._support = {
            name: keep * sum for name, sum in self._support.items() if keep * sum > 0.1
        }
        self._support[match.best] = self._support.get(match.best, 0.0) + votes[match.best] - _LEAST

        best = max(self._support, key=self._support.__getitem__)
        log_odds = (self._support[best] + _LEAST * self._frames) / (self._frames + _DOUBT)
        vote = votes.get(best, _LEAST)
        if best == self.name:
            named = probability(log_odds + _HOLD) >= min_confidence and vote > _LEAST
        else:
            named = probability(min(log_odds, vote)) >= min_confidence
        self.name = best if named else None
        return Identity(face.track_id, self.name, best, probability(log_odds), face.pose, match)

    def _is_somebody_else(self, votes: dict[str, float]) -> bool:
        """Whether the odds of the last frame's best match have just collapsed."""
        return any(
            votes.get(name, _LEAST) < min(before - _BREAK, 0)
            for name, before in self._last_votes.items()
        )
