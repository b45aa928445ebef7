import cv2
import numpy as np
import pytest
from recordings import PointField, assert_same_face, assert_same_frame, portrait, small_frame

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources import folder
from rgbd_face_ros.sources.clouds import cloud_from_frame

CLEAN = small_frame()
PCD = """# .PCD v0.7
VERSION 0.7
FIELDS x y z rgb
SIZE 4 4 4 4
TYPE F F F F
COUNT 1 1 1 1
WIDTH 64
HEIGHT 48
VIEWPOINT 0 0 0 1 0 0 0
POINTS 3072
DATA binary
"""


@pytest.fixture
def capture(tmp_path):
    folder.write_camera(tmp_path, CLEAN)
    return folder.write_capture(tmp_path / "Zoë 李" / "a [1]", CLEAN)


def test_a_capture_round_trips_from_either_image(capture):
    assert_same_frame(folder.read_capture(capture), CLEAN)
    assert_same_frame(folder.read_capture(capture.with_name("a [1]_color.png")), CLEAN)


def test_a_folder_that_went_through_a_mac_and_windows(capture, tmp_path):
    capture = capture.rename(capture.with_name("a [1]_Depth.PNG"))
    capture.with_name("a [1]_color.png").rename(capture.with_name("a [1]_color.PNG"))
    for junk in (".DS_Store", "._a_depth.png", "Thumbs.db"):
        capture.with_name(junk).write_bytes(b"\0\5\26\7")
    folder.write_capture(tmp_path / "__MACOSX" / "a", CLEAN)
    (capture.parent / "loop").symlink_to(capture.parent)
    calibration = tmp_path / "camera.yaml"
    calibration.write_bytes(calibration.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert folder.people(tmp_path) == {"Zoë 李": [capture]}
    assert_same_frame(folder.read_capture(capture), CLEAN)


def test_jpeg_colour_and_no_colour(tmp_path):
    folder.write_camera(tmp_path, portrait())
    capture = folder.write_capture(tmp_path / "a", portrait())
    (tmp_path / "a_color.png").unlink()
    assert folder.read_capture(capture).color is None
    cv2.imwrite(str(tmp_path / "a_color.jpg"), portrait().color[..., ::-1])
    assert_same_face(folder.read_capture(capture))


def test_the_nearest_calibration_counts(capture):
    text = "camera_matrix: {data: [100, 0, 30, 0, 1e2, 20., 0, 0, 1]}"
    capture.with_name("camera.yaml").write_text(text)
    assert folder.read_capture(capture).camera.fy == 100


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a [1]_depth.png", b"\x89PNG\r\n\x1a\n", "_depth.png: The image is damaged"),
        ("a [1]_color.png", b"", "_color.png: The image is damaged"),
        ("a [1]_depth.png", cv2.imencode(".png", CLEAN.color)[1].tobytes(), "_depth.png.*16-bit"),
        ("camera.yaml", b"fx: 525", "camera.yaml is not a ROS calibration"),
        ("camera.yaml", b"camera_matrix: [0, 0, 0, 0, 0, 0, 0, 0, 0]", "camera.yaml.*Calibrate"),
    ],
    ids=range(5),
)
def test_an_unreadable_file_is_named(capture, file, content, message):
    capture.with_name(file).write_bytes(content)
    with pytest.raises(InputError, match=message):
        folder.read_capture(capture)


def test_what_is_missing_is_named(capture, tmp_path):
    (tmp_path / "camera.yaml").unlink()
    with pytest.raises(InputError, match=r"no camera\.yaml"):
        folder.read_capture(capture)
    with pytest.raises(InputError, match="no subfolder"):
        folder.people(capture.parent)
    with pytest.raises(InputError, match="nowhere: No such file"):
        folder.captures(tmp_path / "nowhere")


def test_an_organised_pcd(tmp_path):
    pytest.importorskip("open3d")
    data = bytes(cloud_from_frame(CLEAN, PointField)["data"])
    (tmp_path / "a.PCD").write_bytes(PCD.encode() + data)
    assert_same_frame(folder.read_capture(tmp_path / "a.PCD"), CLEAN)


@pytest.mark.parametrize(
    ("suffix", "options", "axes"),
    [
        ("ply", {}, (1, 1, 1)),
        ("ply", {"write_ascii": True}, (1, -1, -1)),
        ("pcd", {"write_ascii": True}, (1, 1, 1)),
        ("pcd", {"compressed": True}, (1, 1, 1)),
    ],
)
def test_cloud_files_whole_and_cut_short(tmp_path, capfd, suffix, options, axes):
    open3d = pytest.importorskip("open3d")
    frame, path = portrait(), tmp_path / f"a.{suffix}"
    points = np.frombuffer(cloud_from_frame(frame, PointField)["data"], "f4").reshape(480, 640, 4)
    near = (frame.depth > 0) & (frame.depth < 1.3)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points[near][:, :3] * axes))
    cloud.colors = open3d.utility.Vector3dVector(frame.color[near] / 255)
    open3d.io.write_point_cloud(str(path), cloud, **options)
    assert_same_face(folder.read_capture(path))
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="cut short"):
        folder.read_capture(path)
    assert capfd.readouterr() == ("", "")
