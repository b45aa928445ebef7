"""Enrolling from the running graph: the action, the services and `rgbd-face enroll --live`."""

import itertools
import math
import sys
from dataclasses import replace

import camera as client
import pytest
from action_msgs.msg import GoalStatus
from camera import SMALL, cloud, names, portrait
from rclpy.action import ActionClient

from rgbd_face_ros.action import Enroll
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.subject import Subject
from rgbd_face_ros.srv import Forget, ListPeople

_CLOCK = (100 + index / 30 for index in itertools.count())


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "gallery.db"


@pytest.fixture(scope="module")
def graph(new_graph, gallery):
    with new_graph() as graph:
        nodes = graph.start("pipeline", gallery=gallery, allow_enrollment=True)
        yield graph
        assert nodes.stop() == 0 and "Traceback" not in nodes.log()


@pytest.fixture(scope="module")
def camera(graph):
    return client.Camera(graph).connect()


@pytest.fixture(scope="module")
def action(graph, camera):
    action = ActionClient(graph.node, Enroll, "recognizer/enroll")
    graph.wait(action.server_is_ready)
    return action


@pytest.fixture(scope="module")
def obliging():
    """Someone who looks ahead, left, right, up and down."""
    swing = [math.sin(2 * math.pi * index / 36) for index in range(36)]
    angles = (
        [(0, 0)] * 3 + [(0.65 * each, 0) for each in swing] + [(0, 0.4 * each) for each in swing]
    )
    subjects = [Subject(Person(1), yaw=yaw, pitch=pitch) for yaw, pitch in angles]
    return [render(Scene([each], room=None), SMALL, seed) for seed, each in enumerate(subjects)]


def show(camera, frames, until):
    stream = itertools.cycle(frames)
    camera.graph.wait(lambda: camera.ask(cloud(next(stream), next(_CLOCK))) and until(), timeout=60)


def request(graph, function, *arguments):
    """An action client loses a response that its executor sees before this thread has returned."""
    task = graph.node.executor.create_task(function, *arguments)
    graph.wait(task.done)
    return task.result()


def send(graph, action, name, feedback=None, timeout=0.0):
    sent = request(graph, action.send_goal_async, Enroll.Goal(name=name, timeout=timeout), feedback)
    graph.wait(sent.done, timeout=20)
    return sent.result()


def outcome(camera, goal, frames):
    result = request(camera.graph, goal.get_result_async)
    show(camera, frames, result.done)
    return result.result()


def people(graph):
    listed = client.call(graph, ListPeople, "recognizer/list_people")
    return dict(zip(listed.names, listed.captures, strict=True))


def test_a_cancelled_goal_stores_nothing_and_excludes_a_second(graph, camera, action):
    feedback = []
    goal = send(graph, action, "sim-01", feedback.append)
    show(camera, [portrait()], lambda: feedback and feedback[-1].feedback.progress > 0)
    assert "left" in feedback[-1].feedback.instruction
    assert not send(graph, action, "sim-02").accepted
    request(graph, goal.cancel_goal_async)
    assert outcome(camera, goal, [portrait()]).status == GoalStatus.STATUS_CANCELED
    assert people(graph) == {}


def test_a_failed_goal_stores_nothing(graph, camera, action):
    pair = [Subject(Person(seed), nose=(x, 0, 1.0)) for seed, x in ((1, -0.15), (2, 0.15))]
    crowd = render(Scene(pair, room=None), replace(SMALL, width=400))
    for name, frame, timeout, words in [
        ("sim-01", crowd, 0.0, "2 faces"),
        ("sim-01", portrait(), 0.3, "Time ran out"),
        ("  ", portrait(), 0.0, "empty"),
    ]:
        camera.ask(cloud(frame))
        ended = outcome(camera, send(graph, action, name, timeout=timeout), [frame])
        assert ended.status == GoalStatus.STATUS_ABORTED and words in ended.result.message
    assert people(graph) == {}


def test_enrol_by_action_then_by_command_line_then_forget(graph, camera, action, obliging, gallery):
    ended = outcome(camera, send(graph, action, "sim-01"), obliging)
    assert ended.status == GoalStatus.STATUS_SUCCEEDED and not ended.result.warning
    assert people(graph) == {"sim-01": ended.result.captures} and ended.result.captures >= 5
    graph.wait(lambda: names(camera.ask(cloud(portrait()))) == ["sim-01"], timeout=10)

    arguments = ["--name", "again", "--namespace", graph.namespace, "--gallery", str(gallery)]
    live = graph.run(
        [sys.executable, "-m", "rgbd_face_ros.cli.main", "enroll", "--live", *arguments]
    )
    show(camera, obliging, lambda: live.poll() is not None)
    assert live.returncode == 0, live.log()
    assert "Turn your head" in live.log() and "looks like 'sim-01'" in live.log()

    for name in ("again", "sim-01"):
        assert client.call(graph, Forget, "recognizer/forget", name=name).success
    assert names(camera.ask(cloud(portrait()))) == [""]
    assert "sim-01" in client.call(graph, Forget, "recognizer/forget", name="sim-01").message
    assert Gallery(gallery).people() == {}
