"""Figures from outcomes. Rates are in percent, and None where there is nothing to count."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rgbd_face_ros.evaluate.trial import MODALITIES, Outcome

_MOST_RANKS = 20
_CONFIDENCE_BINS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1.0)


def percent(flags: Iterable[Any]) -> float | None:
    values = [bool(flag) for flag in flags]
    return 100 * sum(values) / len(values) if values else None


def rank_rate(outcomes: Iterable[Outcome], modality: str = "fused", rank: int = 1) -> float | None:
    """Probes of enrolled people with the true person at this rank or better."""
    index = MODALITIES.index(modality)
    return percent(each.ranks[index] <= rank for each in outcomes if not each.stranger)


def summary(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    enrolled = [each for each in outcomes if not each.stranger]
    strangers = [each for each in outcomes if each.stranger]
    return {
        "probes": len(enrolled),
        "found": percent(each.probe.faces for each in outcomes),
        **{modality: rank_rate(outcomes, modality) for modality in MODALITIES},
        "named": percent(each.name and each.right for each in enrolled),
        "misnamed": percent(each.name and not each.right for each in enrolled),
        "stranger_probes": len(strangers),
        "strangers_named": percent(each.name for each in strangers),
    }


def by_condition(outcomes: Iterable[Outcome]) -> dict[str, dict[str, Any]]:
    """A summary for each condition, in order of appearance."""
    groups: dict[str, list[Outcome]] = {}
    for each in outcomes:
        groups.setdefault(each.probe.condition, []).append(each)
    return {condition: summary(group) for condition, group in groups.items()}


def cmc(outcomes: Sequence[Outcome]) -> dict[str, list[float | None]]:
    """The cumulative match characteristic of each modality, from rank 1."""
    people = {each.probe.person for each in outcomes if not each.stranger}
    ranks = range(1, min(len(people), _MOST_RANKS) + 1)
    return {kind: [rank_rate(outcomes, kind, rank) for rank in ranks] for kind in MODALITIES}


def open_set(outcomes: Sequence[Outcome]) -> dict[str, list[float]]:
    """Who would be named at each threshold, from the strictest. Empty without both kinds."""
    strangers = sum(each.stranger for each in outcomes)
    enrolled = len(outcomes) - strangers
    answered = [each for each in outcomes if each.best_match and strangers and enrolled]
    thresholds = np.unique([each.confidence for each in answered])[::-1]

    def at_least(kept: Iterable[Outcome], total: int) -> list[float]:
        levels = np.sort([each.confidence for each in kept])
        counts = len(levels) - np.searchsorted(levels, thresholds)
        return [100 * count / total for count in counts.tolist()]

    return {
        "threshold": thresholds.tolist(),
        "named": at_least((each for each in answered if each.right), enrolled),
        "strangers_named": at_least((each for each in answered if each.stranger), strangers),
    }


def calibration(outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    """For each band of confidence that occurs, how often the best match was right."""
    bands: dict[int, list[Outcome]] = {}
    for each in outcomes:
        if each.best_match:
            band = int(np.digitize(each.confidence, _CONFIDENCE_BINS[1:-1]))
            bands.setdefault(band, []).append(each)
    return [
        {
            "from": _CONFIDENCE_BINS[band],
            "to": _CONFIDENCE_BINS[band + 1],
            "probes": len(group),
            "confidence": 100 * float(np.mean([each.confidence for each in group])),
            "right": percent(each.right for each in group),
        }
        for band, group in sorted(bands.items())
    ]


def errors(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """The worst first: wrong names, then wrong best matches, then missed faces."""
    wrong = [each for each in outcomes if not each.right and (each.name or not each.stranger)]
    return sorted(wrong, key=lambda each: (each.best_match is None, -each.confidence))


def confusions(outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    """Who was taken for whom, the most frequent first."""
    wrong = [each for each in errors(outcomes) if each.best_match]
    counts = Counter((each.probe.person, each.best_match) for each in wrong)
    named = Counter((each.probe.person, each.name) for each in wrong)
    return [
        {"person": person, "taken_for": other, "probes": count, "named": named[person, other]}
        for (person, other), count in counts.most_common()
    ]


def results(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Every figure, as `rgbd-face evaluate --json` prints it."""
    return {
        "overall": summary(outcomes),
        "conditions": dict(sorted(by_condition(outcomes).items())),
        "cmc": cmc(outcomes),
        "open_set": open_set(outcomes),
        "calibration": calibration(outcomes),
        "confusions": confusions(outcomes),
        "probes": [
            {
                "source": each.probe.source,
                "person": each.probe.person,
                "stranger": each.stranger,
                "best_match": each.best_match,
                "name": each.name,
                "confidence": each.confidence,
            }
            for each in outcomes
        ],
    }
