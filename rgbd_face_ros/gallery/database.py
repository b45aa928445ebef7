"""The gallery's SQLite file: its format, its permissions and its transactions.

Each transaction opens the file anew, so threads share nothing, and a file that is created,
replaced or removed under a running program is noticed.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from rgbd_face_ros.errors import InputError

APPLICATION_ID = int.from_bytes(b"RGBF", "big")
FORMAT_VERSION = 1

# SQLite zeroes what is deleted, but not the stale copies that it leaves when it moves rows between
# pages. It moves only a row's first page, so `padding` keeps everything personal beyond that.
PADDING = "zeroblob(4096)"
_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"
    " revision INTEGER NOT NULL)",
    "CREATE TABLE faces (person INTEGER NOT NULL, padding BLOB, digest BLOB NOT NULL,"
    " quality REAL NOT NULL, pose BLOB NOT NULL, points BLOB NOT NULL, colors BLOB)",
    "CREATE INDEX faces_of_person ON faces (person)",
    "CREATE TABLE features (person INTEGER NOT NULL, key TEXT NOT NULL, padding BLOB,"
    " captures INTEGER NOT NULL, crc INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (key, person))",
)
_PATIENCE = 60.0  # seconds to wait for another writer
_COARSEST_CLOCK = 2.0  # seconds between two times that a file system can tell apart
_CHECKED_ON_OPENING = 64 * 2**20  # bytes; a larger file is checked whole only before a change
_DAMAGED = "is damaged, and was left as it is. Restore a copy, or use another path"
_FOREIGN = "is not a gallery, and was left as it is. Use another path"
_CAUSES = {
    "not a database": _FOREIGN,
    "is full": "could not grow, and is unchanged. Free some disk space",
    "I/O error": "met a disk error, and is unchanged. Check the disk and its free space",
    "readonly": "is read-only. Make it and its folder writable",
    "unable to open": "cannot be opened. Check that you own it, and may write in its folder",
    "locked": "is locked by another program. Try again when that has finished",
}


def default_path() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(data) / "rgbd_face_ros" / "gallery.db"


class Database:
    """`path` is None for a database in memory. The file is made by the first write."""

    def __init__(self, path: str | Path | None) -> None:
        self.path = None if path is None else Path(path).expanduser().absolute()
        self._memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._memory_lock = threading.RLock()
        self._sound = False
        _create(self._memory)  # also stands in for a file that does not exist yet
        with self._explained():
            if self.path is not None and self.path.exists():
                self._inspect(self.path)

    def people(self) -> dict[str, int]:
        """The number of captures of each person, sorted by name."""
        query = "SELECT name, (SELECT count(*) FROM faces WHERE person = id) FROM people"
        with self.reading() as connection:
            return dict(sorted(connection.execute(query)))

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view."""
        with self._explained():
            if self.path is not None and self.path.exists():
                with closing(_connect(self.path, "mode=rw")) as connection:
                    connection.execute("BEGIN")
                    if self._has_tables(connection):
                        yield connection
                        return
            with self._memory_lock:
                yield self._memory

    @contextmanager
    def writing(self, cache: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. A `cache` write neither waits long nor checks the whole file first."""
        with self._explained():
            if self.path is None:
                with self._memory_lock, self._memory:
                    self._memory.execute("BEGIN")
                    yield self._memory
                return
            if not cache:
                self._check_soundness()
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    self.path.resolve().touch(mode=0o600, exist_ok=False)
            connection = _connect(self.path, "mode=rw", 0.2 if cache else _PATIENCE)
            with closing(connection), connection:
                for pragma in ("page_size = 4096", "secure_delete = ON", "synchronous = EXTRA"):
                    connection.execute(f"PRAGMA {pragma}")
                # A copy may have come with wider permissions. Journals take the file's.
                if (mode := self.path.stat().st_mode) & 0o077:
                    self._has_tables(connection)
                    self.path.chmod(mode & 0o700)
                connection.execute("BEGIN IMMEDIATE")
                if not self._has_tables(connection):
                    _create(connection)
                yield connection

    def settled_stamp(self) -> tuple[int, ...] | None:
        """Any write changes it. None for a file so new that a write might not move its time."""
        with suppress(OSError):
            if self.path and time.time() - (status := self.path.stat()).st_ctime > _COARSEST_CLOCK:
                return status.st_ino, status.st_size, status.st_ctime_ns
        return None

    def damaged(self) -> InputError:
        return self._refusal(_DAMAGED)

    def _inspect(self, path: Path) -> None:
        if not path.is_file():
            raise self._refusal("is not a file. Give a path such as people.db")
        # An ordinary connection would replay the journal of someone else's database.
        with suppress(sqlite3.Error), closing(_connect(path, "immutable=1")) as connection:
            self._has_tables(connection)
        if path.stat().st_size < _CHECKED_ON_OPENING:
            self._check_soundness()

    def _check_soundness(self) -> None:
        if not self._sound:
            with self.reading() as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise self.damaged()
            self._sound = True

    def _has_tables(self, connection: sqlite3.Connection) -> bool:
        """False for an empty file. Anything but a gallery that this version reads is refused."""
        application, version, changes = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "schema_version")
        )
        # SQLite takes any file of one byte for an empty database.
        if not (application or version or changes) and self.path and self.path.stat().st_size != 1:
            return False
        if application != APPLICATION_ID:
            raise self._refusal(_FOREIGN)
        if version > FORMAT_VERSION:
            raise self._refusal(
                f"has format version {version}, but this program reads {FORMAT_VERSION}. "
                "Update rgbd_face_ros"
            )
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            causes = (cause for words, cause in _CAUSES.items() if words in str(error))
            raise self._refusal(next(causes, _DAMAGED)) from error
        except OSError as error:
            raise self._refusal(f"cannot be used: {error.strerror}. Check the path") from error

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} {cause}.")


def _connect(path: Path, options: str, patience: float = _PATIENCE) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?{options}", patience, isolation_level=None, uri=True)


def _create(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
