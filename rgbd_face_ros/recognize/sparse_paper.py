"""Multi-modal sparse coding as in sections 2.2 and 2.3 of Li, Mian, Liu and Krishna (WACV 2013)."""

from collections.abc import Mapping

import numpy as np

from rgbd_face_ros.canonical.sparse_paper import RADIUS, SIZE
from rgbd_face_ros.frame import Array, CanonicalFace, Match
from rgbd_face_ros.recognize.color_space import DARK, fit_color_space
from rgbd_face_ros.recognize.fusion import z_scores
from rgbd_face_ros.recognize.lasso import Dictionary, unit
from rgbd_face_ros.recognize.verification import Verifier, features_of
from rgbd_face_ros.settings.method import Settings

_DEPTH = slice(0, SIZE * SIZE)
_TEXTURE = slice(SIZE * SIZE, 4 * SIZE * SIZE)


def describe(canonical: CanonicalFace) -> Array:
    """The depth map, then the RGB texture."""
    depth = canonical.points[..., 0].clip(-RADIUS, RADIUS)
    return features_of([depth, canonical.texture], canonical)


class SparseMatcher:
    def __init__(self, people: Mapping[str, Array], settings: Settings) -> None:
        self._names, self._penalty = tuple(people), settings.lambda_
        self._verifier = Verifier(people, _TEXTURE.stop)
        captures = np.concatenate(list(people.values()))
        owners = np.repeat(np.arange(len(people)), [len(own) for own in people.values()])
        self.depth = Dictionary(unit(captures[:, _DEPTH]), owners)

        textures = captures[:, _TEXTURE].astype(np.float32).reshape(len(captures), -1, 3)
        lit = textures.mean(axis=(1, 2)) > DARK
        textures[~lit] = 0
        # Texture would count against anyone who was enrolled without it.
        self._all_have_color = len(np.unique(owners[lit])) == len(people)
        self.color_space = fit_color_space(textures[lit], owners[lit])
        atoms = (textures @ self.color_space).reshape(len(captures), -1)
        self.texture = Dictionary(unit(atoms), owners)

    def match(self, features: Array) -> Match:
        texture = features[_TEXTURE].astype(np.float32).reshape(SIZE, SIZE, 3)
        channels = texture @ self.color_space * (self._all_have_color and texture.mean() > DARK)
        depth_scores, depth_code = self.classify(self.depth, features[_DEPTH])
        texture_scores, texture_code = self.classify(self.texture, channels.ravel())
        fused = depth_scores + texture_scores
        log_odds = self._verifier.log_odds(features, self._names[np.argmax(fused)])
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
