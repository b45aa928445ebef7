"""Fusion: from a person's depth and texture scores to the odds that the face is theirs."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from rgbd_face_ros.frame import Array

PACKAGED = Path(__file__).with_name("odds.json")  # tools/fitting/fit_descriptors.py
_MOST_CAPTURES, _MOST_PEOPLE = 6, 20  # the most that the weights were fitted on


def cues(depth: Array, texture: Array, quality: Array, captures: Array, seen: float) -> Array:
    """A row a person. Colour counts by the quality of the poorer picture, theirs or the face's."""
    chances = np.log(np.minimum(captures, _MOST_CAPTURES))
    ones = np.ones(len(depth))
    rivals = np.log(min(len(depth), _MOST_PEOPLE)) * ones  # they share the sparse code
    return np.array(
        [ones, depth, quality, quality * depth, quality * texture, chances, rivals, seen * ones]
    ).T


def fuse(rows: Array) -> Array:
    """The log odds for each person, were they the only one enrolled."""
    fused: Array = rows @ _weights()
    return fused


def best_log_odds(fused: Array) -> float:
    """That the face is the best-ranked person, and neither a rival nor a stranger.

    Half of all faces are taken to be strangers, and the rest are shared among the enrolled. So
    the more people there are for a stranger to resemble, the more evidence a name takes.
    """
    best = int(np.argmax(fused))
    others = fused.copy()
    others[best] = np.log(len(fused))
    top = others.max()
    return float(fused[best] - top - np.log(np.exp(others - top).sum()))


@cache
def _weights() -> Array:
    return np.array(json.loads(PACKAGED.read_text()))
