"""A camera, another driver's topics, a bag, a folder or the simulator -> points."""

import threading
import time
from contextlib import closing

from rclpy.time import Time
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from rgbd_face_ros.nodes import feeds
from rgbd_face_ros.nodes.pacing import Lockstep, Metronome, wait_for_graph
from rgbd_face_ros.nodes.stage import Stage, wanted
from rgbd_face_ros.sources.clouds import cloud_from_frame

_RETRY = 1.0  # seconds between attempts to open a source


class KinectDriver(Stage):
    def __init__(self) -> None:
        super().__init__("kinect_driver")
        self.points = self.output(PointCloud2, "points")

    def start(self) -> None:
        self.reader = _Reader(self)
        self.reader.start()

    def stop(self) -> None:
        self.reader.stopped.set()
        self.reader.join(2.0)

    def send(self, shot: feeds.Shot) -> None:
        began = time.monotonic()
        if wanted(self.points):
            stamp = self.get_clock().now() if shot.stamp is None else Time(nanoseconds=shot.stamp)
            header = Header(stamp=stamp.to_msg(), frame_id=shot.frame_id or self.graph.frame_id)
            self.points.publish(
                PointCloud2(header=header, **cloud_from_frame(shot.frame, PointField))
            )
        self.health.handled(began)


class _Reader(threading.Thread):
    """Sources block, so a thread reads them. It holds the camera only while the node is active."""

    def __init__(self, node: KinectDriver) -> None:
        super().__init__(daemon=True)
        self.node, self.source = node, node.graph.chosen_source()
        self.stopped = threading.Event()
        self.open = feeds.choose(node, self.stopped)
        in_step = node.graph.lockstep and self.source not in feeds.LIVE
        self.lockstep = Lockstep(node, self.stopped) if in_step else None

    def run(self) -> None:
        node, graph = self.node, self.node.graph
        while not self.stopped.is_set():
            try:
                self.play()
            except Exception as error:
                node.health.refuse(error)
                if graph.exit_at_end:
                    return node.exit(1)
                self.stopped.wait(_RETRY)
                continue
            if not (graph.loop or self.stopped.is_set()):
                node.get_logger().info(f"The {self.source} has ended.")
                if graph.exit_at_end:
                    self.stopped.wait(0.5)  # for the last answers to be delivered
                    node.exit(1 if node.health.dropped else 0)
                return

    def play(self) -> None:
        metronome = Metronome(self.node.graph.rate, self.stopped)
        with closing(self.open()) as shots:
            for number, shot in enumerate(shots):
                if number == 0 and (self.lockstep or self.source in feeds.RECORDED):
                    wait_for_graph(self.node, bool(self.lockstep), self.stopped)
                if shot.due is not None and not self.lockstep:
                    metronome.wait(shot.due)
                if self.stopped.is_set():
                    return
                self.node.send(shot)
                if self.lockstep:
                    self.lockstep.wait_for_answer()
