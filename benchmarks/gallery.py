"""Time the gallery's operations, with random data of the size of real faces and features.

python benchmarks/gallery.py --people 1000
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rgbd_face_ros.frame import Array, Face
from rgbd_face_ros.gallery.store import Gallery

CAPTURES, POINTS, FEATURES = 18, 3000, 5000


def faces(seed: int) -> list[Face]:
    points = np.random.default_rng(seed).random((CAPTURES, POINTS, 3), np.float32)
    return [Face(each, (each * 255).astype(np.uint8), np.eye(4)) for each in points]


def features(face: Face) -> Array:
    return face.points.ravel()[:FEATURES]


def timed(label: str, action: Callable[[], object]) -> None:
    start = time.perf_counter()
    action()
    print(f"{label:<42}{1000 * (time.perf_counter() - start):10.1f} ms", flush=True)


def command(*arguments: str) -> None:
    program = [sys.executable, "-m", "rgbd_face_ros.cli.main"]
    subprocess.run([*program, *arguments], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1000)
    people = parser.parse_args().people
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gallery.db")
        writer = Gallery(path)
        timed("store everyone", lambda: [writer.add(f"sim-{n}", faces(n)) for n in range(people)])
        writer.features("key", features)
        print(f"{people} people x {CAPTURES} captures: {path.stat().st_size / 1e6:.0f} MB")
        reader = Gallery(path)
        timed("load the cached features", lambda: reader.features("key", features))
        timed("ask whether anything changed", reader.changed)
        timed("open, check the file, add a person", lambda: Gallery(path).add("one", faces(people)))
        timed("refresh after that", lambda: reader.features("key", features))
        timed("forget a person", lambda: writer.forget("sim-0"))
        timed("rgbd-face list", lambda: command("list", "--gallery", str(path)))
        timed("rgbd-face --help", lambda: command("--help"))


if __name__ == "__main__":
    main()
