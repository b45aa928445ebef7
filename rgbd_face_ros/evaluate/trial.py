"""Enrol some samples, and identify others as stills."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rgbd_face_ros import methods
from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.frame import Array, Match
from rgbd_face_ros.recognize.evidence import probability
from rgbd_face_ros.settings.method import Settings

MODALITIES = ("depth", "texture", "fused")


@dataclass(frozen=True, eq=False)
class Outcome:
    """What was said about one probe. The defaults are those of a missed face."""

    probe: Sample
    stranger: bool  # no capture of this person was offered for enrolment
    ranks: tuple[float, ...] = (math.inf,) * len(MODALITIES)  # of the true person, from 1
    best_match: str | None = None
    name: str | None = None
    confidence: float = 0.0

    @property
    def right(self) -> bool:
        return self.best_match == self.probe.person


def trial(enrol: Sequence[Sample], probes: Iterable[Sample], settings: Settings) -> list[Outcome]:
    """As in real enrolment, a capture is stored only if it shows exactly one face."""
    offered = {each.person for each in enrol}
    stored: dict[str, list[Array]] = {}
    for each in enrol:
        if each.features is not None and len(each.faces) == 1:
            stored.setdefault(each.person, []).append(each.features)
    people = {name: np.array(stored[name]) for name in sorted(stored)}
    matcher = methods.fit(people, settings) if people else None
    outcomes = []
    for probe in probes:
        stranger = probe.person not in offered
        if matcher is None or probe.features is None:
            outcomes.append(Outcome(probe, stranger))
            continue
        match = matcher.match(probe.features)
        ranks = tuple(_rank(match, modality, probe.person) for modality in MODALITIES)
        confidence = probability(match.log_odds)
        name = match.best if confidence >= settings.min_confidence else None
        outcomes.append(Outcome(probe, stranger, ranks, match.best, name, confidence))
    return outcomes


def _rank(match: Match, modality: str, person: str) -> float:
    if person not in match.names:
        return math.inf
    order = np.argsort(-getattr(match, modality), kind="stable")
    return order.tolist().index(match.names.index(person)) + 1.0
