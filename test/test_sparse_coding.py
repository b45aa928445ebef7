"""DCS, the lasso and z-scores against independent oracles."""

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.stats import zscore
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LassoLars

from rgbd_face_ros.recognize.color_space import fit_color_space
from rgbd_face_ros.recognize.fusion import z_scores
from rgbd_face_ros.recognize.lasso import Dictionary, unit


def textures_of(labels, pixels):
    random = np.random.default_rng(1)
    people = random.normal(120, [20, 10, 4], (labels.max() + 1, pixels, 3))
    return people[labels] + random.normal(size=(len(labels), pixels, 3)) @ random.normal(
        0, 5, (3, 3)
    )


def assert_parallel(columns, expected):
    np.testing.assert_allclose(np.abs((unit(columns.T) * unit(expected.T)).sum(1)), 1, atol=1e-4)


def test_dcs_of_one_pixel_is_linear_discriminant_analysis():
    labels = np.repeat(np.arange(6), [9, 4, 7, 12, 5, 8])
    textures = textures_of(labels, 1)
    oracle = LinearDiscriminantAnalysis(solver="eigen").fit(textures[:, 0], labels)
    assert_parallel(fit_color_space(textures, labels), oracle.scalings_)


def test_dcs_solves_the_eigenproblem_of_the_colour_scatters():
    labels = np.tile(np.arange(5), 4)
    textures = textures_of(labels, 30)
    means = [textures[labels == person].mean(0) for person in range(5)]
    between = sum((mean - textures.mean(0)).T @ (mean - textures.mean(0)) for mean in means)
    within = sum((t - means[k]).T @ (t - means[k]) for t, k in zip(textures, labels, strict=True))
    mixes = fit_color_space(textures, labels)
    assert_parallel(mixes, eigh(between, within)[1][:, ::-1])
    whitened = mixes.T @ within @ mixes
    np.testing.assert_allclose(whitened / whitened[0, 0], np.eye(3), atol=1e-3)


@pytest.mark.parametrize(
    ("labels", "gain"), [([0], 1), ([0, 0, 0], 1), ([0, 1, 2], 1), ([0, 0, 1, 1], 0)]
)
def test_dcs_keeps_rgb_distances_when_there_is_nothing_to_learn(labels, gain):
    mixes = fit_color_space(gain * textures_of(np.array(labels), 10), np.array(labels))
    np.testing.assert_allclose(mixes.T @ mixes, np.eye(3), atol=1e-6)


def test_dcs_of_grey_images_is_one_channel():
    labels = np.tile(np.arange(3), 3)
    grey = textures_of(labels, 20)[..., :1].repeat(3, axis=-1)
    channels = np.abs(grey @ fit_color_space(grey, labels)).mean(axis=(0, 1))
    assert channels[0] > 1000 * channels[1:].max()


def alike_atoms(count):
    random = np.random.default_rng(2)
    vectors = unit(1 + random.normal(0, 0.3, (count + 1, 80)))
    return vectors[1:], vectors[0]


@pytest.mark.parametrize("count", [1, 60, 2100])
@pytest.mark.parametrize("penalty", [0.005, 0.05])
def test_lasso_matches_scikit_learn(count, penalty):
    atoms, query = alike_atoms(count)
    oracle = LassoLars(alpha=penalty / len(query), fit_intercept=False)
    oracle.fit(atoms.T.astype(float), query.astype(float))
    code = Dictionary(atoms, np.arange(count)).code(query, penalty)
    np.testing.assert_allclose(code, np.ravel(oracle.coef_), atol=5e-4)


def test_a_capture_enrolled_twice_changes_no_residual():
    atoms, query = alike_atoms(30)
    owners = np.arange(30) // 3
    once, twice = Dictionary(atoms, owners), Dictionary(np.tile(atoms, (2, 1)), np.tile(owners, 2))
    expected = once.residuals(query, once.code(query, 0.05))
    np.testing.assert_allclose(twice.residuals(query, twice.code(query, 0.05)), expected, atol=1e-3)


def test_residuals_use_each_persons_own_atoms():
    atoms, query = alike_atoms(30)
    owners = np.arange(30) % 10
    dictionary = Dictionary(atoms, owners)
    code = dictionary.code(query, 0.05)
    expected = [np.linalg.norm(query - (code * (owners == k)) @ atoms) for k in range(10)]
    np.testing.assert_allclose(dictionary.residuals(query, code), expected, atol=1e-6)


def test_an_empty_query_favours_nobody():
    dictionary = Dictionary(alike_atoms(6)[0], np.arange(6))
    query = unit(np.zeros(80))
    assert not z_scores(dictionary.residuals(query, dictionary.code(query, 0.05))).any()


def test_z_scores():
    scores = np.array([0.3, 0.9, 1.0, 0.7])
    np.testing.assert_allclose(z_scores(scores), zscore(scores))
    assert z_scores(np.array([0.4])).tolist() == [0]
