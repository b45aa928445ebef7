"""What the default matcher keeps at hand about each enrolled person."""

import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.recognize.descriptor import DEPTH, PICTURE, TEXTURE
from rgbd_face_ros.recognize.lasso import unit

_USUAL_AGREEMENT = 0.6  # taken for a single capture
_AGREEMENT_RANGE = 0.4, 0.85  # poor captures may lower the bar, and copies raise it, only so far
_sums: dict[int, Array] = {}


class Enrolled(NamedTuple):
    """Each field has a row a person."""

    depth: Array  # the mean descriptor, at unit length
    texture: Array
    quality: Array  # of the best picture
    colored: Array
    captures: Array
    depth_agreement: Array  # the mean cosine between two of the captures
    texture_agreement: Array

    @classmethod
    def of(cls, people: Sequence[Array]) -> "Enrolled":
        sums = np.array(list(map(_sum, people)))
        counts = np.array([len(captures) for captures in people])
        firsts = np.cumsum(counts) - counts
        pictures = np.concatenate([captures[:, PICTURE] for captures in people], dtype=np.float32)
        quality, colored = np.maximum.reduceat(pictures, firsts).T
        lit = np.add.reduceat(pictures[:, 0] > 0, firsts, dtype=int)
        depth, texture = sums[:, DEPTH], sums[:, TEXTURE]
        agreements = _agreement(depth, counts), _agreement(texture, lit)
        return cls(unit(depth), unit(texture), quality, colored, counts, *agreements)


def _sum(captures: Array) -> Array:
    """Kept as long as `captures` lives, so that one newcomer does not cost a pass over everyone."""
    if id(captures) not in _sums:
        _sums[id(captures)] = captures.sum(axis=0, dtype=np.float32)
        weakref.finalize(captures, _sums.pop, id(captures), None)
    return _sums[id(captures)]


def _agreement(sums: Array, counts: Array) -> Array:
    """From the sum of `counts` unit vectors."""
    pairs = np.maximum(counts * (counts - 1), 1)
    cosines = (np.einsum("ij,ij->i", sums, sums) - counts) / pairs
    return np.where(counts > 1, np.clip(cosines, *_AGREEMENT_RANGE), _USUAL_AGREEMENT)
