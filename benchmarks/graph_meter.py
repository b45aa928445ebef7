"""What the graph's benchmarks share: galleries, and a subscriber that keeps time."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.msg import FaceIdentities
from rgbd_face_ros.nodes.local_graph import LocalGraph, Process
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.sources import simulated
from rgbd_face_ros.sources.image_messages import nanoseconds_of


class Answer(NamedTuple):
    heard: float  # seconds since the epoch
    latency: float  # milliseconds since the frame's stamp
    faces: int
    names: tuple[str, ...]


class Meter:
    def __init__(self, graph: LocalGraph) -> None:
        self.graph = graph
        self.answers: list[Answer] = []
        graph.node.create_subscription(FaceIdentities, "face_identities", self._note, 100)

    def during(self, seconds: float) -> list[Answer]:
        first = len(self.answers)
        time.sleep(seconds)
        return self.answers[first:]

    def first(self, since: float, wanted: Callable[[Answer], object]) -> float:
        """Seconds from `since` to the first such answer about a later frame."""

        def found() -> Answer | None:
            fresh = (each for each in self.answers if each.heard - each.latency / 1000 > since)
            return next(filter(wanted, fresh), None)

        return self.graph.wait(found).heard - since

    def dropped(self) -> int:
        return sum(int(each["dropped"]) for each in list(self.graph.diagnostics.values()))

    def _note(self, message: FaceIdentities) -> None:
        now = time.time_ns()
        names = tuple(each.name for each in message.identities if each.known)
        latency = (now - nanoseconds_of(message)) / 1e6
        self.answers.append(Answer(now / 1e9, latency, len(message.identities), names))


def latencies(answers: Iterable[Answer]) -> list[float | None]:
    """The median and the 95th percentile, over the frames that have a face."""
    values = [each.latency for each in answers if each.faces]
    return np.percentile(values, [50, 95]).tolist() if values else [None, None]


def cpu_seconds(process: Process) -> float:
    return float(sum(psutil.Process(process.pid).cpu_times()[:2]))


def three_people(folder: Path) -> Path:
    """A gallery of those whom the simulated source shows, but for its stranger."""
    pipeline = Pipeline(gallery=Gallery(folder / "three.db"))
    for name, frames in simulated.enrolment().items():
        pipeline.gallery.add(name, [pipeline.cropper.crop(frame)[0] for frame in frames])
    return folder / "three.db"
