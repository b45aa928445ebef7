"""The methods that `method` selects. Each is a canonical face, its features, and a matcher."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple, Protocol

from rgbd_face_ros.frame import Array, CanonicalFace, Face, Match
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.recognize.verification import witnessed
from rgbd_face_ros.settings.method import Settings

FEATURES_VERSION = 3  # raise it with any change to features, so that galleries make them again


class Matcher(Protocol):
    def match(self, features: Array) -> Match: ...


class Method(NamedTuple):
    canonicalize: Callable[[Face, Settings], CanonicalFace]
    describe: Callable[[CanonicalFace], Array]
    fit: Callable[[Mapping[str, Array], Settings], Matcher]


@cache
def _method(name: str) -> Method:
    """Imported on demand: scikit-learn alone takes a second."""
    if name == "sparse_paper":
        from rgbd_face_ros.canonical.sparse_paper import canonicalize
        from rgbd_face_ros.recognize.sparse_paper import SparseMatcher, describe

        return Method(witnessed(canonicalize), describe, SparseMatcher)
    if name == "pca_svm":
        from rgbd_face_ros.canonical.pca_svm import canonicalize
        from rgbd_face_ros.recognize.pca_svm import SvmMatcher, describe

        return Method(witnessed(canonicalize), describe, SvmMatcher)
    from rgbd_face_ros.canonical.default import canonicalize
    from rgbd_face_ros.recognize.default import DefaultMatcher
    from rgbd_face_ros.recognize.descriptor import describe

    return Method(canonicalize, describe, DefaultMatcher)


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
    """Names everything that shapes the features. The reference counts by content, not by path."""
    reference = hashlib.sha256(load_reference(settings.reference).radius.tobytes()).hexdigest()
    key = {**settings.canonical(), "reference": reference[:16], "version": FEATURES_VERSION}
    return json.dumps(key, sort_keys=True)
