"""The driver's sources, and how processes start and end."""

import os
import signal
import sys
import time
from pathlib import Path

import camera as client
import psutil
import pytest
from camera import ERROR, SMALL, WARN, assert_same, names, portrait
from std_msgs.msg import String

from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.msg import FaceIdentities
from rgbd_face_ros.nodes.local_graph import executable
from rgbd_face_ros.nodes.main import NODES
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sequences import play, replacement
from rgbd_face_ros.sources.bag import Bag
from rgbd_face_ros.sources.bag_writer import FRAME_ID, write_bag
from rgbd_face_ros.sources.folder import read_capture, write_camera, write_capture
from rgbd_face_ros.sources.image_messages import nanoseconds_of


def test_four_processes_without_transport_settings_greet_a_simulated_person(graph, enrolled):
    untuned = ["env", "-u", "FASTRTPS_DEFAULT_PROFILES_FILE"]
    greetings = graph.listen(String, "greeting")
    greeter = graph.start("greeter")
    for name in ("recognizer", "kinect_driver", "canonicalizer", "face_cropper"):
        graph.start(name, untuned, source="simulated", gallery=enrolled)
    assert graph.wait(lambda: greetings)[0].data in [f"Hello, sim-0{n}!" for n in (1, 2, 3)]

    driver = graph.processes[2]
    assert client.change_state(graph, "kinect_driver", "deactivate")
    before = sum(psutil.Process(driver.pid).cpu_times()[:2])
    time.sleep(0.5)
    assert sum(psutil.Process(driver.pid).cpu_times()[:2]) - before < 0.05

    maps = psutil.Process(driver.pid).memory_maps()
    assert (driver.stop(signal.SIGTERM), greeter.stop()) == (0, 0)
    segments = [Path(each.path) for each in maps if "/fastrtps_" in each.path]
    assert len([each for each in segments if each.exists()]) < len(segments)
    assert "Traceback" not in graph.logs()


def test_a_bag_in_lockstep_gives_the_librarys_answer_to_every_frame(graph, enrolled, tmp_path):
    script = replacement(Person(2), Person(4), at=0.6, gap=0.5)
    write_bag(tmp_path / "bag", (frame for frame, _ in play(script, 1.5, SMALL)))
    answers = graph.listen(FaceIdentities, "face_identities")
    options = {"bag": tmp_path / "bag", "lockstep": True, "exit_at_end": True, "gallery": enrolled}
    nodes = graph.start("pipeline", autostart=False, **options)
    for node in NODES:  # as a lifecycle manager would, and the driver first
        assert all(client.change_state(graph, node, step) for step in ("configure", "activate"))
    assert nodes.wait(120) == 0, graph.logs()

    library, shots = Pipeline(gallery=Gallery(enrolled)), list(Bag(tmp_path / "bag"))
    assert [nanoseconds_of(each) for each in answers] == [shot.stamp for shot in shots]
    for answer, shot in zip(answers, shots, strict=True):
        assert_same(answer, library.identify(shot.frame))
    assert (names(answers[15]), names(answers[-1])) == (["sim-02"], [""])
    assert answers[0].header.frame_id == FRAME_ID


def test_two_folders_loop_side_by_side_in_their_namespaces(new_graph, enrolled, tmp_path):
    with new_graph() as left, new_graph() as right:
        heard = []
        for graph, seeds in (left, (1, 4)), (right, (3,)):
            folder = tmp_path / str(len(seeds))
            write_camera(folder, portrait())
            paths = [write_capture(folder / str(seed), portrait(seed)) for seed in seeds]
            (folder / "0_depth.png").write_text("cut short")
            heard.append(graph.listen(FaceIdentities, "face_identities"))
            graph.start("pipeline", folder=folder, loop=True, rate=10, gallery=enrolled)
        left.wait(lambda: min(map(len, heard)) >= 6)
        assert {tuple(names(each)) for each in heard[0]} == {("sim-01",), ("",)}
        assert_same(
            heard[1][-1], Pipeline(gallery=Gallery(enrolled)).identify(read_capture(paths[0]))
        )
        assert right.logs().count("0_depth.png") == 1


def test_another_run_takes_another_domain(graph):
    code = "from rgbd_face_ros.nodes.local_graph import _claim_domain as d; print(d()[0])"
    other = graph.run([sys.executable, "-c", code])
    assert other.wait(60) == 0
    assert int(other.log()) != int(os.environ["ROS_DOMAIN_ID"])


def test_without_camera_or_people_the_nodes_stay_up_and_say_what_to_do(graph, tmp_path):
    nodes = graph.start("pipeline", gallery=tmp_path / "new.db")
    client.says(graph, "kinect_driver", "Kinect", ERROR)
    client.says(graph, "recognizer", "", WARN)
    assert names(client.Camera(graph).connect().ask(client.cloud(portrait()))) == [""]
    assert nodes.log().count("rgbd-face enroll") == nodes.log().count("[ERROR]") == 1

    Gallery(tmp_path / "other.db").add("sim-01", Pipeline().cropper.crop(portrait()))
    (tmp_path / "new.db").write_text("not a gallery")
    client.says(graph, "recognizer", "new.db", ERROR)
    os.replace(tmp_path / "other.db", tmp_path / "new.db")
    camera = client.Camera(graph).connect()
    graph.wait(lambda: names(camera.ask(client.cloud(portrait()))) == ["sim-01"], timeout=20)
    assert nodes.stop() == 0


@pytest.mark.parametrize(
    ("parameters", "words"),
    [({"delta": 2}, "metres"), ({"lamda": 0.1}, "'lambda'"), ({"bag": "/no/bag"}, "/no/bag")],
)
def test_a_bad_parameter_is_named_once_and_the_node_stays_up(graph, parameters, words):
    driver = graph.start("kinect_driver", **parameters)
    client.says(graph, "kinect_driver", words, ERROR)
    assert len(driver.log().splitlines()) == 1 and driver.poll() is None


def test_a_replay_that_fails_exits_with_an_error(graph):
    assert graph.start("kinect_driver", bag="/no/bag", exit_at_end=True).wait(60) == 1


def test_unreadable_yaml_is_one_line(graph, tmp_path):
    (tmp_path / "p.yaml").write_text("delta: [")
    arguments = ["--ros-args", "--params-file", str(tmp_path / "p.yaml")]
    node = graph.run([*executable("kinect_driver"), *arguments])
    assert node.wait(60) == 1
    assert "p.yaml" in node.log() and "Traceback" not in node.log()


@pytest.mark.parametrize(("how", "after"), [(signal.SIGINT, 0.0), (signal.SIGTERM, 0.7)])
def test_a_signal_while_starting_leaves_no_traceback(graph, enrolled, how, after):
    nodes = graph.start("pipeline", source="simulated", gallery=enrolled)
    graph.wait(lambda: psutil.Process(nodes.pid).num_threads() > 1)
    time.sleep(after)
    assert nodes.stop(how) == 0
    assert [line for line in nodes.log().splitlines() if "[INFO]" not in line] == []
