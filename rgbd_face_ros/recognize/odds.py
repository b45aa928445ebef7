"""Fusion: from a person's depth and texture scores to the odds that the face is theirs."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rgbd_face_ros.frame import Array

PACKAGED = Path(__file__).with_name("odds.json")  # tools/fitting/fit_descriptors.py
_MOST_CAPTURES, _MOST_PEOPLE = 6, 20  # the most that the weights were fitted on
# By shape alone, real people have lookalikes more often than the fitted weights foresee.
_UNLIT_MARGIN = 0.75  # log odds, for each factor of e in the number of people


class Scores(NamedTuple):
    """One face against the gallery. Each field has a value a person."""

    depth: Array  # the cosine to the person's mean, plus what their share of the code explains
    texture: Array
    quality: Array  # of the poorer picture, the person's or the face's
    colored: Array  # 0 where either picture is grey: people look more alike in infrared
    captures: Array
    # How alike the person's own captures are: with a good camera, a face must match as closely.
    depth_agreement: Array
    texture_agreement: Array

    def cues(self) -> Array:
        """A row a person, to be weighed. Colour counts by its quality."""
        ones = np.ones(len(self.depth))
        shape = [ones, self.depth]
        color = [self.texture, 1 - self.colored, self.depth_agreement + self.texture_agreement]
        chances = np.log(np.minimum(self.captures, _MOST_CAPTURES))
        rivals = np.log(min(len(ones), _MOST_PEOPLE)) * ones  # they share the sparse code
        lit = self.quality * np.array(shape + color)
        return np.vstack([*shape, self.depth_agreement, chances, rivals, lit]).T


def fuse(rows: Array) -> Array:
    """The log odds for each person, were they the only one enrolled."""
    fused: Array = rows @ _weights()
    return fused


def best_log_odds(fused: Array, quality: Array) -> float:
    """That the face is the best-ranked person, and neither a rival nor a stranger.

    Half of all faces are taken to be strangers, and the rest are shared among the enrolled. So
    the more people there are for a stranger to resemble, the more evidence a name takes.
    """
    best = int(np.argmax(fused))
    others = fused.copy()
    others[best] = np.log(len(fused))
    top = others.max()
    margin = _UNLIT_MARGIN * (1 - quality[best]) * np.log(min(len(fused), _MOST_PEOPLE))
    return float(fused[best] - top - np.log(np.exp(others - top).sum()) - margin)


@cache
def _weights() -> Array:
    return np.array(json.loads(PACKAGED.read_text()))
