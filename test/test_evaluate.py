import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from rgbd_face_ros.evaluate import metrics, splits
from rgbd_face_ros.evaluate.samples import Sample, sample
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.evaluate.trial import Outcome, trial
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.stills import CLOSE_UP, enrolment_views
from rgbd_face_ros.simulate.subject import Subject


def outcome(person, best, confidence, ranks=(math.inf,) * 3, condition="front"):
    probe = Sample(person, condition, "", ["a face"] if best else [])
    name = best if confidence >= 0.95 else None
    return Outcome(probe, person == "stranger", ranks, best, name, confidence)


OUTCOMES = [
    outcome("a", "a", 0.99, (1, 2, 1)),
    outcome("a", "a", 0.6, (1, 1, 1), "left"),
    outcome("b", "a", 0.96, (1, 2, 2)),
    outcome("b", None, 0.0, condition="left"),
    outcome("stranger", "b", 0.97),
    outcome("stranger", "a", 0.55),
]


def test_the_summary_counts_a_missed_face_as_an_error():
    assert metrics.summary(OUTCOMES) == pytest.approx(
        {"probes": 4, "found": 500 / 6, "depth": 75, "texture": 25, "fused": 50, "named": 25}
        | {"misnamed": 25, "stranger_probes": 2, "strangers_named": 50}
    )
    assert metrics.by_condition(OUTCOMES)["left"]["strangers_named"] is None


def test_the_cmc_never_reaches_a_missed_face():
    assert metrics.cmc(OUTCOMES) == {"depth": [75, 75], "texture": [25, 75], "fused": [50, 75]}


def test_wrong_names_are_the_worst_errors_and_an_unnamed_stranger_is_none():
    assert [each.confidence for each in metrics.errors(OUTCOMES)] == [0.97, 0.96, 0]
    pairs = [(each["person"], each["taken_for"]) for each in metrics.confusions(OUTCOMES)]
    assert pairs == [("stranger", "b"), ("b", "a")]


def test_calibration_counts_a_strangers_best_match_as_wrong():
    middle = metrics.calibration(OUTCOMES)[0]
    expected = {"from": 0.5, "to": 0.7, "probes": 2, "confidence": 57.5, "right": 50}
    assert middle == pytest.approx(expected)


LEVELS = st.lists(st.sampled_from([0, 0.1, 0.5, 0.9, 1.0]), min_size=1, max_size=8)


@given(LEVELS, LEVELS)
def test_without_confusions_the_open_set_curve_is_the_roc(own, strangers):
    outcomes = [outcome("a", "a", level) for level in own]
    outcomes += [outcome("stranger", "a", level) for level in strangers]
    truth = [each.right for each in outcomes]
    false, true, _ = roc_curve(truth, own + strangers, drop_intermediate=False)
    curve = metrics.open_set(outcomes)
    assert curve["strangers_named"] == pytest.approx(100 * false[1:])
    assert curve["named"] == pytest.approx(100 * true[1:])


@given(st.lists(st.sampled_from("abs"), max_size=30), st.integers(2, 8))
def test_folds_probe_everything_once_and_never_enrol_a_probe_or_a_stranger(owners, count):
    samples = [Sample(person, "", "", []) for person in owners]
    folds = splits.folds(samples, count, strangers={"s"})
    assert Counter(each for _, probes in folds for each in probes) == Counter(samples)
    for enrol, probes in folds:
        assert set(enrol) == {each for each in samples if each.person != "s"} - set(probes)
        assert sum(each.person == "a" for each in probes) <= math.ceil(owners.count("a") / count)


def test_a_trial_says_what_the_pipeline_says():
    settings, pipeline, enrol, probes = Settings(), Pipeline(), [], []
    for person in map(Person, (1, 2, 3)):
        *frames, probe = enrolment_views(person, 4, CLOSE_UP)
        probes.append((probe, sample(probe, settings, person.name)))
        if person.seed < 3:
            pipeline.enroll(person.name, frames)
            enrol += [sample(frame, settings, person.name) for frame in frames]
    outcomes = trial(enrol, [each for _, each in probes], settings)
    assert [(each.stranger, each.ranks[-1]) for each in outcomes] == [
        (False, 1),
        (False, 1),
        (True, np.inf),
    ]
    for (frame, _), said in zip(probes, outcomes, strict=True):
        (identity,) = pipeline.identify(frame)
        assert (said.name, said.best_match) == (identity.name, identity.best_match)
        assert said.confidence == pytest.approx(identity.confidence, abs=0.01)


def test_a_capture_of_two_people_enrols_neither_and_that_is_an_error():
    pair = [Subject(Person(1), (-0.25, 0, 1)), Subject(Person(2), (0.25, 0, 1))]
    both = sample(render(Scene(pair, room=None)), Settings(), "sim-01")
    (said,) = trial([both], [both], Settings())
    assert len(both.faces) > 1
    assert metrics.rank_rate([said]) == 0


def test_a_table_keeps_markup_as_text(capsys):
    print_table([["[b]who", "rate"], ["[red]:smile:[/]", 12.34], ["x", None]])
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in capsys.readouterr().out.splitlines()
    ]
    assert [rows[0], *rows[2:]] == [["[b]who", "rate"], ["[red]:smile:[/]", "12.3"], ["x", "-"]]
