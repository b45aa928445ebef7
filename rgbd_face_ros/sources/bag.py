"""Frames from MCAP and SQLite rosbag2 and from ROS 1 bags, with no ROS."""

import dataclasses
import warnings
from collections import deque
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Frame
from rgbd_face_ros.sources.bag_records import BagRecords
from rgbd_face_ros.sources.bag_topics import choose_topics
from rgbd_face_ros.sources.clouds import frame_from_cloud
from rgbd_face_ros.sources.image_messages import frame_from_images, is_rectified, nanoseconds_of

_SLOP = 50_000_000  # nanoseconds between depth and the colour that goes with it
_WAITING = 10  # depth images that may wait for their colour
_HOPELESS = 5  # refusals before the first frame, after which the whole bag is refused


class Shot(NamedTuple):
    frame: Frame
    frame_id: str
    stamp: int  # nanoseconds: the message's own, or `recorded` if that was 0
    recorded: int  # nanoseconds; paces a replay


class _Stamped(NamedTuple):
    message: Any
    stamp: int
    recorded: int


class Bag:
    """Iterate for its shots, as often as you like. `topics` chooses among several cameras."""

    def __init__(
        self,
        path: str | Path,
        topics: Collection[str] = (),
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        self.path = Path(path).expanduser()
        if not self.path.exists():
            raise InputError(f"{self.path}: No such file or directory. Check the bag's path.")
        if self.path.name == "metadata.yaml":
            self.path = self.path.parent
        self._warn, self._warned = warn, set[str]()
        self._records = BagRecords(self.path, self._warn_once)
        try:
            self.topics = choose_topics(self._records.first, topics)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        self.count = self._records.counts[self.topics.main]

    def frames(self) -> Iterator[Frame]:
        return (shot.frame for shot in self)

    def __iter__(self) -> Iterator[Shot]:
        refusals: list[str] = []
        started = False
        for main, color, info in self._paired():
            try:
                frame = self._frame(main.message, color, info)
            except InputError as error:
                refusals.append(f"{self.path}, {self.topics.main}: {error}")
                if not started and len(refusals) == _HOPELESS:
                    break
                continue
            if refusals:
                self._warn_once(f"Skipping frames. {refusals[0]}", "skipping")
            refusals, started = [], True
            frame = dataclasses.replace(frame, stamp=main.stamp / 1e9)
            yield Shot(frame, main.message.header.frame_id, main.stamp, main.recorded)
        if not started:
            raise InputError(refusals[0] if refusals else f"{self.path} has no readable frame.")
        if refusals:
            self._warn_once(f"Skipping frames. {refusals[0]}", "skipping")

    def _frame(self, main: Any, color: Any, info: Any) -> Frame:
        if info is None:
            return frame_from_cloud(main)
        rectified = is_rectified(self.topics.color or self.topics.main)
        return frame_from_images(main, info, color, rectified)

    def _paired(self) -> Iterator[tuple[_Stamped, Any, Any]]:
        """Each depth image or cloud, with the colour nearest in time and the latest CameraInfo."""
        info = self._records.first.get(self.topics.info)
        waiting: deque[_Stamped] = deque()
        colors: deque[_Stamped] = deque(maxlen=3 * _WAITING)

        def settled(main: _Stamped) -> bool:
            later = (0 <= color.stamp - main.stamp <= _SLOP for color in colors)
            return not self.topics.color or len(waiting) > _WAITING or any(later)

        for topic, item in self._stamped():
            if topic == self.topics.info:
                info = item.message
            else:
                (waiting if topic == self.topics.main else colors).append(item)
            while waiting and settled(waiting[0]):
                main = waiting.popleft()
                yield main, self._color_of(main, colors), info
        for main in waiting:
            yield main, self._color_of(main, colors), info

    def _stamped(self) -> Iterator[tuple[str, _Stamped]]:
        first = self._records.first
        for record in self._records.records(self.topics):
            try:
                message = self._records.message(record)
            except InputError as error:
                self._warn_once(f"{self.path}: {error}")
                continue
            if type(message) is type(first[record.topic]):
                stamp = nanoseconds_of(message) or record.time
                yield record.topic, _Stamped(message, stamp, record.time)

    def _color_of(self, main: _Stamped, colors: Collection[_Stamped]) -> Any:
        if near := [color for color in colors if abs(color.stamp - main.stamp) <= _SLOP]:
            # Where stamps repeat, the time of recording decides.
            return min(
                near, key=lambda c: (abs(c.stamp - main.stamp), abs(c.recorded - main.recorded))
            ).message
        if self.topics.color:
            self._warn_once(
                f"{self.path}: {self.topics.color} has no image within 50 ms of some on "
                f"{self.topics.main}. Those frames go without colour."
            )
        return None

    def _warn_once(self, message: str, kind: str = "") -> None:
        if (kind or message) not in self._warned:
            self._warned.add(kind or message)
            self._warn(message)
