"""Fit the weights of fusion on people whom the descriptors never saw."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from rgbd_face_ros.frame import Array
from rgbd_face_ros.recognize.default import DefaultMatcher
from rgbd_face_ros.settings.method import Settings

_PRIOR = 0.005  # that a pair is one person: names are given where false pairs are rare


class Cohort(NamedTuple):
    """Features (people, captures, length) to enrol, and of the same captures as probes."""

    name: str
    enrol: Array
    probe: Array
    weight: float


class Trial(NamedTuple):
    cues: Array  # a row for each enrolled person
    truth: int  # the probe's row; -1 for a stranger


def trials(cohort: Cohort, size: int, rounds: int, rng: np.random.Generator) -> Iterator[Trial]:
    """Random galleries of `size` people, each probed by its own people and by strangers."""
    people, captures = cohort.enrol.shape[:2]
    size = min(size, people - 3)
    for _ in range(rounds):
        order, views = rng.permutation(people), rng.permutation(captures)
        count = min(rng.choice([1, 3, 3, 6]), captures - 1)
        gallery = {str(person): cohort.enrol[person, views[:count]] for person in order[:size]}
        matcher = DefaultMatcher(gallery, Settings())
        for row in [*rng.integers(size, size=4), *rng.integers(size, people, 12)]:
            probe = cohort.probe[order[row], rng.choice(views[count:] if row < size else views)]
            scores, _ = matcher.compare(probe.astype(np.float32))
            yield Trial(scores.cues(), row if row < size else -1)


def fit_odds(groups: list[tuple[list[Trial], float]]) -> list[float]:
    """Logistic regression over every pair of a probe and an enrolled person."""
    rows, labels, weights = [], [], []
    for group, weight in groups:
        same = np.concatenate([np.arange(len(each.cues)) == each.truth for each in group])
        rows += [each.cues for each in group]
        labels.append(same)
        weights.append(weight * np.where(same, _PRIOR / same.sum(), (1 - _PRIOR) / (~same).sum()))
    model = LogisticRegression(C=1e7, fit_intercept=False, max_iter=500, solver="newton-cholesky")
    model.fit(np.concatenate(rows), np.concatenate(labels), np.concatenate(weights))
    fitted = model.coef_[0]
    fitted[0] -= np.log(_PRIOR / (1 - _PRIOR))
    return [round(float(value), 3) for value in fitted]
