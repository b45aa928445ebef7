import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest
from recordings import pipeline, portrait

from rgbd_face_ros.cli.main import COMMANDS, run
from rgbd_face_ros.frame import Frame
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.rigid import pose_from
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import render
from rgbd_face_ros.simulate.stills import enrolment_views, still
from rgbd_face_ros.sources.bag_writer import write_bag
from rgbd_face_ros.sources.folder import write_camera, write_capture

PROGRAM = [sys.executable, "-m", "rgbd_face_ros.cli.main"]
ODD_NAME = '[bold]Zoë "李" <b>=1'


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("my files")
    write_camera(root, portrait())
    for name, person in ((ODD_NAME, 1), ("sim-02", 2)):
        for index, frame in enumerate(enrolment_views(Person(person), 3)):
            write_capture(root / "people" / name / str(index), frame)
    write_capture(root / "probes" / "a", portrait())
    write_capture(root / "probes" / "b", still(Person(9))[0])
    write_capture(root / "probes" / "c", Frame(0 * portrait().depth, portrait().camera))
    write_capture(root / "both", render(sequences.crossing(Person(1), Person(2))(0)))
    write_bag(
        root / "bag", (frame for frame, _ in sequences.play(sequences.turning(Person(1)), 0.4))
    )
    Gallery(root / "two.db").merge(pipeline().gallery)
    return root


@pytest.fixture
def cli(capsys, files, monkeypatch):
    monkeypatch.chdir(files)

    def call(*arguments, status=0):
        assert run([str(each) for each in arguments]) == status, capsys.readouterr()
        return capsys.readouterr()

    return call


def test_enrol_list_rename_copy_forget(cli, tmp_path):
    gallery, copy = ["--gallery", tmp_path / "a.db"], ["--gallery", tmp_path / "b.db"]
    assert f"Enrolled {ODD_NAME}: 3 captures." in cli("enroll", "people", *gallery).out
    assert "0 captures, and 3 stored before" in cli("enroll", "people", *gallery).out
    assert cli("list", *gallery).out == f"{ODD_NAME}\t3 captures\nsim-02\t3 captures\n"
    assert f"a_depth.png: {ODD_NAME} (" in cli("identify", "probes/a_depth.png", *gallery).out
    cli("rename", ODD_NAME, "../x", *gallery)
    cli("merge", gallery[1], *copy)
    cli("forget", "../x", *gallery)
    assert json.loads(cli("list", "--json", *gallery).out) == [{"name": "sim-02", "captures": 3}]
    assert Gallery(copy[1]).people() == {"../x": 3, "sim-02": 3}


def test_json(cli):
    out, err = cli("identify", "probes", "--json", "--gallery", "two.db")
    known, stranger, nobody = map(json.loads, out.splitlines())
    assert err == "" and nobody["faces"] == []
    assert list(known) == ["source", "milliseconds", "faces"]
    assert known["source"] == "probes/a_depth.png" and known["milliseconds"] > 0
    [face], [expected] = known["faces"], pipeline().identify(portrait())
    assert list(face) == ["track_id", "name", "best_match", "confidence", "position", "orientation"]
    assert (face["track_id"], face["name"], face["best_match"]) == (1, "sim-01", "sim-01")
    np.testing.assert_allclose(
        pose_from(face["position"], face["orientation"]), expected.pose, atol=1e-4
    )
    assert stranger["faces"][0]["name"] is None
    assert stranger["faces"][0]["best_match"] in ("sim-01", "sim-02")


def test_a_bag_is_tracked(cli):
    lines = cli("identify", "bag", "--json", "--gallery", "two.db").out.splitlines()
    faces = [face for line in lines for face in json.loads(line)["faces"]]
    assert len(faces) == len(lines) == 12
    assert {face["track_id"] for face in faces} == {1} and faces[-1]["name"] == "sim-01"


def test_enrolling_from_a_bag_and_again_under_another_name(cli, tmp_path):
    gallery = ["--gallery", tmp_path / "a.db"]
    cli("enroll", "--name", "first", "bag", *gallery)
    assert ": first (" in cli("identify", "probes/a_depth.png", *gallery).out
    assert (
        "looks like 'first'"
        in cli("enroll", "--name", "second", "probes/a_depth.png", *gallery).err
    )


def test_a_still_with_two_faces_is_never_stored(cli, tmp_path):
    err = cli(
        "enroll", "--name", "a", "both_depth.png", "--gallery", tmp_path / "a.db", status=1
    ).err
    assert "both_depth.png shows 2 faces" in err and "Nothing was stored" in err
    assert not list(tmp_path.iterdir())


def test_an_empty_gallery_says_how_to_enrol(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    out, err = cli("identify", "probes/a_depth.png")
    assert out == "probes/a_depth.png: unknown\n" and "rgbd-face enroll" in err


def test_the_gallery_comes_from_the_parameter_file(cli, tmp_path):
    (tmp_path / "p.yaml").write_text("recognizer: {ros__parameters: {gallery: two.db}}")
    assert "sim-02" in cli("list", "--config", tmp_path / "p.yaml").out


def test_one_unreadable_still_costs_only_itself(cli, tmp_path):
    (bad := tmp_path / "bad_depth.png").write_text("no picture")
    out, err = cli("identify", bad, "probes/a_depth.png", "--gallery", "two.db", status=1)
    assert "sim-01" in out and str(bad) in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("identify absent.png", "absent.png: No such file"),
        ("identify camera.yaml --gallery two.db", "camera.yaml is not a capture"),
        ("identify probes --gallery absent.db", "absent.db: No such gallery"),
        ("identify probes --config absent.yaml", "absent.yaml: No such file"),
        ("list --gallery camera.yaml", "camera.yaml is not a gallery"),
        ("list --gallery people", "people is not a file"),
        ("forget sim-03 --gallery two.db", "Nobody named 'sim-03'"),
        ("enroll bag", "--name"),
        ("enroll --live", "--name"),
        ("enroll probes", "no subfolder"),
        ("enroll", "--live"),
    ],
)
def test_errors_are_one_line(cli, arguments, words):
    out, err = cli(*arguments.split(), status=1)
    assert out == "" and err.count("\n") == 1 and words in err


def test_help(cli):
    overview = cli("--help").out
    for command in COMMANDS:
        assert command in overview and f"rgbd-face {command}" in cli(command, "--help").out


def test_list_imports_nothing_heavy(files):
    command = [
        sys.executable,
        "-X",
        "importtime",
        *PROGRAM[1:],
        "list",
        "--gallery",
        files / "two.db",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sim-01" in result.stdout and "sqlite3" in result.stderr
    assert "numpy" not in result.stderr and "rich.console" not in result.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "closed pipe"])
def test_no_traceback_when_stopped(files, ending):
    command = [*PROGRAM, "identify", "--gallery", files / "two.db", *[files / "probes"] * 500]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"sim-01" in process.stdout.readline()
        if ending == "closed pipe":
            process.stdout.close()
        else:
            process.send_signal(ending)
        assert process.wait(30) > 0 and process.stderr.read() == b""


def test_a_terminal_shows_progress_and_results_still_reach_the_pipe(files, tmp_path):
    screen, terminal = pty.openpty()
    command = [*PROGRAM, "enroll", files / "people", "--gallery", tmp_path / "a.db"]
    environment = os.environ | {"TERM": "xterm"}
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment)
    assert result.stdout.count(b"Enrolled") == 2
    assert ODD_NAME.encode() in os.read(screen, 4096)
