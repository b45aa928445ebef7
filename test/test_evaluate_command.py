import base64
import json
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest

from rgbd_face_ros.cli.main import run
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.stills import CLOSE_UP, enrolment_views, views
from rgbd_face_ros.sources.folder import write_camera, write_capture

ODD_NAME = 'Zoë <b>"$x$" [red]'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three people. One also has a capture of somebody else, and one of an empty room."""
    root = tmp_path_factory.mktemp("captures")
    for seed, name in enumerate(["sim-01", ODD_NAME, "visitor"], 1):
        for view, frame, _ in views(Person(seed), 3, CLOSE_UP):
            write_capture(root / name / view, frame)
    write_capture(root / ODD_NAME / "<i>mistake_1", enrolment_views(Person(1), 4, CLOSE_UP)[-1])
    write_capture(root / ODD_NAME / "<i>mistake_2", render(Scene(), CLOSE_UP))
    write_camera(root, frame)
    return root


def results(capsys, folder, *options):
    assert run(["evaluate", str(folder), "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_patterns_choose_the_split(folder, capsys):
    said = results(capsys, folder, "--enroll", "front", "--enroll", "*/l*", "--strangers", "vis*")
    assert (said["overall"]["probes"], said["overall"]["stranger_probes"]) == (4, 3)
    assert said["conditions"]["right"]["fused"] == 100
    assert said["conditions"]["<i>mistake"]["found"] == 50
    assert (said["confusions"][0]["person"], said["confusions"][0]["taken_for"]) == (
        ODD_NAME,
        "sim-01",
    )


def test_a_probe_pattern_leaves_the_rest_out_and_never_takes_an_enrolled_capture(folder, capsys):
    said = results(capsys, folder, "--enroll", "front_depth.png", "--probe", "[fl]*t")
    assert list(said["conditions"]) == ["left"]


def test_folds_probe_every_capture_once(folder, capsys):
    sources = [each["source"] for each in results(capsys, folder, "--folds", "3")["probes"]]
    assert len(set(sources)) == len(sources) == 11


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_private_and_keeps_names_as_text(folder, tmp_path, capsys):
    report = tmp_path / "report.html"
    options = ["--enroll", "front", "--strangers", "visitor", "--report", str(report)]
    assert run(["evaluate", str(folder), *options]) == 0
    assert "<i>mistake" in capsys.readouterr().out
    page = Page(report.read_text(encoding="utf-8"))
    assert f"{ODD_NAME} was not found" in page.text
    assert not page.tags & {"b", "i", "script", "link"}
    assert len(page.links) >= 2 + 3 + 2  # the curves, the mistake and the missed face
    for link in page.links:
        png = base64.b64decode(link.removeprefix("data:image/png;base64,"), validate=True)
        assert cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR).std() > 5
    assert report.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--enroll", "frnt"], "'frnt' matches nothing"),
        (["--enroll", "front", "--folds", "3"], "either --folds"),
        (["--probe", "left"], "either --folds"),
        (["--strangers", "*"], "matches everyone"),
        (["--enroll", "*"], "another to identify"),
        (["--report", "gallery.db"], "cannot be the report"),
        (["--report", "missing/report.html"], "cannot be the report"),
    ],
)
def test_a_bad_request_gets_one_line(folder, capsys, options, cause):
    assert run(["evaluate", str(folder), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
