"""The sparse-coding paper's tables on a simulated CurtinFaces, and its filling on rap3df."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from papers_curtin import (
    PROBES,
    PUBLISHED_MILLISECONDS,
    TABLES,
    TRAINING,
    curtin_samples,
)
from papers_data import PEOPLE, arguments, conditions, gallery_of, photograph, real_samples
from threadpoolctl import threadpool_limits

from rgbd_face_ros.canonical import sparse_paper as steps
from rgbd_face_ros.canonical.symmetry import fill_by_symmetry
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.evaluate.samples import Sample, described
from rgbd_face_ros.evaluate.splits import by_condition
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.evaluate.trial import Outcome, trial
from rgbd_face_ros.geometry.rigid import invert, transform
from rgbd_face_ros.recognize.sparse_paper import SparseMatcher
from rgbd_face_ros.settings.method import Settings

PAPER = Settings(method="sparse_paper")
COLUMNS = {
    "no filling": replace(PAPER, symmetric_filling=False),
    "sparse_paper": PAPER,
    "default": Settings(),
}
SWEEPS: dict[str, list[Any]] = {
    "delta": [0.0, 0.001, 0.002, 0.003, 0.005, 0.01],
    "lambda_": [0.001, 0.01, 0.05, 0.1, 0.2],
    "icp_iterations": [0, 2, 6, 20],
}
PARTS = ["tables", "sweeps", "times", "rap3df"]
_TRAINING, _SWEPT = conditions(TRAINING), conditions(PROBES[::5])


def identify(samples: list[Sample], enrolled: Collection[str], settings: Settings) -> list[Outcome]:
    return trial(*by_condition(samples, enrolled), settings)


def rates(outcomes: list[Outcome], wanted: Collection[str]) -> str:
    ranks = np.array([each.ranks for each in outcomes if each.probe.condition in wanted])
    return triple(100 * (ranks == 1).mean(axis=0))


def triple(percentages: Iterable[float]) -> str:
    return " / ".join(f"{value:.1f}" for value in percentages)


def tables(samples: list[Sample], columns: dict[str, Settings]) -> None:
    missed = sum(not each.faces for each in samples)
    print(f"The detector missed {missed} of {len(samples)} simulated faces.")
    results = [identify(described(samples, each), _TRAINING, each) for each in columns.values()]
    header = ["", "paper, no filling", "paper", *(f"simulated, {name}" for name in columns)]
    for title, rows in TABLES.items():
        lines = [
            [row.label, triple(row.without or ()), triple(row.filled)]
            + [rates(outcomes, conditions(row.probes)) for outcomes in results]
            for row in rows
        ]
        print_table([header, *lines], f"{title} (depth / texture / fusion)")


def sweeps(samples: list[Sample]) -> None:
    published = described([s for s in samples if s.condition in _TRAINING + _SWEPT], PAPER)
    rows = [["setting", "value", "depth / texture / fusion"]]
    for name, values in SWEEPS.items():
        for value in values:
            settings = replace(PAPER, **{name: value})
            same = settings.canonical() == PAPER.canonical()
            swept = published if same else described(published, settings)
            outcomes = identify(swept, _TRAINING, settings)
            rows.append([name.rstrip("_"), f"{value:g}", rates(outcomes, _SWEPT)])
    print_table(rows, f"Sweeps on every fifth probe, {len(_SWEPT)} a person (simulated)")


def times(samples: list[Sample]) -> None:
    matcher = SparseMatcher(
        gallery_of(described(by_condition(samples, _TRAINING)[0], PAPER)), PAPER
    )
    spent: list[float] = []

    def timed(function: Callable[..., Any], *values: Any) -> Any:
        start = time.process_time()
        result = function(*values)
        spent.append(1000 * (time.process_time() - start))
        return result

    frames = [photograph(PEOPLE[n % len(PEOPLE)], shot) for n, shot in enumerate(PROBES * 2)]
    for frame in filter(Cropper(PAPER).crop, frames):
        face = timed(lambda f: steps.crop_sphere(Cropper(PAPER).crop(f)[0], steps.RADIUS), frame)
        face = timed(steps.correct_pose, face, PAPER)
        points = transform(invert(face.pose), face.points)
        filled = timed(fill_by_symmetry, points, face.colors, PAPER.delta)
        surface, texture, _ = timed(steps.resample, *filled)
        channels = timed(np.matmul, texture, matcher.color_space)
        by_depth, _ = timed(matcher.classify, matcher.depth, surface[..., 0].ravel())
        by_texture, _ = timed(matcher.classify, matcher.texture, channels.ravel())
        timed(np.add, by_depth, by_texture)
    stages = np.reshape(spent, (-1, len(PUBLISHED_MILLISECONDS) - 1)).mean(axis=0)
    ours = zip(PUBLISHED_MILLISECONDS.items(), [*stages, stages.sum()], strict=True)
    rows = [[stage, f"{theirs:,}", f"{mean:.2f}"] for (stage, theirs), mean in ours]
    print_table([["stage", "paper", "sparse_paper"], *rows], "Table 5: mean milliseconds a probe")


def rap3df(samples: list[Sample], columns: dict[str, Settings]) -> None:
    poses = sorted({each.condition for each in samples})
    cells = []
    for settings in columns.values():
        samples = described(samples, settings)
        frontal = identify(samples, {"front"}, settings)
        out = [each for pose in poses for each in identify(samples, {*poses} - {pose}, settings)]
        cells.append([rates(frontal, poses), rates(out, poses), *(rates(out, [p]) for p in poses)])
    labels = ["one frontal", "pose out", *(f"pose out: {pose}" for pose in poses)]
    rows = zip(labels, *cells, strict=True)
    print_table([["", *columns], *rows], "rap3df (depth / texture / fusion)")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--columns", nargs="+", choices=COLUMNS, default=list(COLUMNS))
    options = parser.parse_args()
    columns = {name: COLUMNS[name] for name in options.columns}
    samples = curtin_samples(options.cache) if options.parts != ["rap3df"] else []
    if "tables" in options.parts:
        tables(samples, columns)
    if "sweeps" in options.parts:
        sweeps(samples)
    if "times" in options.parts:
        times(samples)
    if "rap3df" in options.parts and options.data:
        rap3df(real_samples(options.data / "rap3df"), columns)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
