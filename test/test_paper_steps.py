"""The published methods' ICP, interpolation and median filter against independent oracles."""

import numpy as np
import open3d
import pytest
from scipy.interpolate import griddata
from scipy.ndimage import generic_filter

from rgbd_face_ros.canonical.median_filter import zero_elimination_median
from rgbd_face_ros.geometry.closest_point import align, range_points
from rgbd_face_ros.geometry.interpolation import interpolate
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.rigid import pose_from, transform


def cloud(points):
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))


@pytest.mark.parametrize("iterations", [1, 6])
def test_icp_matches_open3d(iterations):
    reference, random = load_reference(), np.random.default_rng(0)
    points = reference.points[np.linalg.norm(reference.points, axis=1) < 0.09][::3]
    offset = pose_from([0.004, -0.003, 0.005], [0.03, 0.05, -0.06, 1])
    points = transform(offset, points + random.normal(0, 0.001, points.shape))
    registration = open3d.pipelines.registration
    oracle = registration.registration_icp(
        cloud(points),
        cloud(range_points(reference)),
        max_correspondence_distance=1.0,
        criteria=registration.ICPConvergenceCriteria(0, 0, iterations),
    )
    np.testing.assert_allclose(
        align(points, reference, iterations), oracle.transformation, atol=1e-7
    )


def test_the_range_image_lies_on_the_reference():
    reference = load_reference()
    points = range_points(reference)
    gaps = np.array(cloud(points).compute_point_cloud_distance(cloud(reference.points)))
    assert len(points) > 0.9 * 128 * 128
    assert np.percentile(gaps, 90) < 0.002


def test_interpolation_matches_scipy():
    random = np.random.default_rng(0)
    cells = random.uniform(-0.5, 40, (400, 2)).astype(np.float32)
    values = random.uniform(0, 255, (400, 3))
    expected = griddata(cells, values, tuple(np.mgrid[:40, :36]), fill_value=-1)
    np.testing.assert_allclose(interpolate(cells, values, (40, 36), -1), expected, atol=0.01)


@pytest.mark.parametrize("cells", [[[1, 1]], [[1, 1]] * 3, [[0, 0], [1, 1], [2, 2]]])
def test_interpolation_without_a_triangle_is_all_outside(cells):
    assert (interpolate(np.array(cells), np.ones((len(cells), 1)), (4, 4), 7) == 7).all()


def test_median_filter_matches_scipy():
    random = np.random.default_rng(0)
    depth = (random.uniform(0.8, 1.2, (24, 20)) * (random.random((24, 20)) > 0.3)).astype("f4")
    depth[4:15, 5:16] = 0
    expected = depth
    for passes in (1, 2, 3):
        expected = generic_filter(
            expected, lambda w: np.median(w[w > 0]) if w.any() else 0, 3, mode="constant"
        )
        np.testing.assert_allclose(zero_elimination_median(depth, passes), expected, atol=1e-6)


def test_median_filter_fills_a_shadow_and_keeps_its_edge():
    step = np.tile(np.repeat([1.0, 2.0], 8), (6, 1))
    shadowed = step.copy()
    shadowed[:, 6:10] = 0
    np.testing.assert_array_equal(zero_elimination_median(shadowed, 3), step)
