import csv

import numpy as np
import pytest

from rgbd_face_ros.cli.main import run
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sensor import Sensor
from rgbd_face_ros.simulate.stills import enrolment_views
from rgbd_face_ros.sources import simulated
from rgbd_face_ros.sources.bag import Bag
from rgbd_face_ros.sources.folder import people, read_capture

SMALL = ["--width", "160", "--height", "120"]


def truth_of(folder):
    with open(folder / "truth.csv") as file:
        return list(csv.DictReader(file))


def test_a_folder_holds_what_the_library_renders(tmp_path):
    assert run(["simulate", str(tmp_path), "--people", "2", "--captures", "2", *SMALL]) == 0
    assert {name: len(paths) for name, paths in people(tmp_path).items()} == {
        "sim-01": 2,
        "sim-02": 2,
    }
    frame = read_capture(tmp_path / "sim-02" / "left_depth.png")
    rendered = enrolment_views(Person(2), 2, Sensor(160, 120))[1]
    assert frame.camera == rendered.camera
    assert np.allclose(frame.depth, rendered.depth, atol=1e-5)
    assert np.array_equal(frame.color, rendered.color)
    last = truth_of(tmp_path)[-1]
    assert last["frame"] == "sim-02/left"
    assert float(last["yaw"]) == pytest.approx(np.radians(30), abs=0.2)


def test_the_default_bag_is_the_simulated_source(tmp_path):
    assert run(["simulate", str(tmp_path), "--bag", "--seconds", "0.5", *SMALL]) == 0
    pairs = zip(Bag(tmp_path).frames(), simulated.frames(0.5, Sensor(160, 120)), strict=True)
    assert all(np.allclose(read.depth, made.depth, atol=1e-5) for read, made in pairs)


@pytest.mark.parametrize(
    ("scene", "names"),
    [
        ("turning", ["sim-01"]),
        ("approach", ["sim-01"]),
        ("replacement", ["sim-01"]),
        ("crossing", ["sim-01", "sim-02"]),
    ],
)
def test_a_bag_comes_with_its_truth(tmp_path, scene, names):
    options = ["--scene", scene, "--seconds", "0.1", "--storage", "sqlite3", "--clouds", *SMALL]
    assert run(["simulate", str(tmp_path / "bag"), "--bag", *options]) == 0
    assert len(list(Bag(tmp_path / "bag").frames())) == 3
    assert [row["person"] for row in truth_of(tmp_path / "bag")] == names * 3


@pytest.mark.parametrize("options", [[], ["--bag"]])
def test_nothing_is_overwritten(tmp_path, capsys, options):
    (tmp_path / "mine.txt").write_text("keep")
    assert run(["simulate", str(tmp_path), *options]) == 1
    assert "exists already" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--seconds", "2"], "Add --bag"),
        (["--bag", "--seconds", "nan"], "out of range"),
        (["--width", "99999"], "past the limit"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, capsys, options, cause):
    assert run(["simulate", str(tmp_path / "out"), *options]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
