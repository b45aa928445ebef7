"""The launch files, under the real `ros2` command."""

import shutil
import signal
import subprocess

import camera as client
import psutil
import pytest
import yaml
from camera import SMALL, names

from rgbd_face_ros.msg import FaceIdentities
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sequences import play, turning
from rgbd_face_ros.sources.bag_writer import write_bag
from rgbd_face_ros.sources.image_messages import nanoseconds_of

pytestmark = [
    pytest.mark.full_ros,
    pytest.mark.skipif(
        not shutil.which("ros2"), reason="ros2 comes with a full ROS 2 installation"
    ),
]


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("a space") / "2024"
    write_bag(path, (frame for frame, _ in play(turning(Person(1), 15), 1, SMALL)))
    return path


def launch(graph, file, **arguments):
    pairs = [
        f"{key}:={value}" for key, value in {"namespace": graph.namespace, **arguments}.items()
    ]
    return graph.run(["ros2", "launch", "rgbd_face_ros", f"{file}.launch.py", *pairs])


def ros2(*arguments):
    command = ["ros2", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout


def test_names_come_out_and_a_killed_node_returns(graph, bag, enrolled):
    answers = graph.listen(FaceIdentities, "face_identities")
    process = launch(graph, "recognize", bag=bag, loop=True, gallery=enrolled)
    graph.wait(lambda: ["sim-01"] in map(names, answers))
    topic = [f"{graph.namespace}/face_identity", "rgbd_face_ros/msg/FaceIdentity"]
    echoed = ros2("topic", "echo", "--no-daemon", "--once", "--filter", "m.known", *topic)
    assert next(yaml.safe_load_all(echoed))["name"] == "sim-01"
    parameter = ["--no-daemon", "--spin-time", "3", f"{graph.namespace}/canonicalizer", "delta"]
    assert "successful" in ros2("param", "set", *parameter, "0.003")

    nodes = psutil.Process(process.pid).children()
    assert len(nodes) == 4 and "MALLOC_TRIM_THRESHOLD_" in nodes[0].environ()
    next(each for each in nodes if each.cmdline()[1].endswith("recognizer")).kill()
    graph.wait(lambda: "process has died" in process.log())
    answers.clear()
    graph.wait(lambda: len(answers) > 5 and ["sim-01"] in map(names, answers[5:]))

    nodes = psutil.Process(process.pid).children()
    assert process.stop(signal.SIGINT) == 0
    assert not [each for each in nodes if each.is_running()] and "Traceback" not in process.log()


def test_a_replay_gives_the_same_every_time_and_exits(graph, bag, enrolled):
    answers = graph.listen(FaceIdentities, "face_identities")
    runs = []
    for nodes in ("kinect_driver,face_cropper,canonicalizer,recognizer", "pipeline"):
        process = launch(graph, "replay", bag=bag, gallery=enrolled, nodes=nodes)
        assert process.wait(120) == 0, process.log()
        runs.append({nanoseconds_of(each): each for each in answers[:]})
        answers.clear()
    # On a busy machine, we may be discovered late, or hear the last answer after the exit.
    both = sorted(runs[0].keys() & runs[1].keys())[:-1]
    assert [runs[0][stamp] for stamp in both] == [runs[1][stamp] for stamp in both]
    assert names(runs[0][both[-1]]) == ["sim-01"]


def test_a_preset_and_a_packaged_file_reach_the_chosen_node(graph):
    launch(graph, "recognize", camera="realsense", nodes="kinect_driver", params_file="pca_svm")
    client.says(graph, "kinect_driver", "align_depth.enable:=true", client.WARN)
    assert len(graph.diagnostics) == 1


@pytest.mark.parametrize(
    ("file", "arguments", "words"),
    [
        ("recognize", {"camera": "realsence"}, "'realsense'"),
        ("recognize", {"params_file": "/no/such.yaml"}, "/no/such.yaml"),
        ("recognize", {"nodes": "cropper"}, "face_cropper"),
        ("replay", {"bag": "/no/bag", "nodes": "kinect_driver"}, "/no/bag"),
    ],
)
def test_a_bad_argument_ends_the_launch_with_its_cause(graph, file, arguments, words):
    process = launch(graph, file, **arguments)
    assert process.wait(60) != 0
    assert words in process.log() and "Traceback" not in process.log()
