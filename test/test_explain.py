"""`rgbd-face explain`, for each method."""

from dataclasses import replace

import numpy as np
import pytest

from rgbd_face_ros.cli.main import run
from rgbd_face_ros.evaluate.explain import explain
from rgbd_face_ros.evaluate.explain_figure import draw
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import CLOSE_UP, enrolment_views, still
from rgbd_face_ros.sources.cloud_files import read_cloud
from rgbd_face_ros.sources.folder import write_camera, write_capture

AWKWARD = r"_sim $\frac$ <b> 顔"
PROBE = still(Person(1), 5, sensor=CLOSE_UP, yaw=0.5)[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    pipeline = Pipeline(gallery=Gallery(folder / "gallery.db"))
    for seed, name in ((1, AWKWARD), (2, "sim-02")):
        pipeline.enroll(name, enrolment_views(Person(seed), 3, CLOSE_UP))
    write_camera(folder, PROBE)
    write_capture(folder / "probe", PROBE)
    write_capture(folder / "empty", replace(PROBE, depth=np.zeros_like(PROBE.depth)))
    return folder


def command(folder, capture, *options):
    arguments = [folder / f"{capture}_depth.png", "--gallery", folder / "gallery.db", *options]
    return run(["explain", *map(str, arguments)])


@pytest.mark.parametrize(
    ("method", "clouds"),
    [
        ("default", {"crop", "aligned", "mirrored", "canonical"}),
        ("sparse_paper", {"crop", "aligned", "mirrored", "canonical"}),
        ("pca_svm", {"crop", "canonical"}),
    ],
)
def test_writes_a_picture_and_clouds(folder, tmp_path, capsys, method, clouds):
    picture, ply = tmp_path / "steps.png", tmp_path / "clouds"
    assert command(folder, "probe", "--config", method, "-o", picture, "--ply", ply) == 0
    assert AWKWARD in capsys.readouterr().out
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert {path.stem for path in ply.iterdir()} == clouds
    crop, colors = read_cloud(ply / "crop.ply")
    assert colors.shape == crop.shape
    assert 0.8 < np.median(crop[:, 2]) < 1.05


def test_the_verdict_is_the_pipelines_own(folder):
    for needed, word in ((0.0, "Named"), (1.0, "Unknown")):
        settings = Settings(method="sparse_paper", min_confidence=needed)
        pipeline = Pipeline(settings, Gallery(folder / "gallery.db"))
        explanation = explain(pipeline, PROBE, pipeline.cropper.crop(PROBE), 0)
        assert explanation.identity.confidence == pipeline.identify(PROBE)[0].confidence
        assert explanation.verdict().startswith(word)


def test_draws_a_colourless_face_with_nobody_enrolled():
    pipeline, frame = Pipeline(), replace(PROBE, color=None)
    figure = draw(explain(pipeline, frame, pipeline.cropper.crop(frame), 0))
    notes = {text.get_text() for axes in figure.axes for text in axes.texts}
    assert {"nobody is enrolled", "no colour"} <= notes


@pytest.mark.parametrize(
    ("capture", "output", "face", "message"),
    [
        ("empty", "a.png", 1, "No face found"),
        ("missing", "a.png", 1, "missing_depth.png"),
        ("probe", "a.png", 2, "shows 1 face"),
        ("probe", "a.txt", 1, "not a picture"),
        ("probe", "probe_color.png", 1, "named like a capture"),
    ],
)
def test_refusals_are_one_line(folder, tmp_path, capsys, capture, output, face, message):
    assert command(folder, capture, "-o", tmp_path / output, "--face", face) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
