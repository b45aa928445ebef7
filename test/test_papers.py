"""Both published methods, from the crop of a simulated person to a name."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from rgbd_face_ros import methods
from rgbd_face_ros.canonical.pca_svm import face_image
from rgbd_face_ros.canonical.sparse_paper import crop_sphere
from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.frame import Face
from rgbd_face_ros.geometry.rigid import invert, pose_from, transform
from rgbd_face_ros.recognize import pca_svm
from rgbd_face_ros.recognize.evidence import probability
from rgbd_face_ros.settings import yaml_file
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import CLOSE_UP, still

SPARSE, SVM = Settings(method="sparse_paper"), Settings(method="pca_svm")
both = pytest.mark.parametrize("settings", [SPARSE, SVM], ids=["sparse_paper", "pca_svm"])


@cache
def face(person, take=0, yaw=0.0, lighting="room"):
    frame, subject = still(Person(person), take, lighting, CLOSE_UP, None, 1.0, yaw=yaw)
    return crop_face(frame, subject.pose, 1.0, 7)


def shown(face, picture):
    if picture == "grey":
        return replace(face, colors=face.colors[:, 1:2].repeat(3, axis=1))
    return replace(face, colors=None) if picture == "none" else face


@cache
def features(settings, person, take, picture="color"):
    return methods.features(shown(face(person, take), picture), settings)


def enrol(settings, people, takes, picture="color"):
    rows = {str(p): [features(settings, p, take, picture) for take in range(takes)] for p in people}
    return methods.fit({name: np.array(own) for name, own in rows.items()}, settings)


def is_named(match):
    return probability(match.log_odds) >= Settings().min_confidence


def test_parameter_files_select_the_methods_with_the_published_values():
    sparse, svm = (yaml_file.load(yaml_file.locate(name)) for name in ("sparse_paper", "pca_svm"))
    assert (sparse.method, svm.method) == ("sparse_paper", "pca_svm")
    assert (sparse.delta, sparse.lambda_, sparse.icp_iterations) == (0.002, 0.05, 6)


@both
@pytest.mark.parametrize("picture", ["color", "grey", "none"])
@pytest.mark.parametrize(("people", "takes"), [((1,), 1), ((1, 2), 1), ((1, 2, 3), 3)])
def test_ranks_the_enrolled_first_and_names_no_stranger(settings, picture, people, takes):
    matcher = enrol(settings, people, takes, picture)
    for person in people:
        match = matcher.match(features(settings, person, 3, picture))
        assert match.best == str(person)
        assert np.isfinite([match.depth, match.texture, match.fused]).all()
    assert not any(is_named(matcher.match(features(settings, p, 0, picture))) for p in (4, 5, 6))


@both
def test_names_one_person_from_one_capture(settings):
    assert is_named(enrol(settings, [1], 1).match(features(settings, 1, 3)))


@both
def test_the_odds_are_the_defaults_and_never_name_against_it(settings):
    people = (1, 2, 3)
    own, default = (
        enrol(each, people, 2).match(features(each, 1, 3)) for each in (settings, Settings())
    )
    assert own.log_odds == default.log_odds

    # The method's own features say 2, and the witness says 1.
    start = len(features(settings, 1, 3)) - len(features(Settings(), 1, 3))
    torn = np.r_[features(settings, 2, 3)[:start], features(settings, 1, 3)[start:]]
    match = enrol(settings, people, 2).match(torn)
    assert match.best == "2"
    assert match.log_odds < 0


@both
def test_a_dark_face_or_a_colourless_person_is_ranked_by_depth(settings):
    dark = methods.features(face(2, 3, lighting="dark"), settings)
    mixed = {"1": features(settings, 1, 0)[None], "2": features(settings, 2, 0, "none")[None]}
    for match in (
        enrol(settings, (1, 2, 3), 3).match(dark),
        methods.fit(mixed, settings).match(features(settings, 2, 3)),
    ):
        assert match.best == "2"
        np.testing.assert_array_equal(match.fused, match.depth)


@both
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_a_scrap_of_a_face_is_finite_and_gets_no_name(settings, count):
    whole = crop_sphere(face(1), 0.03)
    scrap = methods.features(Face(whole.points[:count], whole.colors[:count], whole.pose), settings)
    assert np.isfinite(scrap).all()
    assert not is_named(enrol(settings, [1], 1).match(scrap))


def test_sparse_canonical_face_survives_a_rigid_motion():
    before, motion = face(1), pose_from([0.2, -0.1, 0.3], [0.1, 0.3, -0.2, 1])
    after = replace(before, points=transform(motion, before.points), pose=motion @ before.pose)
    one, other = (methods.canonicalize(each, SPARSE) for each in (before, after))
    assert one.points.shape == one.texture.shape == (32, 32, 3)
    assert one.track_id == 7
    np.testing.assert_allclose(one.points, other.points, atol=5e-4)
    np.testing.assert_allclose(motion @ one.pose, other.pose, atol=1e-4)


def test_sparse_grid_spans_the_face_and_symmetry_completes_a_profile():
    profile = face(1, yaw=np.pi / 2)
    half = methods.canonicalize(profile, replace(SPARSE, symmetric_filling=False))
    points = transform(invert(half.pose), crop_sphere(profile, 0.08).points)
    for extreme in (np.min, np.max):
        corner = extreme(half.points[..., 1:], axis=(0, 1))
        np.testing.assert_allclose(corner, extreme(points[:, 1:], axis=0), atol=0.002)
    frontal, whole = (methods.canonicalize(each, SPARSE) for each in (face(1), profile))
    errors = [np.median(np.abs(each.points - frontal.points).sum(2)) for each in (whole, half)]
    assert errors[0] < errors[1] / 2


def test_svm_image_is_the_sensors_own_pixels():
    depth = np.random.default_rng(0).uniform(0.99, 1.01, (30, 40)).astype(np.float32)
    depth[10:14, 5:9] = 0
    rows, columns = np.nonzero(depth)
    points = np.c_[(columns - 20) / 365, (rows - 15) / 365, np.ones(len(rows))]
    points = (points * depth[rows, columns, None]).astype(np.float32)[::-1]
    image = face_image(Face(points, None, pose_from([0, 0, 1], [0, 0, 0, 1])))
    np.testing.assert_array_equal(image.depth, depth)


def test_svm_features_keep_the_distances_between_the_full_images():
    faces = [methods.canonicalize(face(p, take), SVM) for p in (1, 2) for take in range(3)]
    full = np.array([pca_svm.images(each) for each in faces])
    assert full.shape[1:] == (4, 256, 256)
    kept = np.array([pca_svm.spectra(each) for each in faces], np.float16).astype(float)
    np.testing.assert_allclose(pdist(kept), pdist(full.reshape(6, -1)), rtol=0.03)


@pytest.mark.parametrize("people", [2, 4])
def test_svm_scores_are_those_of_a_scikit_learn_pipeline(people):
    random, owners = np.random.default_rng(0), np.arange(20) % people
    vectors = random.normal(size=(people, 50))[owners] + random.normal(size=(20, 50))
    spread = np.sqrt(vectors.var(axis=0, ddof=1).sum())
    oracle = make_pipeline(
        PCA(19), FunctionTransformer(lambda x: x / spread), LinearSVC(C=10, dual=False)
    )
    probe = random.normal(size=50)
    expected = oracle.fit(vectors, owners).decision_function([probe]).ravel()
    scores = pca_svm.Classifier(vectors, owners).scores(probe)
    np.testing.assert_allclose(scores[-len(expected) :], expected, atol=1e-3)
