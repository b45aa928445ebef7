"""What crosses the wire."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from camera import header, portrait
from rclpy.serialization import deserialize_message, serialize_message

from rgbd_face_ros import methods
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.nodes import drawing, messages, transport
from rgbd_face_ros.settings import yaml_file
from rgbd_face_ros.settings.graph import GraphSettings
from rgbd_face_ros.settings.method import Settings

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def face():
    return Cropper(Settings()).crop(portrait())[0]


def wire(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("colour", [True, False])
def test_a_cropped_face_crosses_unchanged(face, colour):
    face = face if colour else replace(face, colors=None)
    back = messages.face_of(wire(messages.face_message(header(), face)))
    assert np.array_equal(back.points, face.points)
    assert np.array_equal(back.colors, face.colors)
    assert np.allclose(back.pose, face.pose, atol=1e-6)
    assert (back.quality, back.track_id) == (face.quality, face.track_id)


@pytest.mark.parametrize("method", ["default", "sparse_paper", "pca_svm"])
def test_a_canonical_face_crosses_unchanged(face, method):
    settings = Settings(method=method, delta=0.0031)
    canonical = methods.canonicalize(face, settings)
    back = messages.canonical_of(wire(messages.canonical_message(canonical)))
    for name in ("points", "texture", "weight", "witness"):
        assert np.array_equal(getattr(back, name), getattr(canonical, name))
    assert np.allclose(back.pose, canonical.pose, atol=1e-6)
    assert messages.with_settings_text(Settings(), messages.settings_text(settings)) == settings


def test_impossible_faces_are_refused(face):
    lost = messages.face_message(header(), face)
    lost.pose.position.z = float("nan")
    empty = replace(face, points=face.points[:0], colors=None)
    spoilt = replace(face, points=face.points + np.float32("inf"))
    for message in (lost, *(messages.face_message(header(), each) for each in (empty, spoilt))):
        with pytest.raises(InputError, match="publisher"):
            messages.face_of(message)
    with pytest.raises(InputError, match="canonicalizer"):
        messages.canonical_of(messages.face_message(header(), face))


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"delta": 5}', "null"])
def test_faces_without_their_settings_are_refused(text):
    with pytest.raises(InputError, match="settings"):
        messages.with_settings_text(Settings(), text)


def test_labels_keep_their_accents(face):
    plain, accented, asked = (
        drawing.annotated(portrait(), [(face.pose, name)]) for name in ("sim-e", "sim-é", "sim-??")
    )
    assert 0 < (plain != accented).sum() < (plain != asked).sum() / 3


def test_the_users_own_transport_wins(monkeypatch, tmp_path):
    monkeypatch.setattr("os.environ", {})
    assert Path(transport.environment(ROOT / "config")["FASTRTPS_DEFAULT_PROFILES_FILE"]).exists()
    monkeypatch.setattr(
        "os.environ", {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4", "OMP_NUM_THREADS": "3"}
    )
    added = transport.environment(ROOT / "config")
    assert not {"FASTRTPS_DEFAULT_PROFILES_FILE", "OMP_NUM_THREADS"} & added.keys()
    assert {"MALLOC_TRIM_THRESHOLD_", "MALLOC_ARENA_MAX"} <= added.keys()
    (tmp_path / "fastdds.xml").write_text("<profiles/>")
    for folder, replaced in (tmp_path, False), (ROOT / "config", True):
        monkeypatch.setattr(
            "os.environ", {"FASTRTPS_DEFAULT_PROFILES_FILE": folder / "fastdds.xml"}
        )
        added = transport.environment(ROOT / "config", across_link=True)
        assert ("fastdds_link.xml" in str(added)) == replaced


def test_the_default_file_holds_the_defaults():
    assert yaml_file.load_all(ROOT / "config" / "default.yaml") == (Settings(), GraphSettings())


def test_every_parameter_is_documented():
    page = (ROOT / "docs" / "nodes.md").read_text()
    keys = Settings.declarations() | GraphSettings.declarations()
    assert [key for key in keys if f"| `{key}` |" not in page] == []
