"""The cache of features, in the file and in memory. Losing it costs only time."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection

import numpy as np

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Face
from rgbd_face_ros.gallery.database import PADDING, Database
from rgbd_face_ros.gallery.rows import read_faces

_KEPT_KEYS = 3  # enough to switch between the methods, yet a sweep of `delta` does not fill a disk
_BATCH = 20  # people a transaction, so that no other program waits long


class FeatureCache:
    """A person's `revision` is a random number that changes whenever their faces do."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._key = ""
        self._arrays: dict[int, Array] = {}  # by revision
        self._served: dict[str, int] | None = None
        self._unchanged_at: tuple[int, ...] | None = None

    def changed(self) -> bool:
        """Asked for every frame, so a file that nobody has touched is not opened."""
        stamp = self._database.settled_stamp()
        if stamp is not None and stamp == self._unchanged_at:
            return False
        changed = self._revisions() != self._served
        self._unchanged_at = None if changed else stamp
        return changed

    def features(self, key: str, compute: Callable[[Face], Array]) -> dict[str, Array]:
        with self._lock:
            arrays = self._arrays if key == self._key else {}
            # People may come and go while others' features are being made.
            while True:
                revisions = self._revisions()
                missing = [each for each in revisions.items() if each[1] not in arrays]
                if not missing:
                    break
                for start in range(0, len(missing), _BATCH):
                    arrays |= self._fetch(dict(missing[start : start + _BATCH]), key, compute)
            self._key, self._served = key, revisions
            self._arrays = {revision: arrays[revision] for revision in revisions.values()}
            return {name: arrays[revisions[name]] for name in sorted(revisions)}

    def _revisions(self) -> dict[str, int]:
        with self._database.reading() as connection:
            return dict(connection.execute("SELECT name, revision FROM people"))

    def _fetch(
        self, wanted: dict[str, int], key: str, compute: Callable[[Face], Array]
    ) -> dict[int, Array]:
        found, faces = {}, {}
        with self._database.reading() as connection:
            for name, revision in wanted.items():
                if (person := _person(connection, name, revision)) is None:
                    continue
                if (stored := _read(connection, person, key)) is not None:
                    found[revision] = stored
                elif own := read_faces(connection, name):
                    faces[name] = own
                else:
                    raise self._database.damaged()
        made = {name: np.array([compute(face) for face in faces[name]], "<f2") for name in faces}
        if made:
            # A gallery that is read-only, full or busy still works.
            with suppress(InputError), self._database.writing(cache=True) as connection:
                for name, array in made.items():
                    # Nothing may be written for someone who was forgotten in the meantime.
                    if (person := _person(connection, name, wanted[name])) is not None:
                        _write(connection, person, key, array)
                _drop_old_keys(connection)
        return found | {wanted[name]: array for name, array in made.items()}


def _person(connection: Connection, name: str, revision: int) -> int | None:
    query = "SELECT id FROM people WHERE name = ? AND revision = ?"
    row = connection.execute(query, (name, revision)).fetchone()
    return None if row is None else int(row[0])


def _read(connection: Connection, person: int, key: str) -> Array | None:
    query = "SELECT captures, crc, data FROM features WHERE key = ? AND person = ?"
    for captures, crc, data in connection.execute(query, (key, person)):
        with suppress(TypeError, ValueError):
            if zlib.crc32(data, captures) == crc:
                return np.frombuffer(data, "<f2").reshape(captures, -1).copy()
    return None


def _write(connection: Connection, person: int, key: str, array: Array) -> None:
    data = array.tobytes()
    connection.execute(
        f"INSERT OR REPLACE INTO features VALUES (?, ?, {PADDING}, ?, ?, ?)",
        (person, key, len(array), zlib.crc32(data, len(array)), data),
    )


def _drop_old_keys(connection: Connection) -> None:
    query = "SELECT key FROM features GROUP BY key ORDER BY max(rowid) DESC"
    old = connection.execute(query).fetchall()[_KEPT_KEYS:]
    connection.executemany("DELETE FROM features WHERE key = ?", old)
