import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbd_face_ros.frame import CanonicalFace, Match
from rgbd_face_ros.recognize.evidence import Evidence, decide, probability
from rgbd_face_ros.recognize.odds import best_log_odds

FACE = CanonicalFace(np.zeros((1, 1, 3)), np.zeros((1, 1, 3)), np.zeros((1, 1)), np.eye(4))
THRESHOLD = 3.5  # log odds


def match(name, log_odds):
    return Match((name,), np.zeros(1), np.zeros(1), np.zeros(1), log_odds, {})


def names(*frames):
    evidence = Evidence(0.0)
    return [
        evidence.decide(FACE, match(*frame), index / 30, probability(THRESHOLD)).name
        for index, frame in enumerate(frames)
    ]


def test_the_odds_are_those_of_bayes_rule():
    # A stranger has the prior 1/2, and each of two people 1/4.
    expected = (30 / 4) / (30 / 4 + 6 / 4 + 1 / 2)
    assert probability(best_log_odds(np.log([6, 30]), np.ones(2))) == pytest.approx(expected)


def test_without_colour_a_larger_gallery_asks_for_more_evidence():
    def margin(people):
        fused = np.r_[9.0, np.full(people - 1, -20.0)]
        return best_log_odds(fused, np.ones(people)) - best_log_odds(fused, np.zeros(people))

    assert margin(1) == 0
    assert 0 < margin(3) < margin(20) == pytest.approx(margin(1000))


def test_an_unknown_still_keeps_its_best_match():
    identity = decide(FACE, match("a", 0.0), 0.9)
    assert (identity.name, identity.best_match, identity.confidence) == (None, "a", 0.5)


@given(st.lists(st.floats(-30, THRESHOLD - 0.01), min_size=1, max_size=200))
def test_weak_frames_never_add_up_to_a_name(odds):
    assert not any(names(*(("a", each) for each in odds)))


def test_a_lucky_frame_does_not_name_a_stranger():
    assert not any(names(*[("a", -1)] * 30, ("a", 9), *[("a", -1)] * 5))


def test_a_name_holds_through_weak_frames():
    assert set(names(*[("a", 6)] * 10, *[("a", 1)] * 10)) == {"a"}


@pytest.mark.parametrize("successor", [("a", -3), ("b", -3), ("b", 1)])
def test_a_name_is_not_inherited(successor):
    assert names(*[("a", 9)] * 30, *[successor] * 5)[29:] == ["a", *[None] * 5]


def test_an_enrolled_successor_gets_their_own_name_at_once():
    assert names(*[("a", 9)] * 30, ("b", 9))[-2:] == ["a", "b"]
