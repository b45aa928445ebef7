"""The discriminant colour space (DCS): the mixes of R, G and B that best tell people apart."""

import numpy as np

from rgbd_face_ros.frame import Array

DARK = 12  # of 255: a picture with a lower mean is mostly noise
# Added to the scatter within people, as a share of it. Grey images and noiseless channels would
# otherwise make it singular.
_RIDGE = 1e-6
# Brightness, red against green, and yellow against blue.
_OPPONENT: Array = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]], np.float32).T
_OPPONENT /= np.linalg.norm(_OPPONENT, axis=0)


def fit_color_space(textures: Array, labels: Array) -> Array:
    """A 3 x 3 matrix for `texture @ matrix`, with the most discriminant channel first.

    `textures` is (captures, ..., 3). Each channel varies equally among one person's captures.
    That takes two people and a second capture of somebody: with less, or with no picture at all,
    the result is a fixed rotation of RGB, which keeps its distances.
    """
    people, owners, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(people) < 2:
        return _OPPONENT.copy()
    textures = textures.reshape(len(textures), -1, 3)
    within, second_moment = np.zeros((3, 3)), np.zeros((3, 3))
    overall = np.zeros(textures.shape[1:])
    for person, count in enumerate(counts):
        own = textures[owners == person].astype(np.float64)
        mean = own.mean(axis=0)
        deviations = (own - mean).reshape(-1, 3)
        within += deviations.T @ deviations / len(textures)
        second_moment += mean.T @ mean * count / len(textures)
        overall += mean * count / len(textures)
    if np.trace(within) <= 1e-12 * np.trace(second_moment):
        return _OPPONENT.copy()

    between = second_moment - overall.T @ overall
    within += _RIDGE * np.trace(within) * np.eye(3)
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    mixes = whiten @ np.linalg.eigh(whiten.T @ between @ whiten)[1][:, ::-1]
    # An eigenvector's sign and the overall scale are arbitrary, so settle both.
    mixes *= np.sign(mixes[np.abs(mixes).argmax(axis=0), np.arange(3)])
    scaled: Array = mixes * np.sqrt(np.trace(within) / 3)
    return scaled.astype(np.float32)
