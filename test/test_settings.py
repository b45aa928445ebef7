import pytest

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.settings import yaml_file
from rgbd_face_ros.settings.graph import GraphSettings
from rgbd_face_ros.settings.method import Settings


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8", head="/**:\n  ros__parameters:\n    "):
        (tmp_path / "p.yaml").write_bytes((head + text).encode(encoding))
        return yaml_file.load(tmp_path / "p.yaml")

    return write_and_load


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("lambda: 1", "lambda_", 1.0),
        ("delta: 3e-3", "delta", 0.003),
        ("delta: .004  # metres", "delta", 0.004),
        ("icp_iterations: 4.0", "icp_iterations", 4),
        ("symmetric_filling: Off", "symmetric_filling", False),
        ("reference: 2024", "reference", "2024"),
        ("use_sim_time: true", "delta", 0.002),
    ],
)
def test_values_take_their_declared_type(load, line, field, value):
    found = getattr(load(line), field)
    assert found == value and type(found) is type(value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("delta: 2", "in metres. For 2 millimetres, write 0.002"),
        ("delta: 2mm", "in metres"),
        ("delta: .nan", "must be a number"),
        ("lamda: 0.1", "nearest is 'lambda'"),
        ("galery: a.db", "nearest is 'gallery'"),
        ("icp_iterations: 2.5", "whole number"),
        ("method: pca", "one of .*pca_svm"),
        ("source: webcam", "one of .*kinect"),
        ("delta: [1]", "must be a number"),
        ("delta: 1\n  \tlambda: 1", "line 4"),
        ("delta: &a 0.001\n    lambda: *a", "aliases"),
    ],
)
def test_bad_values_are_refused_with_the_cure(load, line, message):
    with pytest.raises(InputError, match=f"p.yaml.*{message}"):
        load(line)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(load, encoding):
    text = "/**:\r\n  ros__parameters:\r\n    delta: 0.003\r\n"
    assert load(text, encoding, head="") == Settings(delta=0.003)


def test_a_robots_file_with_namespaces_and_other_nodes(load):
    text = """
robot: {canonicalizer: {ros__parameters: {delta: 0.004}}}
/**/recognizer: {ros__parameters: {lambda: 0.2}}
/**: {ros__parameters: {delta: 0.001, max_faces: 3}}
camera: {ros__parameters: {exposure: 5}}
"""
    assert load(text, head="") == Settings(delta=0.004, lambda_=0.2, max_faces=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("delta: 0.003", "ros__parameters"),
        ("/**: {ros_parameters: {delta: 0.003}}", "two underscores"),
        ("recogniser: {ros__parameters: {lambda: 0.1}}", "recognizer"),
        (
            "/a/*: {ros__parameters: {lambda: 0.1}}\n/b/*: {ros__parameters: {lambda: 1}}",
            "two values",
        ),
        ("recognizer: {ros__parameters: {delta: 0.003}}", "Move it to canonicalizer"),
        ("", "no `key: value` lines"),
    ],
)
def test_settings_that_a_node_would_not_get_are_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, head="")


def test_packaged_files_are_found_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert yaml_file.load_all("default") == (Settings(), GraphSettings())
    assert yaml_file.load("config/sparse_paper.yaml").method == "sparse_paper"
    assert yaml_file.load("pca_svm.yaml").method == "pca_svm"
    with pytest.raises(InputError, match="No such file"):
        yaml_file.load("elsewhere/default.yaml")


def test_settings_made_in_code_are_checked_too():
    assert Settings().updated({"lambda": 1}).values()["lambda"] == 1.0
    with pytest.raises(InputError, match="metres"):
        Settings(delta=2)
    with pytest.raises(InputError, match="whole number"):
        Settings(max_faces=True)
