"""Multi-modal sparse coding as in sections 2.2 and 2.3 of Li, Mian, Liu and Krishna (WACV 2013)."""

from collections.abc import Mapping

import numpy as np

from rgbd_face_ros.canonical.sparse_paper import RADIUS, SIZE
from rgbd_face_ros.frame import Array, CanonicalFace, Match
from rgbd_face_ros.recognize.color_space import fit_color_space
from rgbd_face_ros.recognize.fusion import z_scores
from rgbd_face_ros.recognize.lasso import Dictionary, unit
from rgbd_face_ros.recognize.portrait import portrait
from rgbd_face_ros.recognize.verification import Verifier
from rgbd_face_ros.settings.method import Settings

_DEPTH = slice(0, SIZE * SIZE)
_TEXTURE = slice(SIZE * SIZE, 4 * SIZE * SIZE)


def describe(canonical: CanonicalFace) -> Array:
    """The depth map, the RGB texture and the portrait, end to end."""
    depth = canonical.points[..., 0].clip(-RADIUS, RADIUS)
    parts = [depth.ravel(), canonical.texture.ravel(), portrait(canonical)]
    return np.concatenate(parts).astype(np.float16)


class SparseMatcher:
    def __init__(self, people: Mapping[str, Array], settings: Settings) -> None:
        self._names, self._penalty = tuple(people), settings.lambda_
        self._verifier = Verifier("sparse_paper", list(people.values()))
        captures = np.concatenate(list(people.values()))
        owners = np.repeat(np.arange(len(people)), [len(own) for own in people.values()])
        self.depth = Dictionary(unit(captures[:, _DEPTH]), owners)

        lit = np.concatenate(self._verifier.lit)
        textures = captures[:, _TEXTURE].astype(np.float32).reshape(len(captures), -1, 3)
        textures[~lit] = 0
        self.color_space = fit_color_space(textures[lit], owners[lit])
        atoms = (textures @ self.color_space).reshape(len(captures), -1)
        self.texture = Dictionary(unit(atoms), owners)

    def match(self, features: Array) -> Match:
        texture = features[_TEXTURE].astype(np.float32).reshape(SIZE, SIZE, 3)
        channels = texture @ self.color_space * self._verifier.can_use_color(features)
        depth_scores, depth_code = self.classify(self.depth, features[_DEPTH])
        texture_scores, texture_code = self.classify(self.texture, channels.ravel())
        fused = depth_scores + texture_scores
        log_odds = self._verifier.log_odds(features, int(np.argmax(fused)))
        details = {
            "channels": channels,
            "depth_code": depth_code,
            "texture_code": texture_code,
            "owners": self.depth.owners,
        }
        return Match(self._names, depth_scores, texture_scores, fused, log_odds, details)

    def classify(self, dictionary: Dictionary, vector: Array) -> tuple[Array, Array]:
        """Each person's z-score, and the sparse code."""
        query = unit(vector)
        code = dictionary.code(query, self._penalty)
        return z_scores(-dictionary.residuals(query, code)), code
