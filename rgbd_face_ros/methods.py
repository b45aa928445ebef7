"""The methods that `method` selects. Each is a canonical face, its features, and a matcher."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple, Protocol

from rgbd_face_ros.canonical import default
from rgbd_face_ros.frame import Array, CanonicalFace, Face, Match
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.recognize import descriptor
from rgbd_face_ros.recognize.default import DefaultMatcher
from rgbd_face_ros.recognize.verification import witnessed
from rgbd_face_ros.settings.method import Settings

FEATURES_VERSION = 1  # raise it with any change to features, so that galleries make them again


class Matcher(Protocol):
    def match(self, features: Array) -> Match: ...


class Method(NamedTuple):
    canonicalize: Callable[[Face, Settings], CanonicalFace]
    describe: Callable[[CanonicalFace], Array]
    fit: Callable[[Mapping[str, Array], Settings], Matcher]


@cache
def _method(name: str) -> Method:
    """The published methods are imported on demand: scikit-learn alone takes a second."""
    if name == "sparse_paper":
        from rgbd_face_ros.canonical import sparse_paper as preprocessing
        from rgbd_face_ros.recognize import sparse_paper

        steps = witnessed(preprocessing.canonicalize)
        return Method(steps, sparse_paper.describe, sparse_paper.SparseMatcher)
    if name == "pca_svm":
        from rgbd_face_ros.canonical import pca_svm as filtering
        from rgbd_face_ros.recognize import pca_svm

        return Method(witnessed(filtering.canonicalize), pca_svm.describe, pca_svm.SvmMatcher)
    return Method(default.canonicalize, descriptor.describe, DefaultMatcher)


def canonicalize(face: Face, settings: Settings) -> CanonicalFace:
    return _method(settings.method).canonicalize(face, settings)


def describe(canonical: CanonicalFace, settings: Settings) -> Array:
    """What a gallery caches and a matcher compares: a float16 vector."""
    return _method(settings.method).describe(canonical)


def features(face: Face, settings: Settings) -> Array:
    return describe(canonicalize(face, settings), settings)


def fit(people: Mapping[str, Array], settings: Settings) -> Matcher:
    """A matcher for one or more people, each with a row of features a capture."""
    return _method(settings.method).fit(people, settings)


def feature_key(settings: Settings) -> str:
    """Names all that shapes the features. The reference and the networks count by content."""
    fitted = load_reference(settings.reference).radius.tobytes() + descriptor.PACKAGED.read_bytes()
    key = settings.canonical() | {"reference": hashlib.sha256(fitted).hexdigest()[:16]}
    return json.dumps(key | {"version": FEATURES_VERSION}, sort_keys=True)
