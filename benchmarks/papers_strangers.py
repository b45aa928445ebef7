"""Fit and check the weights with which the two published methods say "unknown"."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from papers_curtin import PROBES, TRAINING, curtin_samples
from papers_data import arguments, conditions, gallery_of, real_samples
from sklearn.linear_model import LogisticRegression

from rgbd_face_ros.evaluate.samples import Sample, described
from rgbd_face_ros.evaluate.splits import by_condition
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.evaluate.trial import trial as identify
from rgbd_face_ros.frame import Array
from rgbd_face_ros.recognize import portrait
from rgbd_face_ros.recognize.verification import LEAST_OVERLAP, WEIGHTS_FILE, weigh
from rgbd_face_ros.settings.method import Settings

SIZES = (1, 3, 20)
FITTED_SHARE = 0.003  # of strangers named in the worst case, which leaves a margin to 1%
FOLDS = 3
THRESHOLD = math.log(Settings().min_confidence / (1 - Settings().min_confidence))
_GREY = np.full((3, 3), 1 / 3)


class Trial(NamedTuple):
    """Every probe of one set against every person's enrolled captures."""

    label: str
    kind: str
    samples: list[Sample]
    enrolled: list[str]
    owners: Array  # of the probes, as indices into `measures`
    measures: list[Array]  # for each person, (probes, captures, measures)


def trials(data: Path, cache: Path | None, settings: Settings) -> Iterator[Trial]:
    wanted = conditions(TRAINING + PROBES[::4])
    sets = {
        "rap3df": (real_samples(data / "rap3df", cache), ["front", "left", "up"]),
        "cao": (real_samples(data / "cao", cache), [str(number) for number in range(24, 30)]),
        "simulated": (by_condition(curtin_samples(cache), wanted)[0], conditions(TRAINING)),
    }
    for name, (samples, enrolled) in sets.items():
        for kind in ("grey", "depth") if name == "cao" else ("color", "grey", "depth"):
            shown = described((_showing(each, kind) for each in samples), settings)
            for some in (enrolled, enrolled[:1]):
                yield _trial(f"{name}, {kind}, {len(some)}", kind, shown, some)


def _showing(sample: Sample, kind: str) -> Sample:
    """Depth stands for the dark too: the methods leave out a picture that is nearly black."""
    if kind == "color" or not sample.faces or sample.faces[0].colors is None:
        return sample
    grey = (sample.faces[0].colors @ _GREY).round().astype(np.uint8)
    face = replace(sample.faces[0], colors=grey if kind == "grey" else None)
    return replace(sample, faces=[face, *sample.faces[1:]])


def _trial(label: str, kind: str, samples: list[Sample], enrolled: list[str]) -> Trial:
    stored, others = by_condition(samples, enrolled)
    people, end = gallery_of(stored), slice(-portrait.LENGTH, None)
    captures = np.vstack(list(people.values()))[:, end]
    probes = [
        (list(people).index(each.person), portrait.compare(each.features[end], captures))
        for each in others
        if each.features is not None and each.person in people
    ]
    owners, measures = map(np.array, zip(*probes, strict=True))
    ends = np.cumsum([len(own) for own in people.values()])[:-1]
    by_person = np.split(measures[..., : portrait.KINDS[kind]], ends, axis=1)
    return Trial(label, kind, samples, enrolled, owners, by_person)


def fit(chosen: list[Trial], held_out: int | None) -> list[float]:
    """A logistic regression on pairs, made stricter until its worst trial meets FITTED_SHARE."""
    rows, labels, shares = [], [], []
    for trial in chosen:
        people = [p for p in range(len(trial.measures)) if p % FOLDS != held_out]
        for same in (False, True):
            wanted = (np.isin(trial.owners, people) & ((trial.owners == p) == same) for p in people)
            parts = [trial.measures[p][each] for p, each in zip(people, wanted, strict=True)]
            pairs = np.vstack([part[part[..., 0] >= LEAST_OVERLAP] for part in parts])
            rows.append(pairs[:: len(pairs) // 20_000 + 1])
            labels += [same] * len(rows[-1])
            shares += [10_000 / len(rows[-1])] * len(rows[-1])
    model = LogisticRegression(max_iter=1000).fit(np.vstack(rows), labels, shares)
    weights = [float(model.intercept_[0]), *model.coef_[0].tolist()]
    for trial in chosen:
        used = np.arange(len(trial.measures)) % FOLDS != held_out
        for size in SIZES:
            odds = stranger_odds(trial, weights, size, used, used)
            weights[0] -= max(float(np.quantile(odds, 1 - FITTED_SHARE)) - THRESHOLD, 0)
    return [round(weight, 3) for weight in weights]


def stranger_odds(
    trial: Trial, weights: list[float], size: int, strangers: Array, enrollable: Array
) -> Array:
    """Log odds in random galleries. A method picks one person; this takes the worst it could."""
    odds = np.column_stack([weigh(measures, weights) for measures in trial.measures])
    random, worst = np.random.default_rng(0), []
    for stranger in np.flatnonzero(strangers):
        others = np.setdiff1d(np.flatnonzero(enrollable), [stranger])
        galleries = random.permuted(np.tile(others, (100, 1)), axis=1)[:, :size]
        own = odds[trial.owners == stranger][:, galleries]
        worst.append(own.max(axis=2).ravel() - math.log(galleries.shape[1]))
    return np.concatenate(worst)


def strangers_named(trial: Trial, folds: list[list[float]], size: int) -> str:
    """Each stranger meets weights that were fitted without them."""
    fold = np.arange(len(trial.measures)) % FOLDS
    odds = [stranger_odds(trial, folds[k], size, fold == k, fold >= 0) for k in range(FOLDS)]
    return f"{100 * np.mean(np.concatenate(odds) >= THRESHOLD):.2f}"


def enrolled_named(trial: Trial, settings: Settings) -> str:
    """By the method itself, with the packaged weights and every second person enrolled."""
    people = sorted({each.person for each in trial.samples})[::2]
    own = [each for each in trial.samples if each.person in people]
    outcomes = identify(*by_condition(own, trial.enrolled), settings)
    return f"{100 * np.mean([each.name == each.probe.person for each in outcomes]):.0f}"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the packaged weights")
    options = parser.parse_args()
    if options.data is None:
        parser.error("--data is needed")
    both = [Settings(method=method) for method in ("sparse_paper", "pca_svm")]
    by_kind: dict[str, dict[str, list[Trial]]] = {settings.method: {} for settings in both}
    for settings in both:
        for trial in trials(options.data, options.cache, settings):
            by_kind[settings.method].setdefault(trial.kind, []).append(trial)
    if options.write:
        fitted = {m: {k: fit(t, None) for k, t in kinds.items()} for m, kinds in by_kind.items()}
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n")
    for settings in both:
        rows = []
        for chosen in by_kind[settings.method].values():
            folds = [fit(chosen, fold) for fold in range(FOLDS)]
            for trial in chosen:
                strangers = " / ".join(strangers_named(trial, folds, size) for size in SIZES)
                rows.append([trial.label, strangers, enrolled_named(trial, settings)])
        header = [
            "set, pictures, captures",
            "strangers named, 1 / 3 / 20 enrolled",
            "enrolled named",
        ]
        print_table([header, *rows], f"{settings.method}, in percent")


if __name__ == "__main__":
    main()
