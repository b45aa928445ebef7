"""The other side of the graph: a camera that sends frames, and a client of its services."""

import itertools
from functools import cache

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from rgbd_face_ros.msg import FaceIdentities
from rgbd_face_ros.nodes.messages import pose_of
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sensor import Sensor
from rgbd_face_ros.simulate.stills import still
from rgbd_face_ros.sources.clouds import cloud_from_frame

STAGES = ("face_cropper", "canonicalizer", "recognizer")
SMALL = Sensor(320, 240, focal=525)  # the middle of a VGA frame
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_FRAME_IDS = (f"camera_{number}" for number in itertools.count())


@cache
def portrait(seed=1, sensor=SMALL):
    """A capture that is not among those enrolled."""
    return still(Person(seed), 99, sensor=sensor, room=None, yaw=0.1)[0]


def header(seconds=0.0, frame_id=None):
    """Each has a frame id of its own, by which its answer is found."""
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame_id or next(_FRAME_IDS))


def cloud(frame, seconds=0.0):
    return PointCloud2(header=header(seconds), **cloud_from_frame(frame, PointField))


def names(answer):
    return [each.name for each in answer.identities]


def assert_same(answer, identities, metres=1e-6):
    assert names(answer) == [each.name or "" for each in identities]
    for heard, own in zip(answer.identities, identities, strict=True):
        assert np.abs(pose_of(heard.pose) - own.pose)[:3, 3].max() < metres
        assert np.abs(pose_of(heard.pose) - own.pose).max() < 30 * metres


class Camera:
    def __init__(self, graph, qos=1):
        self.graph = graph
        self.points = graph.node.create_publisher(PointCloud2, "points", qos)
        self.answers = graph.listen(FaceIdentities, "face_identities")

    def answer_to(self, message):
        return next((each for each in self.answers if each.header == message.header), None)

    def ask(self, message):
        self.points.publish(message)
        return self.graph.wait(lambda: self.answer_to(message), timeout=90)

    def connect(self):
        """Send an empty view until it is answered."""
        message = cloud(portrait(sensor=Sensor(16, 12)))
        self.graph.wait(lambda: self.points.publish(message) or self.answer_to(message))
        return self


def status(graph, node):
    return graph.diagnostics.get(f"{graph.namespace[1:]}/{node}", {})


def says(graph, node, words, level):
    """Wait for a diagnostic."""

    def seen():
        latest = status(graph, node)
        return latest.get("level") == level and words in latest["says"]

    graph.wait(seen, timeout=60)


def call(graph, kind, service, **request):
    client = graph.node.create_client(kind, service)
    graph.wait(client.service_is_ready)
    future = client.call_async(kind.Request(**request))
    graph.wait(future.done, timeout=60)
    return future.result()


def set_parameter(graph, node, key, value):
    parameters = [Parameter(key, value=value).to_parameter_msg()]
    return call(graph, SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def change_state(graph, node, label):
    transition = Transition(label=label)
    return call(graph, ChangeState, f"{node}/change_state", transition=transition).success
