"""Kill a process that is changing a gallery, at seeded moments, and check what is left.

python benchmarks/kills.py --kills 200
"""

import argparse
import itertools
import os
import random
import signal
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rgbd_face_ros.frame import Face
from rgbd_face_ros.gallery.store import Gallery

People = dict[str, frozenset[int]]  # each capture stands for the seed that made it


def face(seed: int) -> Face:
    points = np.random.default_rng(seed).random((3000, 3), np.float32)
    points[0] = seed
    return Face(points, (points * 255 % 256).astype(np.uint8), np.eye(4))


def changes(people: People, seed: int) -> Iterator[tuple[str, list[int], People]]:
    """A name, its new captures (none to forget it), and who is enrolled afterwards."""
    chance = random.Random(seed)
    for step in itertools.count():
        name = f"sim-{chance.randrange(8):02}"
        if name in people and chance.random() < 0.5:
            people = {other: held for other, held in people.items() if other != name}
            yield name, [], people
        else:
            new = [seed * 10_000 + step * 18 + index for index in range(chance.randint(1, 18))]
            people = people | {name: people.get(name, frozenset()).union(new)}
            yield name, new, people


def work(path: Path, people: People, seed: int, report: int) -> None:
    gallery = Gallery(path)
    os.write(report, b".")
    for name, new, _ in changes(people, seed):
        if new:
            gallery.add(name, map(face, new))
        else:
            gallery.forget(name)
        os.write(report, b".")
        gallery.features("first point", lambda each: each.points[1])


def stored(path: Path) -> People:
    gallery = Gallery(path)
    faces = {name: gallery.faces(name) for name in gallery.people()}
    for name, rows in gallery.features("first point", lambda each: each.points[1]).items():
        assert np.array_equal(rows, np.array([each.points[1] for each in faces[name]], "f2"))
    return {name: frozenset(int(each.points[0, 0]) for each in faces[name]) for name in faces}


def kill_once(path: Path, people: People, seed: int) -> tuple[People, bool]:
    """Who is left, and whether the kill came in the middle of a transaction."""
    reports, report = os.pipe()
    if (child := os.fork()) == 0:
        try:
            work(path, people, seed, report)
        finally:
            os._exit(1)
    os.close(report)
    with open(reports, "rb") as acknowledged:
        acknowledged.read(1)
        time.sleep(random.Random(seed).uniform(0, 0.06))
        os.kill(child, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the writer failed by itself"
        finished = len(acknowledged.read())
    files = list(path.parent.iterdir())
    assert not any(file.stat().st_mode & 0o077 for file in files), "others can read a file"
    states = [people] + [
        after for *_, after in itertools.islice(changes(people, seed), finished + 1)
    ]
    left = stored(path)
    assert left in states[-2:], f"seed {seed}: someone was lost, or stored in part"
    return left, len(files) > 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    people: People = {}
    interrupted = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(kills):
            people, left_a_journal = kill_once(Path(folder, "gallery.db"), people, seed)
            interrupted += left_a_journal
    print(f"{kills} kills, {interrupted} with a journal left behind: nobody lost or stored in part")


if __name__ == "__main__":
    main()
