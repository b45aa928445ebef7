import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.geometry import chart
from rgbd_face_ros.geometry.holes import fill_holes
from rgbd_face_ros.geometry.plane_step import solve_in_place
from rgbd_face_ros.geometry.reference import Reference, load_reference
from rgbd_face_ros.geometry.registration import register
from rgbd_face_ros.geometry.rigid import (
    head_angles,
    head_pose,
    invert,
    pose_from,
    quaternion,
    transform,
)

noses = st.tuples(st.floats(-0.5, 0.5), st.floats(-0.4, 0.4), st.floats(0.5, 2))
angles = st.tuples(st.floats(-1.6, 1.6), st.floats(-1.1, 1.1), st.floats(-0.6, 0.6))


def test_the_axes_of_a_face_that_looks_at_the_camera():
    out, left, up = head_pose((0, 0, 1))[:3, :3].T
    assert np.allclose([out, left, up], [(0, 0, -1), (1, 0, 0), (0, -1, 0)])


@given(noses, angles)
def test_angles_and_quaternions_round_trip(nose, turn):
    pose = head_pose(nose, *turn)
    assert np.allclose(head_angles(pose), turn)
    assert np.allclose(pose_from(nose, quaternion(pose)), pose)
    assert np.allclose(invert(pose) @ pose, np.eye(4))


@given(st.integers(0, 63), st.integers(0, 63), st.floats(0.05, 0.13))
def test_the_chart_finds_the_cell_of_a_direction(row, column, radius):
    point = chart.CENTRE + radius * chart.directions(64)[row, column]
    assert chart.locate(*point, 64) == pytest.approx((row, column, radius), abs=1e-4)


def test_cells_of_the_chart_have_equal_areas():
    down, across = np.gradient(chart.directions(64), axis=(0, 1))
    areas = np.linalg.norm(np.cross(down, across), axis=2)[8:-8, 8:-8]
    assert areas.max() / areas.min() < 1.01


def test_splatting_keeps_weighted_sums():
    points = (chart.CENTRE + 0.1 * chart.directions(50)[20:30, 20:30]).reshape(-1, 3)
    values = np.tile(np.float32([2, 7]), (100, 1))
    sums = chart.splat(points.astype(np.float32), values, 64)
    assert sums.sum(axis=(0, 1)) == pytest.approx([200, 20, 1400], rel=1e-4)


def test_a_hole_is_filled_from_its_surroundings_and_the_rest_is_kept():
    ramp = np.tile(np.arange(32, dtype=np.float32), (32, 1))
    weight = np.ones_like(ramp)
    weight[14:18, 14:18] = 0
    filled = fill_holes(np.dstack([weight, weight * ramp]), 0.5)[..., 0]
    assert np.array_equal(filled[weight > 0], ramp[weight > 0])
    assert np.abs(filled - ramp).max() < 1.5


@given(st.integers(0, 1000))
def test_the_solver_agrees_with_numpy(seed):
    rows = np.random.default_rng(seed).normal(size=(20, 7))
    system = rows[:, :6].T @ rows
    expected = np.linalg.solve(system[:, :6], system[:, 6])
    solve_in_place(system)
    assert system[:, 6] == pytest.approx(expected)


def test_registration_recovers_a_known_pose_as_open3d_does():
    import open3d

    reference, truth = load_reference(), head_pose((0.1, 0, 1), 0.4, -0.2, 0.1)
    face = reference.points[np.linalg.norm(reference.points, axis=1) < 0.09]
    points, start = transform(truth, face), head_pose((0.104, 0.003, 0.996), 0.47, -0.25, 0.14)
    source, target = (
        open3d.geometry.PointCloud(open3d.utility.Vector3dVector(cloud.astype(float)))
        for cloud in (points, reference.points)
    )
    target.normals = open3d.utility.Vector3dVector(reference.normals.astype(float))
    icp = open3d.pipelines.registration
    plane = icp.TransformationEstimationPointToPlane()
    theirs = invert(icp.registration_icp(source, target, 0.02, invert(start), plane).transformation)
    ours = register(points, start, reference, 12)
    for other in truth, theirs:
        assert np.abs(transform(ours, face) - transform(other, face)).max() < 0.0005


def test_a_stiff_registration_stays_at_its_start():
    reference, start = load_reference(), head_pose((0, 0, 1.004))
    points = transform(head_pose((0, 0, 1)), reference.points)
    assert register(points, start, reference, 6, 1e3)[2, 3] == pytest.approx(1.004, abs=1e-4)
    assert register(points, start, reference, 6)[2, 3] == pytest.approx(1, abs=1e-4)


def test_the_packaged_reference_is_symmetric_with_its_nose_at_the_origin():
    reference = load_reference()
    assert np.array_equal(reference.radius, reference.radius[:, ::-1])
    assert np.linalg.norm(reference.points[reference.points[:, 0].argmax()]) < 0.003


def test_a_reference_is_the_mean_of_its_scans_and_survives_a_file(tmp_path):
    spheres = [chart.CENTRE + r * chart.directions(200).reshape(-1, 3) for r in (0.09, 0.11)]
    Reference.from_scans(spheres).save(tmp_path / "mean")
    assert load_reference(str(tmp_path / "mean")).radius == pytest.approx(0.1, abs=1e-5)


@pytest.mark.parametrize("content", [None, b"", b"text", b"PK\x03\x04"])
def test_a_bad_reference_is_refused_by_name(tmp_path, content):
    path = tmp_path / "mine.npz"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"mine\.npz"):
        load_reference(str(path))
