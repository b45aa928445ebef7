"""The enrolled people. Each change to a person is stored whole, or not at all."""

import difflib
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from sqlite3 import Connection

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Face
from rgbd_face_ros.gallery import rows
from rgbd_face_ros.gallery.database import Database
from rgbd_face_ros.gallery.features import FeatureCache


class Gallery:
    """In a file, or in memory when `path` is None. Threads and processes may share one."""

    def __init__(self, path: str | Path | None = None) -> None:
        self._database = Database(path)
        self._cache = FeatureCache(self._database)
        self.path = self._database.path

    def people(self) -> dict[str, int]:
        """The number of captures of each person, sorted by name."""
        return self._database.people()

    def faces(self, name: str) -> list[Face]:
        with self._database.reading() as connection:
            _, name = _find(connection, name)
            return rows.read_faces(connection, name)

    def add(self, name: str, faces: Iterable[Face]) -> int:
        """Store faces of a new or a known person. Returns how many were not stored already."""
        name = limits.checked_name(name)
        offered = {row.digest: row for row in map(rows.to_row, faces)}
        if not offered:
            return 0
        with self._database.writing() as connection:
            stored = rows.read_digests(connection, name)
            new = [row for digest, row in offered.items() if digest not in stored]
            if len(stored) + len(new) > limits.MAX_CAPTURES:
                raise InputError(
                    f"{name!r} would have more than {limits.MAX_CAPTURES} captures. Enrol fewer: "
                    "some twenty varied ones are enough."
                )
            if new:
                connection.execute(
                    "INSERT INTO people (name, revision) VALUES (?, ?)"
                    " ON CONFLICT (name) DO UPDATE SET revision = excluded.revision",
                    (name, secrets.randbits(63)),
                )
                person, _ = _find(connection, name)
                connection.execute("DELETE FROM features WHERE person = ?", (person,))
                rows.insert_rows(connection, person, new)
        return len(new)

    def forget(self, name: str) -> int:
        """Erase a person from the file. Returns how many captures they had."""
        self._require(name)
        with self._database.writing() as connection:
            person, _ = _find(connection, name)
            connection.execute("DELETE FROM features WHERE person = ?", (person,))
            captures = connection.execute("DELETE FROM faces WHERE person = ?", (person,)).rowcount
            connection.execute("DELETE FROM people WHERE id = ?", (person,))
            _rewrite_people(connection)
        return captures

    def rename(self, name: str, new_name: str) -> None:
        new_name = limits.checked_name(new_name)
        self._require(name)
        with self._database.writing() as connection:
            person, name = _find(connection, name)
            if new_name != name and rows.read_digests(connection, new_name):
                raise InputError(f"{new_name!r} is enrolled already. Choose another name.")
            connection.execute("UPDATE people SET name = ? WHERE id = ?", (new_name, person))
            _rewrite_people(connection)

    def merge(self, other: "Gallery", same_people: bool = False) -> dict[str, int]:
        """Add everyone in `other`, and return how many captures each gained.

        A name in both galleries is taken for one person only if they share a capture, or if
        `same_people` says so. A merge that was interrupted can be repeated.
        """
        names = other.people()
        shared = [] if same_people else sorted(names.keys() & self.people().keys())
        if doubtful := [name for name in shared if not self._digests(name) & other._digests(name)]:
            raise InputError(
                f"Both galleries have {', '.join(map(repr, doubtful[:5]))}, from different "
                "captures. Rename one of each, or say with --same-people that they are the same."
            )
        return {name: self.add(name, other.faces(name)) for name in names}

    def features(self, key: str, compute: Callable[[Face], Array]) -> dict[str, Array]:
        """Each person's (captures, length) float16 features, sorted by name.

        `compute` is called only for people with nothing cached under `key`. A person who has not
        changed since the last call keeps the same array object.
        """
        return self._cache.features(key, compute)

    def changed(self) -> bool:
        """Whether anyone was added, changed or forgotten since the last `features`."""
        return self._cache.changed()

    def _require(self, name: str) -> None:
        """Refuse an unknown name without creating or locking the file."""
        with self._database.reading() as connection:
            _find(connection, name)

    def _digests(self, name: str) -> set[bytes]:
        with self._database.reading() as connection:
            return rows.read_digests(connection, name)


def _find(connection: Connection, name: str) -> tuple[int, str]:
    """A person's id, and their name as it is stored."""
    name = limits.checked_name(name)
    for (person,) in connection.execute("SELECT id FROM people WHERE name = ?", (name,)):
        return person, name
    names = [each for (each,) in connection.execute("SELECT name FROM people")]
    near = difflib.get_close_matches(name, names, n=1)
    cure = f"Did you mean {near[0]!r}?" if near else "`rgbd-face list` shows who is."
    raise InputError(f"Nobody named {name!r} is enrolled. {cure}")


def _rewrite_people(connection: Connection) -> None:
    """Emptying the table zeroes its pages, with any stale copy of a name that is gone."""
    people = connection.execute("SELECT * FROM people").fetchall()
    connection.execute("DELETE FROM people")
    connection.executemany("INSERT INTO people VALUES (?, ?, ?)", people)
