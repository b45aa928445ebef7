"""The decision "unknown" for the two published methods.

Both always name somebody, and their scores only rank the enrolled people. So each face also
carries the default method's features as a witness, which is asked about the person ranked first.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from rgbd_face_ros.canonical import default
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, CanonicalFace, Face
from rgbd_face_ros.recognize.default import DefaultMatcher
from rgbd_face_ros.recognize.descriptor import describe
from rgbd_face_ros.settings.method import Settings

Canonicalize = Callable[[Face, Settings], CanonicalFace]


def witnessed(canonicalize: Canonicalize) -> Canonicalize:
    """A method's own preprocessing, with the default's features of the same crop attached."""

    def with_witness(face: Face, settings: Settings) -> CanonicalFace:
        # The default's confidence is calibrated at its own settings, not at the paper's.
        witness = describe(default.canonicalize(face, Settings(reference=settings.reference)))
        return replace(canonicalize(face, settings), witness=witness)

    return with_witness


def features_of(parts: list[Array], canonical: CanonicalFace) -> Array:
    """A method's own features, then the witness."""
    if canonical.witness is None:
        raise InputError("A canonical face lacks its witness. Make it with `methods.canonicalize`.")
    return np.concatenate([*(part.ravel() for part in parts), canonical.witness]).astype(np.float16)


class Verifier:
    """The default method's odds for another method's choice.

    They never exceed the odds of the default's own choice, so no more strangers get a name.
    `start` is where the witness begins in a row of features.
    """

    def __init__(self, people: Mapping[str, Array], start: int) -> None:
        self._start = start
        self._default = DefaultMatcher(
            {name: own[:, start:] for name, own in people.items()}, Settings()
        )

    def log_odds(self, features: Array, name: str) -> float:
        match = self._default.match(features[self._start :])
        if name == match.best:
            return match.log_odds
        # The default's fused scores are log odds, and it prefers someone else by this much.
        behind = match.fused.max() - match.fused[match.names.index(name)]
        return min(match.log_odds, 0.0) - float(behind)
