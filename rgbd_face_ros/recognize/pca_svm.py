"""RGB and depth concatenated, reduced by PCA, and classified by a multi-class SVM."""

import warnings
from collections.abc import Mapping

import cv2
import numpy as np

from rgbd_face_ros.canonical.pca_svm import RADIUS, SIZE
from rgbd_face_ros.frame import Array, CanonicalFace, Match
from rgbd_face_ros.recognize.color_space import DARK
from rgbd_face_ros.recognize.verification import Verifier, features_of
from rgbd_face_ros.settings.method import Settings

# The paper gives neither these two nor the SVM's kernel.
_COMPONENTS = 100
_SVM_C = 10.0
# An image enlarged from a sensor's few pixels has next to nothing beyond its lowest frequencies.
# Keeping only those preserves distances, and so PCA, in a sixteenth of the memory.
_FREQUENCIES = 64
_COSINES = cv2.dct(np.eye(SIZE, dtype=np.float32), flags=cv2.DCT_ROWS)[:, :_FREQUENCIES].copy()
_DEPTH = slice(0, _FREQUENCIES**2)
_TEXTURE = slice(_FREQUENCIES**2, 4 * _FREQUENCIES**2)
_BOTH = slice(0, 4 * _FREQUENCIES**2)


def describe(canonical: CanonicalFace) -> Array:
    return features_of([spectra(canonical)], canonical)


def spectra(canonical: CanonicalFace) -> Array:
    """The four 256 x 256 images as cosine coefficients, end to end."""
    return np.concatenate([(_COSINES.T @ image @ _COSINES).ravel() for image in images(canonical)])


def images(canonical: CanonicalFace) -> list[Array]:
    """Depth, red, green and blue, each from 0 to 1."""
    behind_nose = canonical.points @ canonical.pose[2, :3].astype(np.float32)
    return [nearness(behind_nose), *cv2.split(canonical.texture / np.float32(255))]


def nearness(behind_nose: Array) -> Array:
    """Depth as a picture. It is taken from the nose, since where someone sits is no identity."""
    return np.asarray(0.5 - behind_nose / (2 * RADIUS), np.float32)


class Classifier:
    """PCA, then a linear SVM for each person against the rest. `owners` counts from 0."""

    def __init__(self, vectors: Array, owners: Array) -> None:
        from sklearn.decomposition import PCA
        from sklearn.svm import LinearSVC

        vectors = vectors.astype(np.float32)
        self._mean = vectors.mean(axis=0)
        self._axes = np.zeros((1, vectors.shape[1]), np.float32)
        self._weights, self._bias = np.zeros((owners.max() + 1, 1)), np.zeros(1)
        if owners.max() == 0 or (vectors == vectors[0]).all():
            return  # nothing to tell apart
        pca = PCA(min(_COMPONENTS, len(vectors) - 1), svd_solver="randomized", random_state=0)
        pca.fit(vectors)
        spread = np.sqrt(pca.explained_variance_.sum())  # so that C means the same for any input
        self._axes = np.ascontiguousarray(pca.components_ / spread, np.float32)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")  # one capture each
            svm = LinearSVC(C=_SVM_C, dual=False).fit((vectors - self._mean) @ self._axes.T, owners)
        sides = np.array([-1, 1] if owners.max() == 1 else [1])  # two people share one boundary
        self._weights, self._bias = sides[:, None] * svm.coef_, sides * svm.intercept_

    def scores(self, vector: Array) -> Array:
        scores: Array = self._weights @ (self._axes @ (vector - self._mean)) + self._bias
        return scores


class SvmMatcher:
    def __init__(self, people: Mapping[str, Array], settings: Settings) -> None:
        self._names = tuple(people)
        self._verifier = Verifier(people, _BOTH.stop)
        captures = np.concatenate(list(people.values()))
        owners = np.repeat(np.arange(len(people)), [len(own) for own in people.values()])
        self._depth = Classifier(captures[:, _DEPTH], owners)
        lit = _is_lit(captures)
        self._all_have_color = len(np.unique(owners[lit])) == len(people)
        if self._all_have_color:
            self._texture = Classifier(captures[lit, _TEXTURE], owners[lit])
            self._both = Classifier(captures[lit, _BOTH], owners[lit])

    def match(self, features: Array) -> Match:
        fused = depth = self._depth.scores(features[_DEPTH])
        texture = np.zeros(len(self._names))
        if self._all_have_color and _is_lit(features):
            texture = self._texture.scores(features[_TEXTURE])
            fused = self._both.scores(features[_BOTH])
        log_odds = self._verifier.log_odds(features, self._names[np.argmax(fused)])
        return Match(self._names, depth, texture, fused, log_odds, {})


def _is_lit(features: Array) -> Array:
    """An image's first cosine coefficient is SIZE times its mean."""
    means = features[..., _TEXTURE][..., :: _FREQUENCIES**2] * (255 / SIZE)
    lit: Array = means.mean(axis=-1) > DARK
    return lit
