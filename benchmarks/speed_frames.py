"""The time of a frame, from memory to names, beside dlib on the same frames."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from peer import Dlib
from stopwatch import SPREAD, ratio, spread, timed
from watching import Watched

from rgbd_face_ros import methods
from rgbd_face_ros.cli.options import load_settings, progress
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.pipeline import Pipeline, warm_up
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.sensor import VGA, Sensor
from rgbd_face_ros.simulate.sequences import RATE, lively, play, turning
from rgbd_face_ros.simulate.subject import Position
from rgbd_face_ros.sources.folder import captures, millimetres, read_capture
from rgbd_face_ros.sources.images import make_frame

FRAMES = 60
ONE: list[Position] = [(0, 0, 0.75)]  # near enough for dlib's detector, which needs 80 pixels
FIVE: list[Position] = [
    (-0.36, 0.14, 0.85),
    (0, 0.14, 0.8),
    (0.36, 0.14, 0.85),
    (-0.2, -0.18, 0.95),
    (0.2, -0.18, 0.95),
]


def stills(places: Sequence[Position], sensor: Sensor = VGA, count: int = FRAMES) -> list[Frame]:
    """Enrolled people, in eight rooms."""
    frames = []
    for index in range(count):
        who = [Person((index + 7 * seat) % 52) for seat in range(len(places))]
        subjects = [lively(*pair, index, turn=20) for pair in zip(who, places, strict=True)]
        frames.append(render(Scene(subjects, room=index % 8), sensor, index))
    return frames


class Race:
    """Adds a row for each set of frames."""

    def __init__(self, dlib: Dlib | None) -> None:
        self._dlib = dlib
        self.rows: list[list[Any]] = [
            ["frames", "faces a frame", *SPREAD, "mean, ms", "to first row"]
        ]
        if dlib:
            self.rows[0] += ["dlib: faces", *(f"dlib: {each}" for each in SPREAD), "times faster"]
        self.rows[0].append("target")
        self._first: Array | None = None

    def add(
        self, name: str, work: Callable[[Frame], Sequence[Any]], frames: list[Frame], target: str
    ) -> None:
        times, found = timed(work, progress(frames, name))
        self._first = times if self._first is None else self._first
        row = [
            name,
            _faces(found),
            *spread(times),
            f"{times.mean():.2f}",
            ratio(times, self._first),
        ]
        if self._dlib:
            lit = [frame for frame in frames if frame.color is not None]
            theirs, found = timed(self._dlib.embeddings, progress(lit[:FRAMES], f"dlib: {name}"))
            row += [_faces(found), *spread(theirs), ratio(theirs, times)]
        self.rows.append([*row, target])

    def add_raw(self, pipeline: Pipeline, sensor: Sensor, target: str) -> None:
        """From what a driver sends: 16-bit millimetres, and BGR."""
        frames = stills(ONE, sensor, FRAMES // 2)
        raw = {id(each): millimetres(each.depth) for each in frames}
        bgr = {id(each): np.flip(np.asarray(each.color), 2).copy() for each in frames}

        def work(frame: Frame) -> Sequence[Any]:
            return pipeline.identify(
                make_frame(raw[id(frame)], frame.camera, bgr[id(frame)], bgr=True)
            )

        self.add(f"{sensor.width} x {sensor.height}, with conversion", work, frames, target)


def _faces(found: Sequence[Sequence[Any]]) -> str:
    return f"{np.mean([len(each) for each in found]):.2f}"


def frame_table(pipeline: Pipeline, dlib: Dlib | None, data: Path | None, papers: bool) -> None:
    race, one = Race(dlib), stills(ONE)
    stream = [frame for frame, _ in play(turning(Person(0), 20, ONE[0][2]), 5)]
    race.add("one face, from nothing", pipeline.identify, one, "10 times faster")
    race.add("one face, tracked", pipeline.identify, stream, "25 times faster")
    race.add("nobody", pipeline.identify, stills([]), "1 to first row")
    race.add("five faces", pipeline.identify, stills(FIVE), "3 to first row")
    race.add_raw(pipeline, VGA, "")
    race.add_raw(pipeline, Sensor(1280, 720), "2 to first row")
    race.add_raw(pipeline, Sensor(1920, 1080), "3 to first row")
    race.add_raw(pipeline, Sensor(2048, 1536), "")
    if data is not None:
        scenes, rooms = (
            [*map(read_capture, captures(data / each))] for each in ("scenes", "rooms")
        )
        race.add("real: one face in a room", pipeline.identify, scenes[:16] * 3, "10 times faster")
        race.add("real: nobody", pipeline.identify, rooms * 2, "as the row above")
    for name in ("sparse_paper", "pca_svm") if papers else ():
        race.add(name, _with_config(pipeline.gallery, name).identify, one, "faster")
    print_table(
        race.rows,
        "A frame, with 52 people x 18 captures enrolled (VGA and simulated unless marked)",
    )
    stages = [*_stages(pipeline, one, "from nothing"), *_stages(pipeline, stream, "tracked")]
    print_table([["stage, with one face", *SPREAD], *stages], "Stages")
    print(f"\nA second face was found within {_newcomer(pipeline):.2f} s; target 0.2.")


def _with_config(gallery: Gallery, name: str) -> Pipeline:
    copy, settings = Gallery(None), load_settings(Path(name))
    copy.merge(gallery)
    warm_up(settings)
    return Pipeline(settings, copy)


def _stages(pipeline: Pipeline, frames: list[Frame], kind: str) -> Iterator[list[str]]:
    settings = pipeline.settings
    cropping, found = timed(pipeline.cropper.crop, frames)
    faces = [face for each in found for face in each[:1]]
    shaping, canonical = timed(lambda face: methods.canonicalize(face, settings), faces)
    naming, _ = timed(lambda face: pipeline.recognizer.recognize([face], None), canonical)
    for stage, times in ("find and crop", cropping), ("canonicalize", shaping), ("match", naming):
        yield [f"{stage}, {kind}", *spread(times)]


def _newcomer(pipeline: Pipeline) -> float:
    """The longest wait, over ten moments of arrival."""
    waits = []
    for arrival in range(5, 15):

        def script(time: float, arrival: int = arrival) -> Scene:
            subjects = [lively(Person(seat), (0.4 * seat - 0.2, 0, 1), time) for seat in (0, 1)]
            return Scene(subjects if round(time * RATE) >= arrival else subjects[:1])

        watched = Watched()
        for frame, scene in play(script, 1, seed=arrival):
            watched.add(frame.stamp or 0.0, scene, pipeline.identify(frame))
        first = min((time for time, _ in watched.answers.get(Person(1), [])), default=np.inf)
        waits.append(first - arrival / RATE)
    return max(waits)
