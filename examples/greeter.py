#!/usr/bin/env python3
"""Greet people by name: `ros2 run rgbd_face_ros greeter`. A start for your own behaviour."""

import contextlib
import time

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import String

from rgbd_face_ros.msg import FaceIdentity

ABSENCE = 30.0  # seconds out of view after which a person is greeted again


class Greeter(Node):
    def __init__(self) -> None:
        super().__init__("greeter")
        self.last_seen: dict[str, float] = {}
        self.greetings = self.create_publisher(String, "greeting", 10)
        self.create_subscription(FaceIdentity, "face_identity", self.on_face, 10)

    def on_face(self, face: FaceIdentity) -> None:
        if not face.known:
            return
        now = time.monotonic()
        if now - self.last_seen.get(face.name, -ABSENCE) >= ABSENCE:
            greeting = f"Hello, {face.name}!"
            self.get_logger().info(f"{greeting} You are {face.pose.position.z:.1f} m away.")
            self.greetings.publish(String(data=greeting))
        self.last_seen[face.name] = now


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
