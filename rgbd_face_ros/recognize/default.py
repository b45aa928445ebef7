"""The default matcher: a shortlist, sparse coding of depth and of texture, and fusion."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array, Match
from rgbd_face_ros.recognize import odds
from rgbd_face_ros.recognize.descriptor import DEPTH, PICTURE, SHARE_SEEN, TEXTURE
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
        log_odds = odds.best_log_odds(fused, scores.quality)
        if face[SHARE_SEEN] < _LEAST_SEEN:
            log_odds = min(log_odds, 0.0)
        return Match(self._names, scores.depth, scores.texture, fused, log_odds, details)

    def compare(self, face: Array) -> tuple[odds.Scores, dict[str, Array]]:
        """Everyone's scores, and the sparse codes."""
        enrolled, (quality, colored) = self._enrolled, face[PICTURE]
        comparable = 1 - np.abs(enrolled.colored - colored)  # infrared is not, with colour
        quality = np.minimum(enrolled.quality, quality) * comparable
        depth, texture = enrolled.depth @ face[DEPTH], enrolled.texture @ face[TEXTURE]

        shortlist = np.argsort(-depth - quality * texture, kind="stable")[:_SHORTLIST]
        nearest = [self._nearest(person, face, quality[person]) for person in shortlist.tolist()]
        atoms, owners = np.concatenate(nearest), np.repeat(shortlist, list(map(len, nearest)))
        depth_code, sparse_depth = self._explain(atoms[:, DEPTH], owners, face[DEPTH])
        texture_code, sparse_texture = self._explain(atoms[:, TEXTURE], owners, face[TEXTURE])

        scores = odds.Scores(
            depth + sparse_depth,
            texture + sparse_texture,
            quality,
            np.minimum(enrolled.colored, colored),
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
