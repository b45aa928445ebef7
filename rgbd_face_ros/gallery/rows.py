"""Faces as rows of the table `faces`."""

import hashlib
from sqlite3 import Connection, DatabaseError
from typing import NamedTuple

import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Face
from rgbd_face_ros.gallery.database import PADDING


class Row(NamedTuple):
    digest: bytes
    quality: float
    pose: bytes
    points: bytes
    colors: bytes | None


def to_row(face: Face) -> Row:
    points, colors, pose = face.points, face.colors, face.pose
    if not (
        points.shape[1:] == (3,)
        and 0 < len(points) <= limits.MAX_FACE_POINTS
        and (colors is None or colors.shape == points.shape)
        and pose.shape == (4, 4)
        and all(np.isfinite(each).all() for each in (points, pose, face.quality))
    ):
        raise InputError(
            f"A face needs 1 to {limits.MAX_FACE_POINTS:,} finite points, a colour for each or "
            "none, and a finite pose. Store faces as the cropper gives them."
        )
    blobs = (
        pose.astype("<f8").tobytes(),
        points.astype("<f4").tobytes(),
        None if colors is None else colors.astype(np.uint8).tobytes(),
    )
    return Row(_digest(*blobs), float(face.quality), *blobs)


def insert_rows(connection: Connection, person: int, rows: list[Row]) -> None:
    statement = f"INSERT INTO faces VALUES (?, {PADDING}, ?, ?, ?, ?, ?)"
    connection.executemany(statement, [(person, *row) for row in rows])


def read_digests(connection: Connection, name: str) -> set[bytes]:
    query = "SELECT digest FROM faces JOIN people ON person = id WHERE name = ?"
    return {digest for (digest,) in connection.execute(query, (name,))}


def read_faces(connection: Connection, name: str) -> list[Face]:
    """In the order of their digests, so that the order of enrolment leaves no trace."""
    query = f"SELECT {', '.join(Row._fields)} FROM faces JOIN people ON person = id WHERE name = ?"
    rows = [Row(*values) for values in connection.execute(query, (name,))]
    try:
        if all(row.digest == _digest(row.pose, row.points, row.colors) for row in rows):
            return [_to_face(row) for row in sorted(rows, key=lambda row: row.digest)]
    except (TypeError, ValueError):
        pass
    raise DatabaseError("a face does not match its digest")


def _to_face(row: Row) -> Face:
    points = np.frombuffer(row.points, "<f4").reshape(-1, 3).copy()
    colors = np.frombuffer(row.colors, "u1").reshape(points.shape).copy() if row.colors else None
    return Face(points, colors, np.frombuffer(row.pose, "<f8").reshape(4, 4).copy(), row.quality)


def _digest(pose: bytes, points: bytes, colors: bytes | None) -> bytes:
    return hashlib.sha256(pose + points + (colors or b"")).digest()
