"""The default matcher: a shortlist, sparse coding of depth and of texture, and fusion."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array, Match
from rgbd_face_ros.recognize import odds
from rgbd_face_ros.recognize.descriptor import DEPTH, PER_PATCH, PICTURE, SHARE_SEEN, TEXTURE
from rgbd_face_ros.recognize.enrolled import Enrolled
from rgbd_face_ros.recognize.lasso import Dictionary
from rgbd_face_ros.settings.method import Settings

_SHORTLIST = 6  # people
_ATOMS_EACH = 5
_LEAST_SEEN = 0.12  # of the half face: two scraps of a face always look alike


class DefaultMatcher:
    """Everyone is scored by their mean descriptors, and the best few by sparse coding as well."""

    def __init__(self, people: Mapping[str, Array], settings: Settings) -> None:
        self._names, self._penalty = tuple(people), settings.lambda_
        stored = list(people.values())
        self._captures = lru_cache(256)(lambda person: stored[person].astype(np.float32))
        self._enrolled = Enrolled.of(stored)

    def match(self, features: Array) -> Match:
        face = features.astype(np.float32)
        scores, details = self.compare(face)
        fused = odds.fuse(scores.cues())
        log_odds = odds.best_log_odds(fused)
        if face[SHARE_SEEN] < _LEAST_SEEN:
            log_odds = min(log_odds, 0.0)
        depth, texture = scores.depth + scores.sparse_depth, scores.texture + scores.sparse_texture
        return Match(self._names, depth, texture, fused, log_odds, details)

    def compare(self, face: Array) -> tuple[odds.Scores, dict[str, Array]]:
        """Everyone's scores, and the sparse codes."""
        enrolled, (quality, colored) = self._enrolled, face[PICTURE]
        comparable = 1 - np.abs(enrolled.colored - colored)  # infrared is not, with colour
        quality = np.minimum(enrolled.quality, quality) * comparable
        depth, texture = enrolled.depth @ face[DEPTH], enrolled.texture @ face[TEXTURE]

        shortlist = np.argsort(-depth - quality * texture, kind="stable")[:_SHORTLIST]
        nearest = [self._nearest(person, face, quality[person]) for person in shortlist.tolist()]
        counts = list(map(len, nearest))
        atoms, owners = np.concatenate(nearest), np.repeat(shortlist, counts)
        depth_code, sparse_depth = self._explain(atoms[:, DEPTH], owners, face[DEPTH])
        texture_code, sparse_texture = self._explain(atoms[:, TEXTURE], owners, face[TEXTURE])
        overlap = np.ones(len(depth))
        overlaps = _emphasis(atoms) @ _emphasis(face)
        overlap[shortlist] = np.maximum.reduceat(overlaps, np.cumsum([0, *counts[:-1]]))

        scores = odds.Scores(
            depth,
            texture,
            sparse_depth,
            sparse_texture,
            quality,
            np.minimum(enrolled.colored, colored),
            overlap,
            enrolled.captures,
            enrolled.depth_agreement,
            enrolled.texture_agreement,
        )
        return scores, {"owners": owners, "depth_code": depth_code, "texture_code": texture_code}

    def _nearest(self, person: int, face: Array, quality: float) -> Array:
        """The person's captures that are most like the face."""
        captures: Array = self._captures(person)
        if len(captures) <= _ATOMS_EACH:
            return captures
        likeness = captures[:, DEPTH] @ face[DEPTH] + quality * (
            captures[:, TEXTURE] @ face[TEXTURE]
        )
        return captures[np.argsort(-likeness, kind="stable")[:_ATOMS_EACH]]

    def _explain(self, atoms: Array, owners: Array, query: Array) -> tuple[Array, Array]:
        """The sparse code, and by how much each person's share of it shortens the residual."""
        dictionary = Dictionary(atoms, owners)
        code = dictionary.code(query, self._penalty)
        residuals, explained = dictionary.residuals(query, code), np.zeros(len(self._names))
        explained[: len(residuals)] = np.linalg.norm(query) - residuals
        return code, explained


def _emphasis(features: Array) -> Array:
    """How much each patch of depth counts. Two like views stress the same patches."""
    patches = features[..., DEPTH].reshape(*features.shape[:-1], -1, PER_PATCH)
    return np.asarray(np.sqrt(np.einsum("...i,...i", patches, patches)))
