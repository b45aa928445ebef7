"""The PCA and SVM paper's comparison of inputs, under 10-fold cross-validation."""

import cv2
import numpy as np
from papers_data import Shot, arguments, real_samples, simulated_samples
from sklearn.model_selection import RepeatedKFold

from rgbd_face_ros.canonical.median_filter import zero_elimination_median
from rgbd_face_ros.canonical.pca_svm import MEDIAN_PASSES, canonicalize, face_image
from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.frame import Array, Face
from rgbd_face_ros.recognize.pca_svm import Classifier, nearness, spectra
from rgbd_face_ros.settings.method import Settings

CONDITIONS = [
    Shot(),
    Shot(expression="smile"),
    Shot(expression="open_mouth"),
    Shot(lighting="strong"),
    Shot(yaw=90),
    Shot(yaw=-90),
    Shot(glasses="sun"),
    Shot(cover="hand"),
    Shot(cover="paper"),
]
INPUTS = ["depth", "RGB", "RGB-D", "hole-filled RGB-D", "up-sampled RGB-D (`pca_svm`)"]
_PLAIN_SIZE = (64, 64)  # about the sensor's own: PCA needs one size for all
_SHUFFLES = 3


def inputs(face: Face) -> list[Array]:
    """A vector for each of INPUTS."""

    def plain(picture: Array) -> Array:
        return cv2.resize(picture, _PLAIN_SIZE, interpolation=cv2.INTER_NEAREST).ravel()

    image = face_image(face)
    depths = (image.depth, zero_elimination_median(image.depth, MEDIAN_PASSES))
    raw, filled = (plain(nearness(depth - face.pose[2, 3]) * (depth > 0)) for depth in depths)
    color = plain(image.color / 255)
    upsampled = spectra(canonicalize(face, Settings()))
    return [raw, color, np.r_[raw, color], np.r_[filled, color], upsampled]


def cross_validate(samples: list[Sample]) -> list[str]:
    """For each of INPUTS, the mean rank-1 and its range over shuffles. A missed face is wrong."""
    found = [(each.person, inputs(each.faces[0])) for each in samples if each.faces]
    names = np.array([name for name, _ in found])
    folds = list(RepeatedKFold(n_splits=10, n_repeats=_SHUFFLES, random_state=0).split(names))
    cells = []
    for vectors in map(np.array, zip(*(each for _, each in found), strict=True)):
        right = []
        for train, test in folds:
            people, owners = np.unique(names[train], return_inverse=True)
            classifier = Classifier(vectors[train], owners)  # so PCA never sees the test fold
            guesses = people[[np.argmax(classifier.scores(vector)) for vector in vectors[test]]]
            right.append(np.sum(guesses == names[test]))
        shares = 100 * np.reshape(right, (_SHUFFLES, -1)).sum(axis=1) / len(samples)
        cells.append(f"{shares.mean():.1f} ({shares.min():.1f} to {shares.max():.1f})")
    return [*cells, f"{len(samples) - len(found)} of {len(samples)}"]


def main() -> None:
    options = arguments(__doc__).parse_args()
    columns = {"simulated": cross_validate(simulated_samples(CONDITIONS, options.cache))}
    if options.data:
        columns["rap3df"] = cross_validate(real_samples(options.data / "rap3df"))
    rows = list(zip([*INPUTS, "faces missed"], *columns.values(), strict=True))
    print_table([["input", *columns], *rows], f"Rank-1, 10 folds, {_SHUFFLES} shuffles")


if __name__ == "__main__":
    main()
