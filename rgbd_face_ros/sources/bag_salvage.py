"""Bags from front to back, without the index that a power loss never wrote and rosbags needs.

Each function raises, with any exception, where the file stops making sense.
"""

import io
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rosbags.rosbag1.reader import Header, RecordType, decompressors, read_bytes, read_uint32

from rgbd_face_ros import limits


class Record(NamedTuple):
    topic: str
    type: str
    time: int  # nanoseconds, when it was recorded
    data: bytes


def _mcap(path: Path) -> Iterator[Record]:
    from mcap import records, stream_reader

    types, channels = {}, {}
    with path.open("rb") as file:
        reader = stream_reader.StreamReader(file, record_size_limit=limits.MAX_CLOUD_BYTES)
        for record in reader.records:
            if isinstance(record, records.Schema):
                types[record.id] = record.name
            elif isinstance(record, records.Channel):
                channels[record.id] = record.topic, types.get(record.schema_id, "")
            elif isinstance(record, records.Message):
                yield Record(*channels[record.channel_id], record.log_time, record.data)


def _sqlite(path: Path) -> Iterator[Record]:
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as connection:
        # With this, SQLite opens a file that is shorter than its header says.
        connection.execute("PRAGMA writable_schema = ON")
        topics = {
            row[0]: row[1:] for row in connection.execute("SELECT id, name, type FROM topics")
        }
        # A row at a time: a cursor reads ahead, and would lose the last whole one.
        query = (
            "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
        )
        last = -1
        while row := connection.execute(query, (last,)).fetchone():
            if row[0] <= last:
                return
            last, topic, time, data = row
            name, kind = topics[topic]
            yield Record(str(name), kind, int(time), data)


def _ros1(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        if file.read(13) == b"#ROSBAG V2.0\n":
            yield from _ros1_records(file, {})


def _ros1_records(file: BinaryIO, topics: dict[int, tuple[str, str]]) -> Iterator[Record]:
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        header = Header.read(file)
        kind, size = header.get_uint8("op"), read_uint32(file)
        if kind == RecordType.CHUNK and header.get_string("compression") == "none":
            continue  # its records follow, even if the chunk was never closed
        if size > limits.MAX_CLOUD_BYTES:
            return
        data = read_bytes(file, size)
        if kind == RecordType.CHUNK:
            chunk = decompressors[header.get_string("compression")](data)
            yield from _ros1_records(io.BytesIO(chunk), topics)
        elif kind == RecordType.CONNECTION:
            fields = Header.read(io.BytesIO(size.to_bytes(4, "little") + data))
            name = fields.get_string("type").replace("/", "/msg/")
            topics[header.get_uint32("conn")] = header.get_string("topic"), name
        elif kind == RecordType.MSGDATA:
            yield Record(*topics[header.get_uint32("conn")], header.get_time("time"), data)


SALVAGERS: dict[str, Callable[[Path], Iterator[Record]]] = {
    ".mcap": _mcap,
    ".db3": _sqlite,
    ".bag": _ros1,
    ".active": _ros1,
}
