"""Frames from another driver's colour, registered depth and CameraInfo topics."""

import queue
import threading
import time
from contextlib import suppress
from functools import partial

import message_filters
from sensor_msgs.msg import CameraInfo, Image

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.nodes.feeds import Feed, Shot
from rgbd_face_ros.nodes.stage import SILENT_AFTER, Stage
from rgbd_face_ros.settings.graph import PRESETS, GraphSettings
from rgbd_face_ros.sources.image_messages import frame_from_images, is_rectified, nanoseconds_of

_QUEUE = 10  # images of each kind that may wait for the other


def topic_names(graph: GraphSettings) -> tuple[str, str, str]:
    """Depth, colour ("" for none) and CameraInfo."""
    preset = PRESETS.get(graph.camera)
    depth = graph.depth_topic or (preset.depth if preset else "depth/image_raw")
    usual_color = preset.color if preset else "" if graph.depth_topic else "color/image_raw"
    color = graph.color_topic or usual_color
    folder, slash, _ = (color or depth).rpartition("/")
    return depth, color, graph.info_topic or f"{folder}{slash}camera_info"


class Topics:
    """The executor pairs the images, and the driver's thread converts the newest pair."""

    def __init__(self, node: Stage) -> None:
        self._health, self._max_skew = node.health, node.graph.max_skew
        self._depth, self._color, self._info_topic = topic_names(node.graph)
        self._info: CameraInfo | None = None
        self._newest: queue.Queue[tuple[Image, Image | None]] = queue.Queue(1)
        self._unpaired_since: float | None = None
        self._reset()
        preset = PRESETS.get(node.graph.camera)
        cure = "Start the camera's driver" + (
            f": {preset.start}" if preset else ", or set camera, or depth_topic and color_topic."
        )
        node.listen(Image, self._depth, partial(self._receive, 0), cure)
        if self._color:
            node.listen(Image, self._color, partial(self._receive, 1), cure)
        node.listen(CameraInfo, self._info_topic, self._calibrate, cure="", latched=True)

    def shots(self, stopped: threading.Event) -> Feed:
        rectified = is_rectified(self._color or self._depth)
        while not stopped.is_set():
            try:
                depth, color = self._newest.get(timeout=0.2)
                if self._info is not None:
                    frame = frame_from_images(depth, self._info, color, rectified)
                    yield Shot(frame, nanoseconds_of(depth), depth.header.frame_id)
                else:
                    self._health.warn(f"No CameraInfo on {self._info_topic} yet. Set info_topic.")
            except queue.Empty:
                pass
            except InputError as error:
                self._health.refuse(error, self._depth)

    def _calibrate(self, info: CameraInfo) -> None:
        self._info = info

    def _reset(self) -> None:
        self._stamps = [0, 0]
        self._filters = [message_filters.SimpleFilter(), message_filters.SimpleFilter()]
        pairs = message_filters.ApproximateTimeSynchronizer(self._filters, _QUEUE, self._max_skew)
        pairs.registerCallback(self._pair)

    def _receive(self, index: int, image: Image) -> None:
        # The synchronizer keeps its latest stamps, so after a jump back it would drop all others.
        if nanoseconds_of(image) < self._stamps[index]:
            self._reset()
        self._stamps[index] = nanoseconds_of(image)
        if not self._color:
            return self._offer(image, None)
        now = time.monotonic()
        self._unpaired_since = self._unpaired_since or now
        self._filters[index].signalMessage(image)
        if index == 0 and now - (self._unpaired_since or now) > SILENT_AFTER:
            self._health.warn(
                f"No image on {self._color} pairs with {self._depth}, so depth is used alone. "
                "Synchronise them in the driver, or raise max_skew."
            )
            self._offer(image, None)

    def _pair(self, depth: Image, color: Image) -> None:
        self._unpaired_since = None
        self._offer(depth, color)

    def _offer(self, depth: Image, color: Image | None) -> None:
        with suppress(queue.Empty):
            self._newest.get_nowait()
            self._health.dropped += 1
        self._newest.put((depth, color))
