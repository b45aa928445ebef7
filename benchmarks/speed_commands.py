"""The command line, from the start of the process to its end, and each source of frames."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from stopwatch import SPREAD, spread, timed

from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.frame import Frame
from rgbd_face_ros.sources import simulated
from rgbd_face_ros.sources.bag import Bag
from rgbd_face_ros.sources.bag_writer import camera_messages, write_bag
from rgbd_face_ros.sources.clouds import frame_from_cloud
from rgbd_face_ros.sources.folder import captures, read_capture

BAG_SECONDS = 16


def command(*arguments: Any, **environment: str) -> float:
    """The seconds that `rgbd-face` takes with these arguments."""
    line = [sys.executable, "-m", "rgbd_face_ros.cli.main", *map(str, arguments)]
    options: dict[str, Any] = {
        "env": os.environ | environment,
        "capture_output": True,
        "text": True,
    }
    (milliseconds,), (done,) = timed(lambda _: subprocess.run(line, **options), [None])
    if done.returncode:
        raise SystemExit(f"{' '.join(line)} failed: {done.stderr}")
    return float(milliseconds / 1000)


def command_table(work: Path, folder: Path, small: Path, large: Path) -> None:
    paths = captures(folder)
    write_bag(work / "bag", simulated.frames(BAG_SECONDS))

    def median(runs: int, *arguments: Any) -> float:
        return float(np.median([command(*arguments) for _ in range(runs)]))

    first = "identify", paths[0], "--gallery", large
    replay = median(3, "identify", work / "bag", "--json", "--gallery", small)
    rows = [
        ("--help", median(7, "--help"), "0.3"),
        ("list, 1,000 people", median(7, "list", "--gallery", large), "0.3"),
        ("identify one capture, 1,000 people", median(3, *first), "5"),
        (
            "the same, with nothing compiled yet",
            command(*first, NUMBA_CACHE_DIR=str(work / "jit")),
            "",
        ),
        (f"identify a bag of {BAG_SECONDS} s, 52 people", replay, f"{BAG_SECONDS / 3:.1f}"),
        (
            f"enroll {len(paths):,} VGA captures",
            command("enroll", folder, "--gallery", work / "new.db"),
            "15",
        ),
    ]
    cells = [[name, f"{seconds:.2f}", target] for name, seconds, target in rows]
    print_table([["rgbd-face", "seconds", "target"], *cells], "The command line")


def source_table(work: Path, folder: Path, frames: list[Frame]) -> None:
    """Run this after `command_table`, which writes the bag."""
    clouds = [camera_messages(frame, 1, clouds=True)["/points"] for frame in frames]
    bag, stream = iter(Bag(work / "bag")), simulated.frames()
    rows = {
        "capture folder (PNG)": timed(read_capture, captures(folder)[:100]),
        "bag (MCAP, raw images)": timed(lambda _: next(bag), range(100)),
        "organised PointCloud2": timed(frame_from_cloud, clouds * 3),
        "simulator": timed(lambda _: next(stream), range(120)),
    }
    cells = [[name, *spread(times)] for name, (times, _) in rows.items()]
    print_table([["source", *SPREAD], *cells], "Reading one VGA frame")
