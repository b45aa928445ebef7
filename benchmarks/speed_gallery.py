"""Matching, memory and enrolment with large galleries."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from peer import Dlib
from stopwatch import SPREAD, in_new_process, ratio, spread, timed

from rgbd_face_ros import methods
from rgbd_face_ros.cli.options import progress
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.frame import Array, Face, Frame
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.rigid import invert, transform
from rgbd_face_ros.pipeline import Pipeline, warm_up
from rgbd_face_ros.settings.method import Settings

LARGE = 1000


def relative(faces: list[Face], seed: int) -> list[Face]:
    """Another person, with the same captures stretched and tinted: rendering them takes longer."""
    rng = np.random.default_rng(seed)
    stretch, tint = np.diag([*rng.normal(1, 0.04, 3), 1]), rng.normal(1, 0.05, 3)
    return [
        replace(
            face,
            points=transform(face.pose @ stretch @ invert(face.pose), face.points),
            colors=(np.asarray(face.colors) * tint).clip(0, 255).astype(np.uint8),
        )
        for face in faces
    ]


def grow(small: Gallery, path: Path) -> None:
    """Write a gallery of `LARGE` people, with their features."""
    large = Gallery(path)
    large.merge(small)
    originals = [small.faces(name) for name in small.people()]
    for seed in progress(range(len(originals), LARGE), "Growing the gallery"):
        large.add(f"relative-{seed}", relative(originals[seed % len(originals)], seed))
    Pipeline(Settings(), large)


def _matching(path: Path, frames: list[Frame]) -> Array:
    warm_up(Settings())
    pipeline = Pipeline(Settings(), Gallery(path))
    faces = [face for frame in frames for face in pipeline.cropper.crop(frame)]
    canonical = [methods.canonicalize(face, pipeline.settings) for face in faces]
    return timed(lambda face: pipeline.recognizer.recognize([face], None), canonical * 3)[0]


def _matching_tenfold(path: Path, frames: list[Frame]) -> Array:
    """Each person's features, ten times under ten names."""
    settings = Settings()
    warm_up(settings)
    compute = partial(methods.features, settings=settings)
    stored = Gallery(path).features(methods.feature_key(settings), compute)
    people = {f"{name}-{copy}": stored[name].copy() for name in stored for copy in range(1, 10)}
    matcher, cropper = methods.fit(stored | people, settings), Pipeline(settings).cropper
    faces = [face for frame in frames for face in cropper.crop(frame)]
    canonical = [methods.canonicalize(face, settings) for face in faces]
    return timed(lambda face: matcher.match(methods.describe(face, settings)), canonical * 3)[0]


def _run_dlib(frames: list[Frame]) -> None:
    timed(Dlib(enlarge=1).embeddings, frames)


def gallery_table(small: Path, large: Path, frames: list[Frame], dlib: bool) -> None:
    rows: list[list[Any]] = [["people x 18 captures", *SPREAD, "to first row", "peak MB", "target"]]
    runs = [
        ("52", _matching, small, ""),
        (f"{LARGE:,}", _matching, large, "5 to first row, under 1,000 MB"),
        (f"{10 * LARGE:,}", _matching_tenfold, large, ""),
    ]
    measured = [in_new_process(work, path, frames) for _, work, path, _ in runs]
    for (name, _, _, target), (times, peak) in zip(runs, measured, strict=True):
        rows.append([name, *spread(times), ratio(times, measured[0][0]), peak, target])
    if dlib:
        rows.append(
            ["dlib, no gallery", None, None, None, in_new_process(_run_dlib, frames)[1], ""]
        )
    print_table(rows, "Matching one face, and the memory of the whole process")


def enrol_one_more(large: Path, newcomer: list[Face], frames: list[Frame]) -> None:
    """As in the recognizer node: one thread takes up the change while another recognises."""
    pipeline = Pipeline(Settings(), Gallery(large))
    faces = [face for frame in frames for face in pipeline.cropper.crop(frame)]
    canonical = [methods.canonicalize(face, pipeline.settings) for face in faces]

    def enrol() -> float:
        start = time.perf_counter()
        Gallery(large).add("newcomer", newcomer)
        pipeline.recognizer.refresh()
        return time.perf_counter() - start

    def paced() -> Iterator[Any]:
        for face in takewhile(lambda _: not enrolling.done(), cycle(canonical)):
            yield face
            time.sleep(1 / 30)

    with ThreadPoolExecutor(1) as pool:
        enrolling = pool.submit(enrol)
        finished = [time.perf_counter()]
        for face in paced():
            pipeline.recognizer.recognize([face], None)
            finished.append(time.perf_counter())
    usable = "usable" if "newcomer" in pipeline.recognizer.names else "NOT usable"
    print(
        f"\nOne more person in {LARGE:,} was {usable} after {enrolling.result():.2f} s; target 1. "
        f"The longest gap in a 30 Hz stream meanwhile was {1000 * np.diff(finished).max():.0f} ms."
    )
