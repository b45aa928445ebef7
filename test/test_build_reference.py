"""`rgbd-face build-reference` on scans of simulated heads."""

import numpy as np
import open3d
import pytest
from scipy.spatial.transform import Rotation

from rgbd_face_ros.cli.main import run
from rgbd_face_ros.geometry.reference import Reference, load_reference
from rgbd_face_ros.methods import feature_key
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.head import head_of
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import CLOSE_UP, still
from rgbd_face_ros.sources.folder import write_camera, write_capture

HEAD = head_of(Person(3)).meshes("neutral", 0.0)[0].points / 1000


def placed(angles, scale):
    turn = Rotation.from_euler("xyz", angles, degrees=True)
    return (turn.apply(HEAD.reshape(-1, 3)) + np.array([0.3, -0.2, 0.1])) * scale


def write_cloud(path, points):
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    open3d.io.write_point_cloud(str(path), cloud)


def write_quads(path, points):
    index = 1 + np.arange(len(points)).reshape(HEAD.shape[:2])[::2, ::2]
    quads = np.dstack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]])
    with path.open("w") as file:
        np.savetxt(file, points, "v %f %f %f")
        np.savetxt(file, quads.reshape(-1, 4), "f %d %d %d %d")


def build(*arguments):
    return run(["build-reference", *map(str, arguments)])


def gap(one, other):
    """The mean distance from one reference's face to the other, once they are aligned."""
    face, whole = (
        open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float)))
        for points in (one.points[np.linalg.norm(one.points, axis=1) < 0.07], other.points)
    )
    whole.normals = open3d.utility.Vector3dVector(other.normals.astype(float))
    registration = open3d.pipelines.registration
    plane = registration.TransformationEstimationPointToPlane()
    face.transform(
        registration.registration_icp(face, whole, 0.02, np.eye(4), plane).transformation
    )
    return np.mean(face.compute_point_cloud_distance(whole))


def test_scans_in_any_format_orientation_and_unit_average_to_their_head(tmp_path, capsys):
    scans, output = tmp_path / "scans", tmp_path / "mine.npz"
    frame, _ = still(Person(3), sensor=CLOSE_UP)
    write_camera(scans, frame)
    write_capture(scans / "kinect", frame)
    write_cloud(scans / "upside down.PLY", placed([170, 10, 95], 1000))
    write_cloud(scans / "metres.pcd", placed([0, 0, 0], 1))
    write_quads(scans / "mesh.obj", placed([-90, 15, -80], 100))
    (scans / "._metres.pcd").write_bytes(b"\0\5\26\7")

    assert build(scans, "-o", output) == 0
    assert "Averaged 4 scans" in capsys.readouterr().out
    built, truth = load_reference(str(output)), Reference.from_scans([HEAD.reshape(-1, 3)])
    assert gap(built, truth) < min(0.0012, gap(load_reference(), truth))
    assert feature_key(Settings(reference=str(output))) != feature_key(Settings())


def test_a_ball_is_no_scan_of_a_face(tmp_path, capsys):
    ball = open3d.geometry.TriangleMesh.create_sphere(0.09)
    open3d.io.write_triangle_mesh(str(tmp_path / "ball.ply"), ball)
    assert build(tmp_path / "ball.ply", "-o", tmp_path / "out.npz") == 1
    assert "No scan shows a face" in capsys.readouterr().err
    assert not (tmp_path / "out.npz").exists()


@pytest.mark.parametrize("name", ["a.obj", "a.ply", "a.pcd", "a.stl"])
def test_an_unreadable_scan_is_named_in_one_line(tmp_path, capfd, name):
    (tmp_path / name).write_text("not a scan\n")
    assert build(tmp_path / name, "-o", tmp_path / "out.npz") == 1
    printed = capfd.readouterr()
    [line] = (printed.out + printed.err).splitlines()
    assert name in line


def test_an_existing_file_is_kept(tmp_path, capsys):
    (tmp_path / "kept.npz").write_text("precious")
    assert build(tmp_path, "-o", tmp_path / "kept.npz") == 1
    assert "--force" in capsys.readouterr().err
    assert (tmp_path / "kept.npz").read_text() == "precious"
