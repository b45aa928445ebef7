"""The default matcher: a shortlist, sparse coding of depth and of texture, and fusion."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array, Match
from rgbd_face_ros.recognize import odds
from rgbd_face_ros.recognize.descriptor import DEPTH, PICTURE_QUALITY, SHARE_SEEN, TEXTURE
from rgbd_face_ros.recognize.lasso import Dictionary, unit
from rgbd_face_ros.settings.method import Settings

_SHORTLIST = 8  # people
_ATOMS_EACH = 5
_SPARSE_SHARE = 0.5
_LEAST_SEEN = 0.12  # of the half face: two scraps of a face always look alike


class DefaultMatcher:
    """Everyone is scored by their mean descriptor, and the best few by sparse coding as well."""

    def __init__(self, people: Mapping[str, Array], settings: Settings) -> None:
        self._names, self._penalty = tuple(people), settings.lambda_
        stored = list(people.values())
        self._captures = lru_cache(256)(lambda person: stored[person].astype(np.float32))
        self._counts = np.array([len(captures) for captures in stored])
        self._quality = np.array([captures[:, PICTURE_QUALITY].max() for captures in stored], float)
        sums = np.array([captures.sum(axis=0, dtype=np.float32) for captures in stored])
        self._mean_depth, self._mean_texture = unit(sums[:, DEPTH]), unit(sums[:, TEXTURE])

    def match(self, features: Array) -> Match:
        face = features.astype(np.float32)
        cues, details = self.compare(face)
        fused = odds.fuse(cues)
        log_odds = odds.best_log_odds(fused)
        if face[SHARE_SEEN] < _LEAST_SEEN:
            log_odds = min(log_odds, 0.0)
        return Match(self._names, cues[:, 1], cues[:, 4], fused, log_odds, details)

    def compare(self, face: Array) -> tuple[Array, dict[str, Array]]:
        """Each person's row of `odds.cues`, and the sparse codes."""
        quality = np.minimum(self._quality, face[PICTURE_QUALITY])
        depth, texture = self._mean_depth @ face[DEPTH], self._mean_texture @ face[TEXTURE]
        shortlist = np.argsort(-depth - quality * texture, kind="stable")[:_SHORTLIST]
        nearest = [self._nearest_captures(person, face) for person in shortlist.tolist()]
        atoms, owners = np.concatenate(nearest), np.repeat(shortlist, list(map(len, nearest)))
        details = {"owners": owners}
        for name, part, scores in ("depth", DEPTH, depth), ("texture", TEXTURE, texture):
            dictionary = Dictionary(atoms[:, part], owners)
            code = details[f"{name}_code"] = dictionary.code(face[part], self._penalty)
            explained = np.linalg.norm(face[part]) - dictionary.residuals(face[part], code)
            scores[shortlist] += _SPARSE_SHARE * explained[shortlist]
        return odds.cues(depth, texture, quality, self._counts, face[SHARE_SEEN]), details

    def _nearest_captures(self, person: int, face: Array) -> Array:
        captures: Array = self._captures(person)
        if len(captures) <= _ATOMS_EACH:
            return captures
        likeness = captures[:, : TEXTURE.stop] @ face[: TEXTURE.stop]
        return captures[np.argsort(-likeness, kind="stable")[:_ATOMS_EACH]]
