"""The messages of a bag: by its index where that is whole, and else as far as they can be read."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources.bag_salvage import SALVAGERS, Record

_KINDS = ("Image", "CompressedImage", "CameraInfo", "PointCloud2")
_TYPES = {f"sensor_msgs/msg/{kind}" for kind in _KINDS}
typestore = cache(get_typestore)


class BagRecords:
    """`first` holds the first message on each topic that a camera could have sent."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._path, self._warn = path, warn
        self._is_ros1 = path.is_file() and path.suffix.lower() in (".bag", ".active")
        self._indexed = True
        self.counts: dict[str, int] = {}
        try:
            records = self._first_by_index()
        except Exception:  # what a damaged bag raises depends on where the damage is
            self._indexed, self.counts = False, {}
            records = self._first_by_scan()
        self.first: dict[str, Any] = {}
        for record in records:
            try:
                self.first[record.topic] = self.message(record)
            except InputError as error:
                warn(f"{path}: {error}")

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order of recording."""
        if not self._indexed:
            yield from (record for record in self._scan() if record.topic in topics)
            return
        try:
            with self._reader() as reader:
                wanted = [each for each in reader.connections if each.topic in topics]
                for connection, time, data in reader.messages(wanted):
                    yield Record(connection.topic, connection.msgtype, time, data)
        except Exception:
            self._warn(f"{self._path} is damaged part of the way through. Read up to there.")

    def message(self, record: Record) -> Any:
        try:
            if self._is_ros1:
                return typestore(Stores.ROS1_NOETIC).deserialize_ros1(record.data, record.type)
            return typestore(Stores.ROS2_JAZZY).deserialize_cdr(record.data, record.type)
        except Exception:
            raise InputError(f"A message on {record.topic!r} is damaged, and is skipped.") from None

    def _reader(self) -> Any:
        return (rosbag1 if self._is_ros1 else rosbag2).Reader(self._path)

    def _first_by_index(self) -> list[Record]:
        found = []
        with self._reader() as reader:
            for each in reader.connections:
                if each.msgtype in _TYPES:
                    self.counts[each.topic] = self.counts.get(each.topic, 0) + each.msgcount
                    for _, time, data in reader.messages([each]):
                        found.append(Record(each.topic, each.msgtype, time, data))
                        break
        if not found:
            raise LookupError  # the index of a recording that never ended may be empty
        return found

    def _first_by_scan(self) -> list[Record]:
        found: dict[str, Record] = {}
        for record in self._scan():
            found.setdefault(record.topic, record)
            self.counts[record.topic] = self.counts.get(record.topic, 0) + 1
        if not found:
            raise InputError(
                f"{self._path} is no readable bag with images or clouds. Give a rosbag2 folder, "
                "or an .mcap, .db3 or .bag file, that was recorded from an RGB-D camera."
            )
        self._warn(f"{self._path} was cut short or has no index. Reading what is readable.")
        return list(found.values())

    def _scan(self) -> Iterator[Record]:
        for file in storage_files(self._path):
            try:
                records = SALVAGERS[file.suffix.lower()](file)
                yield from (record for record in records if record.type in _TYPES)
            except Exception:  # this is where the file was cut
                continue


def storage_files(path: Path) -> list[Path]:
    """In the order of recording, where part 10 follows part 9."""
    files = path.iterdir() if path.is_dir() else [path]
    files = [each for each in files if each.suffix.lower() in SALVAGERS and each.name[:2] != "._"]
    return sorted(files, key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(12), each.name))
