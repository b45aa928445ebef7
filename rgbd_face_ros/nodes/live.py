"""Faces from the running graph, for `rgbd-face enroll --live`."""

from collections import deque
from collections.abc import Iterator

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Face
from rgbd_face_ros.msg import FaceClouds
from rgbd_face_ros.nodes import messages
from rgbd_face_ros.nodes.inputs import Input
from rgbd_face_ros.sources.image_messages import stamp_of


def cropped_faces(
    namespace: str = "", patience: float = 10.0
) -> Iterator[tuple[list[Face], float | None]]:
    """Each frame's faces and stamp. A context of its own leaves Ctrl-C to the caller."""
    context = Context()
    context.init(args=[])
    try:
        node = Node("live_enrollment", namespace=namespace, context=context)
    except Exception:
        raise InputError(f"{namespace!r} is not a ROS namespace. Give one such as /head.") from None
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    arrived: deque[FaceClouds] = deque()
    faces = Input(node, FaceClouds, "faces/cropped", arrived.append)
    try:
        while faces.silence() < patience:
            executor.spin_once(timeout_sec=0.1)
            while arrived:
                message = arrived.popleft()
                yield [messages.face_of(each) for each in message.faces], stamp_of(message)
        raise InputError(
            f"Nothing has come on {faces.topic} for {patience:g} s. Start the graph and its "
            "camera, and check ROS_DOMAIN_ID and the namespace."
        )
    finally:
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()
