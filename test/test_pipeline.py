import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbd_face_ros import methods
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Face
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.rigid import head_pose, invert, transform
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.recognize.descriptor import DEPTH, PICTURE
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.stills import CLOSE_UP, enrolment_views, still
from rgbd_face_ros.simulate.subject import Subject

PEOPLE, STRANGERS = [Person(1), Person(2), Person(3)], [Person(seed) for seed in range(4, 10)]
DEFAULT = Settings()


def probe(person, **how):
    return still(person, seed=50, sensor=CLOSE_UP, **how)[0]


@cache
def views(person):
    return enrolment_views(person, sensor=CLOSE_UP)


@cache
def cropped(**how):
    return Cropper(DEFAULT).crop(probe(PEOPLE[0], **how))[0]


def enrolled(people):
    pipeline = Pipeline()
    for person in people:
        pipeline.enroll(person.name, views(person))
    return pipeline


@pytest.fixture(scope="module")
def pipeline():
    return enrolled(PEOPLE)


@pytest.mark.parametrize(
    "how",
    [{}, {"yaw": 1.0}, {"pitch": -0.5}, {"lighting": "dark"}, {"lighting": "strong"}],
)
def test_enrolled_people_are_named_and_strangers_are_not(pipeline, how):
    for person in PEOPLE + STRANGERS:
        (identity,) = pipeline.identify(probe(person, **how))
        assert identity.name == (person.name if person in PEOPLE else None)
        assert identity.best_match is not None


@pytest.mark.parametrize("how", [{"yaw": 1.57}, {"glasses": "sun"}, {"cover": "hand"}])
def test_a_half_hidden_face_still_ranks_first(pipeline, how):
    for person in PEOPLE:
        assert pipeline.identify(probe(person, **how))[0].best_match == person.name


@pytest.mark.parametrize("level", [0, 2, 128, 255])
def test_a_blank_picture_counts_as_none(pipeline, level):
    frame = probe(PEOPLE[0])
    (blank,) = pipeline.identify(replace(frame, color=np.full_like(frame.color, level)))
    (none,) = pipeline.identify(replace(frame, color=None))
    assert blank.match.log_odds == pytest.approx(none.match.log_odds, abs=0.01)


def test_a_grey_picture_does_not_count_against_a_colour_gallery(pipeline):
    frame = probe(PEOPLE[0])
    grey = replace(frame, color=np.repeat(frame.color[..., :1], 3, axis=2))
    assert pipeline.identify(grey)[0].name == PEOPLE[0].name


def test_nobody_then_one_capture_then_nobody():
    pipeline, person = Pipeline(), PEOPLE[0]
    (before,) = pipeline.identify(probe(person))
    assert (before.name, before.best_match, before.confidence) == (None, None, 0)
    assert pipeline.enroll("Zoë", views(person)[:1]) == 1
    assert pipeline.identify(probe(person))[0].name == "Zoë"
    assert [pipeline.identify(probe(other))[0].name for other in STRANGERS] == [None] * 6
    pipeline.gallery.forget("Zoë")
    assert pipeline.identify(probe(person))[0].name is None


def test_enrolment_refuses_two_faces_or_none():
    pipeline, pair = Pipeline(), [Subject(Person(k), (0.4 * k - 0.6, 0, 1)) for k in (1, 2)]
    with pytest.raises(InputError, match="2 faces"):
        pipeline.enroll("a", [probe(PEOPLE[0]), render(Scene(pair))])
    with pytest.raises(InputError, match="no face"):
        pipeline.enroll("a", [render(Scene())])
    assert pipeline.gallery.people() == {}


def test_the_order_of_enrolment_changes_nothing(pipeline):
    backwards = Pipeline()
    for person in PEOPLE[::-1]:
        backwards.enroll(person.name, views(person)[::-1])
    one, other = (each.identify(probe(PEOPLE[1]))[0].match for each in (pipeline, backwards))
    assert one.names == other.names
    assert np.array_equal(one.fused, other.fused)


def test_a_stranger_does_not_inherit_a_name(pipeline):
    script = sequences.replacement(PEOPLE[0], STRANGERS[0], at=0.5)
    names = [pipeline.identify(frame)[0].name for frame, _ in sequences.play(script, 1, CLOSE_UP)]
    assert names[5:] == [PEOPLE[0].name] * 10 + [None] * 15


