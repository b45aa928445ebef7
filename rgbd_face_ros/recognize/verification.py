"""The decision "unknown" for the two published methods, neither of which has one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from rgbd_face_ros.canonical import default
from rgbd_face_ros.frame import Array, CanonicalFace, Face
from rgbd_face_ros.recognize import portrait
from rgbd_face_ros.recognize.descriptor import describe
from rgbd_face_ros.settings.method import Settings

Canonicalize = Callable[[Face, Settings], CanonicalFace]

WEIGHTS_FILE = Path(__file__).with_name("verification.json")  # benchmarks/papers_strangers.py
LEAST_OVERLAP = 0.1  # two scraps of a face always look alike
_NO_EVIDENCE = -20.0


def witnessed(canonicalize: Canonicalize) -> Canonicalize:
    """A method's own preprocessing, with the default's features of the same crop attached."""

    def with_witness(face: Face, settings: Settings) -> CanonicalFace:
        # The default's confidence is calibrated at its own settings, not at the paper's.
        witness = describe(default.canonicalize(face, Settings(reference=settings.reference)))
        return replace(canonicalize(face, settings), witness=witness)

    return with_witness


class Verifier:
    """Weighs a face against one person's captures. Each row of features ends in a portrait."""

    def __init__(self, method: str, people: Sequence[Array]) -> None:
        self._weights = _fitted()[method]
        self._portraits = [captures[:, -portrait.LENGTH :] for captures in people]
        self.lit = [portrait.kinds(portraits) > 0 for portraits in self._portraits]

    def can_use_color(self, features: Array) -> bool:
        """Whether this face and a capture of each person have a picture to compare."""
        is_lit = portrait.kinds(features[-portrait.LENGTH :])[0] > 0
        return bool(is_lit) and self.everyone_is_lit

    @property
    def everyone_is_lit(self) -> bool:
        return all(lit.any() for lit in self.lit)

    def log_odds(self, features: Array, person: int) -> float:
        probe, enrolled = features[-portrait.LENGTH :], self._portraits[person]
        kind, measures = evidence(probe, enrolled)
        # Each enrolled person is one more chance for a stranger to look like somebody.
        return float(weigh(measures, self._weights[kind]) - np.log(len(self._portraits)))


def evidence(probe: Array, enrolled: Array) -> tuple[str, Array]:
    """The most that both sides show, and the measures against each capture that shows it."""
    kinds = np.minimum(portrait.kinds(enrolled), portrait.kinds(probe))
    kind, count = list(portrait.KINDS.items())[kinds.max()]
    return kind, portrait.compare(probe, enrolled[kinds == kinds.max()])[:, :count]


def weigh(measures: Array, weights: Sequence[float]) -> Array:
    """The log odds from (..., captures, measures), were only this person enrolled."""
    each = measures @ np.array(weights[1:]) + weights[0]
    each[measures[..., 0] < LEAST_OVERLAP] = _NO_EVIDENCE
    log_odds: Array = np.logaddexp.reduce(each, axis=-1) - np.log(each.shape[-1])
    return log_odds


@cache
def _fitted() -> dict[str, dict[str, list[float]]]:
    weights: dict[str, dict[str, list[float]]] = json.loads(WEIGHTS_FILE.read_text())
    return weights
