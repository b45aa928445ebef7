import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from test_gallery import face, first_point, never

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.gallery.database import Database, default_path
from rgbd_face_ros.gallery.store import Gallery

ROOT = Path(__file__).parents[1]


@pytest.fixture
def path(tmp_path):
    Gallery(tmp_path / "a.db").add("a", [face(1, size=3000), face(2, size=3000)])
    return tmp_path / "a.db"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def files(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mode) for file in folder.iterdir()}


def test_a_few_kills():
    command = [sys.executable, ROOT / "benchmarks" / "kills.py", "--kills", "8"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "nobody lost" in result.stdout, result.stderr


def test_a_full_disk_loses_nobody(path):
    script = f"""
import numpy as np
from rgbd_face_ros.frame import Face
from rgbd_face_ros.gallery.store import Gallery
gallery = Gallery({str(path)!r})
print(gallery.features("k", lambda face: np.zeros(50_000))["a"].shape)
gallery.add("b", [Face(np.ones((9000, 3)), None, np.eye(4))])
"""
    limit = (path.stat().st_size + 20_000,) * 2
    result = subprocess.run(
        [sys.executable, "-B", "-c", script],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert result.stdout == "(2, 50000)\n"
    assert "InputError" in result.stderr and "is unchanged" in result.stderr
    assert Gallery(path).people() == {"a": 2} and len(Gallery(path).faces("a")) == 2


def test_writers_at_once_lose_nobody(tmp_path):
    def enrol(writer):
        gallery = Gallery(tmp_path / "a.db")
        for index in range(6):
            gallery.add(f"{writer} {index}", [face(index)])
            gallery.add("shared", [face(10 * writer + index)])
            gallery.features("k", first_point)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(enrol, range(3)))
    features = Gallery(tmp_path / "a.db").features("k", first_point)
    assert len(features) == 19 and len(features["shared"]) == 18


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-9000])


def zeroed(path):
    content = path.read_bytes()
    path.write_bytes(content[:40_960] + bytes(4096) + content[45_056:])


def foreign_with_a_journal(path):
    other = path.with_name("other")
    with closing(sqlite3.connect(other)) as connection:
        connection.executescript(
            "CREATE TABLE t (a); PRAGMA journal_mode=WAL; INSERT INTO t VALUES (1)"
        )
        for suffix in ("", "-wal"):
            Path(f"{path}{suffix}").write_bytes(Path(f"{other}{suffix}").read_bytes())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (cut_short, "is damaged"),
        (zeroed, "is damaged"),
        (lambda path: path.write_text("shopping list"), "is not a gallery"),
        (lambda path: path.write_text("x"), "is not a gallery"),
        (foreign_with_a_journal, "is not a gallery"),
        (lambda path: execute(path, "PRAGMA user_version = 2"), "has format version 2"),
    ],
)
def test_other_files_are_refused_and_left_alone(path, spoil, message):
    spoil(path)
    path.chmod(0o644)
    before = files(path.parent)
    with pytest.raises(InputError, match=f"a.db {message}"):
        Gallery(path).add("b", [face(3)])
    assert files(path.parent) == before


def test_a_flipped_bit_is_refused_in_a_face_and_repaired_in_the_cache(path):
    def flip(pattern):
        content = bytearray(path.read_bytes())
        content[content.index(pattern)] ^= 1
        path.write_bytes(content)

    features = Gallery(path).features("k", first_point)["a"]
    flip(features.tobytes())
    np.testing.assert_array_equal(Gallery(path).features("k", first_point)["a"], features)
    flip(face(1, size=3000).points[7].tobytes())
    with pytest.raises(InputError, match="is damaged"):
        Gallery(path).faces("a")


def test_only_the_owner_can_read_it(tmp_path):
    previous = os.umask(0)
    try:
        with Database(tmp_path / "new" / "a.db").writing():
            modes = {name: mode & 0o777 for name, (_, mode) in files(tmp_path / "new").items()}
    finally:
        os.umask(previous)
    assert modes == {"a.db": 0o600, "a.db-journal": 0o600}


def test_a_read_only_gallery_works(path):
    # Root may write anywhere, so it acts as nobody, in a folder that nobody can reach.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "a.db")
        copy.write_bytes(path.read_bytes())
        copy.chmod(0o444)
        copy.parent.chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)
        try:
            gallery = Gallery(copy)
            assert gallery.features("k", first_point)["a"] is gallery.features("k", never)["a"]
            with pytest.raises(InputError, match=r"a\.db (is read-only|cannot be used)"):
                gallery.forget("a")
        finally:
            os.seteuid(user)
            copy.parent.chmod(0o700)
        assert files(copy.parent)["a.db"][0] == path.read_bytes()


# With these seeds, SQLite 3.40's secure_delete alone leaves a name and some features behind.
@pytest.mark.parametrize("seed", [2, 4])
def test_nothing_is_left_of_the_forgotten(seed):
    chance = np.random.default_rng(seed)
    people = {
        f"sim-{number:03} {'x' * chance.integers(80)}.": face(number, size=chance.integers(5, 300))
        for number in chance.permutation(260)
    }
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:  # where syncing takes no time
        gallery = Gallery(Path(folder, "a.db"))
        for name, each in people.items():
            gallery.add(name, [each])
        gallery.features("k", lambda each: each.points.ravel())
        *forgotten, kept = chance.permutation(list(people))[:174]
        for name in forgotten:
            gallery.forget(name)
            [(content, _)] = files(Path(folder)).values()
            points = people[name].points
            traces = name.encode(), points.tobytes()[:16], points.astype("f2").tobytes()[:16]
            assert not any(trace in content for trace in traces)
    assert kept.encode() in content and people[kept].points.tobytes()[:16] in content


def test_features_are_not_cached_for_someone_forgotten_meanwhile(path):
    def forget_meanwhile(each):
        if Gallery(path).people():
            Gallery(path).forget("a")
        return np.full(50, 1234.0)

    assert Gallery(path).features("k", forget_meanwhile) == {}
    assert np.full(8, 1234, "f2").tobytes() not in path.read_bytes()


def test_the_default_path(monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "/data")
    assert default_path() == Path("/data/rgbd_face_ros/gallery.db")
    monkeypatch.delenv("XDG_DATA_HOME")
    assert default_path() == Path.home() / ".local/share/rgbd_face_ros/gallery.db"