def test_a_face_in_view_is_named_as_soon_as_it_is_enrolled():
    pipeline, frame = enrolled(PEOPLE[1:]), probe(PEOPLE[0])
    for index in range(20):
        assert pipeline.identify(replace(frame, stamp=index / 30))[0].name is None
    pipeline.enroll("new", views(PEOPLE[0]))
    assert pipeline.identify(replace(frame, stamp=20 / 30))[0].name == "new"


def test_the_reference_is_its_own_canonical_face():
    pose, reference = head_pose((0, 0, 1)), load_reference()
    points = transform(pose, reference.points[reference.normals[:, 0] > 0.1])
    canonical = methods.canonicalize(Face(points, None, pose), DEFAULT)
    expected = reference.surface[..., :3].reshape(64, 2, 64, 2, 3).mean(axis=(1, 3))
    errors = np.linalg.norm(canonical.points - expected, axis=2)[16:48, 16:48]
    assert errors.mean() < 0.0005


def test_symmetric_filling_supplies_the_far_cheek():
    def cheeks(**settings):
        weight = methods.canonicalize(cropped(yaw=1.4), Settings(**settings)).weight
        return sorted([weight[28:40, 12:22].mean(), weight[28:40, 42:52].mean()])

    assert cheeks(symmetric_filling=False)[0] < 0.01
    assert cheeks()[0] > 0.3


def test_a_larger_delta_keeps_fewer_mirrored_points():
    face, deltas = cropped(yaw=1.4), (0.001, 0.004, 0.02)
    seen = [methods.canonicalize(face, Settings(delta=delta)).weight.sum() for delta in deltas]
    assert seen[0] > seen[1] > seen[2]


@given(
    st.tuples(st.floats(-0.4, 0.4), st.floats(-0.3, 0.3), st.floats(0.7, 1.3)),
    st.floats(-0.5, 0.5),
)
def test_a_rigidly_moved_face_keeps_its_canonical_form(nose, roll):
    face = cropped()
    # It shows the camera the same side, as it must to have been seen.
    pose = head_pose(nose, roll=roll) @ invert(head_pose(face.pose[:3, 3])) @ face.pose
    moved = replace(face, points=transform(pose @ invert(face.pose), face.points), pose=pose)
    one, other = (methods.canonicalize(each, DEFAULT) for each in (face, moved))
    assert np.linalg.norm(one.points - other.points, axis=2)[16:48, 16:48].mean() < 0.0005
    first, second = (methods.describe(each, DEFAULT)[DEPTH].astype(float) for each in (one, other))
    assert first @ second > 0.95


@given(st.integers(0, 40), st.floats(0.001, 1), st.booleans())
def test_a_scrap_of_points_is_finite_and_nobody(pipeline, count, spread, colored):
    rng = np.random.default_rng(count)
    points = rng.normal((0, 0, 1), spread, (count, 3)).astype(np.float32)
    colors = rng.integers(256, size=(count, 3), dtype=np.uint8) if colored else None
    canonical = methods.canonicalize(Face(points, colors, head_pose((0, 0, 1))), DEFAULT)
    assert all(np.isfinite(each).all() for each in (canonical.points, canonical.texture))
    (identity,) = pipeline.recognizer.recognize([canonical], None)
    assert identity.name is None
    assert 0 <= identity.confidence <= 0.5


def test_brightness_and_tint_hardly_change_the_features():
    face = cropped()
    tinted = replace(face, colors=(face.colors * (0.7, 0.6, 0.55)).astype(np.uint8))
    one, other = (methods.features(each, DEFAULT).astype(float) for each in (face, tinted))
    assert one[: PICTURE.start] @ other[: PICTURE.start] > 1.98


def test_features_are_keyed_by_what_makes_them():
    changes = [{}, {"delta": 0.003}, {"icp_iterations": 2}, {"method": "pca_svm"}]
    assert len({methods.feature_key(Settings(**each)) for each in changes}) == 4
    assert methods.feature_key(Settings(lambda_=0.2)) == methods.feature_key(DEFAULT)


def test_a_change_to_a_gallery_that_had_long_been_still_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr("rgbd_face_ros.gallery.database._COARSEST_CLOCK", 0.05)
    pipeline, frame = Pipeline(gallery=Gallery(tmp_path / "people.db")), probe(PEOPLE[0])
    pipeline.enroll("a", views(PEOPLE[0]))
    time.sleep(0.1)
    assert [pipeline.identify(frame)[0].name for _ in range(2)] == ["a", "a"]
    Gallery(tmp_path / "people.db").forget("a")
    time.sleep(0.1)
    assert pipeline.identify(frame)[0].name is None
