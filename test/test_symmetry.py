"""Symmetric filling against a k-d tree."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from rgbd_face_ros.canonical.symmetry import fill_by_symmetry


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 1500), st.sampled_from([0.0, 0.0005, 0.002, 0.005, 0.02]))
def test_keeps_the_mirror_images_with_no_neighbour_in_the_frontal_plane(count, delta):
    random = np.random.default_rng(count)
    points = random.uniform([-0.05, -0.02, -0.07], [0, 0.07, 0.07], (count, 3)).astype(np.float32)
    colors = random.integers(0, 256, (count, 3), np.uint8)
    mirrored = points * [1, -1, 1]
    kept = KDTree(points[:, 1:]).query(mirrored[:, 1:])[0] >= delta

    filled, filled_colors = fill_by_symmetry(points, colors, delta)
    np.testing.assert_array_equal(filled, np.vstack([points, mirrored[kept]]))
    np.testing.assert_array_equal(filled_colors, np.vstack([colors, colors[kept]]))


def test_a_frontal_face_gains_nothing_and_a_profile_doubles():
    y, z = np.mgrid[-0.0495:0.05:0.001, -0.05:0.05:0.001].reshape(2, -1)
    lopsided = np.c_[0.2 * y, y, z].astype(np.float32)
    assert len(fill_by_symmetry(lopsided, None, 0.002)[0]) == len(lopsided)
    half = lopsided[y > 0.001]
    assert len(fill_by_symmetry(half, None, 0.002)[0]) == 2 * len(half)
