"""A Kinect v1 that is found when it is plugged in, and again after it was unplugged."""

import queue
import threading
import time
from contextlib import suppress

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Camera, Frame
from rgbd_face_ros.sources import freenect
from rgbd_face_ros.sources.images import make_frame

CAMERA = Camera(525.0, 525.0, 319.5, 239.5)  # the colour camera's nominal pinhole
_RETRY = 1.0  # seconds between attempts to connect
_SILENCE = 5.0  # seconds without depth, after which the camera counts as lost
_FRESH = 0.1  # seconds for which a colour image goes with new depth


class Kinect:
    """Holds the camera until `close`. A thread of its own serves USB, which cannot wait."""

    def __init__(self) -> None:
        self._newest: queue.Queue[Frame | InputError] = queue.Queue(maxsize=1)
        self._color: Array | None = None
        self._color_time = self._depth_time = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="kinect", daemon=True)
        self._thread.start()

    def read(self, timeout: float = 0.2) -> Frame | None:
        """The newest frame, stamped with wall time, or None if none came in time.

        While there is no camera this raises `InputError` about once a second. Keep calling it.
        """
        try:
            item = self._newest.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, InputError):
            raise item
        return item

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._stream()
            except InputError as error:
                self._offer(error)
                self._closing.wait(_RETRY)

    def _stream(self) -> None:
        with freenect.session(freenect.load_library(), self._receive) as serve:
            self._depth_time = time.monotonic()
            while not self._closing.is_set():
                if not serve() or time.monotonic() - self._depth_time > _SILENCE:
                    raise InputError("The Kinect stopped sending. Check its cable and its power.")

    def _receive(self, stream: str, image: Array) -> None:
        now = time.monotonic()
        if stream == "video":
            self._color, self._color_time = image, now
            return
        self._depth_time = now
        color = self._color if now - self._color_time < _FRESH else None
        self._offer(make_frame(image, CAMERA, color, time.time()))

    def _offer(self, item: Frame | InputError) -> None:
        with suppress(queue.Empty):
            self._newest.get_nowait()
        self._newest.put(item)
