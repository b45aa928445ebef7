"""The protocols of the real captures, for this package or its peer."""

import csv
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from rgbd_face_ros.cli.options import progress
from rgbd_face_ros.evaluate.metrics import percent
from rgbd_face_ros.evaluate.samples import Sample, described, sample
from rgbd_face_ros.evaluate.splits import by_condition
from rgbd_face_ros.evaluate.trial import Outcome, trial
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources.folder import captures, people, read_capture

Change = Callable[[Array, np.random.Generator], Array | None]


class System(Protocol):
    name: str

    def sample(self, frame: Frame, person: str, condition: str) -> Sample: ...
    def each_face(self, frame: Frame) -> list[Sample]: ...
    def trial(self, enrol: Sequence[Sample], probes: Iterable[Sample]) -> list[Outcome]: ...


@dataclass
class Ours:
    settings: Settings
    name: str = "this package"

    def sample(self, frame: Frame, person: str, condition: str) -> Sample:
        return sample(frame, self.settings, person, condition)

    def each_face(self, frame: Frame) -> list[Sample]:
        whole = self.sample(frame, "", "")
        return described((replace(whole, faces=[face]) for face in whole.faces), self.settings)

    def trial(self, enrol: Sequence[Sample], probes: Iterable[Sample]) -> list[Outcome]:
        return trial(enrol, probes, self.settings)


def relit(color: Array, rng: np.random.Generator) -> Array:
    gain = rng.uniform(0.5, 1.5) * rng.uniform(0.85, 1.15, 3)
    slope = np.exp(rng.uniform(-1.2, 1.2) * np.linspace(-1, 1, color.shape[1]))
    return _levels(color * gain * slope[:, None])


def dark(color: Array, rng: np.random.Generator) -> Array:
    return _levels(color * 0.02 + rng.normal(0, 2, color.shape))


def no_color(color: Array, rng: np.random.Generator) -> None:
    return None


def _levels(color: Array) -> Array:
    levels: Array = color.round().clip(0, 255).astype(np.uint8)
    return levels


def _stem(path: Path) -> str:
    return path.name.removesuffix("_depth.png")


def read(system: System, folder: Path, change: Change | None = None) -> list[Sample]:
    """A sample a capture, with the capture's name as its condition."""
    rng = np.random.default_rng(0)
    paths = [(person, path) for person, own in people(folder).items() for path in own]
    samples = []
    for person, path in progress(paths, f"{system.name}: {folder.name}"):
        frame = read_capture(path)
        if change is not None and frame.color is not None:
            frame = replace(frame, color=change(frame.color, rng))
        samples.append(system.sample(frame, person, _stem(path)))
    return samples


def split_trial(
    system: System,
    plain: Sequence[Sample],
    probes: Sequence[Sample],
    conditions: Collection[str],
    who: Collection[str] | None = None,
) -> list[Outcome]:
    """Enrol these conditions from `plain`, and identify all other captures as `probes` has them."""
    enrol, _ = by_condition(plain, conditions, who)
    return system.trial(enrol, by_condition(probes, conditions, who)[1])


def pose_out(system: System, plain: Sequence[Sample], probes: Sequence[Sample]) -> list[Outcome]:
    poses = {each.condition for each in plain}
    trials = (split_trial(system, plain, probes, poses - {pose}) for pose in sorted(poses))
    return [outcome for outcomes in trials for outcome in outcomes]


def noses_found(samples: Iterable[Sample], folder: Path, within: float) -> float | None:
    """A true nose is the data set's landmark, at the median depth of the nine pixels there."""
    with open(folder / "noses.csv") as file:
        landmarks = {row["capture"]: row for row in csv.DictReader(file)}
    hits = []
    for each in samples:
        capture = f"{each.person}/{each.condition}"
        frame = read_capture(folder / f"{capture}_depth.png")
        row, column = int(landmarks[capture]["row"]), int(landmarks[capture]["column"])
        patch = frame.depth[row - 1 : row + 2, column - 1 : column + 2]
        across, down = frame.camera.rays(*frame.depth.shape)
        nose = np.array([across[column], down[row], 1]) * np.median(patch[patch > 0])
        hits.append(each.faces and np.linalg.norm(each.faces[0].pose[:3, 3] - nose) <= within)
    return percent(hits)


def faces_in(system: System, folder: Path) -> int:
    return sum(len(system.each_face(read_capture(path))) for path in captures(folder))


def scenes(system: System, folder: Path, enrol: Sequence[Sample]) -> tuple[float, float, int]:
    """Percent found and ranked first, and extra faces. The truth says who, but not where."""
    present = defaultdict(list)
    with open(folder / "people.csv") as file:
        for frame, person, _ in list(csv.reader(file))[1:]:
            present[frame].append(person)
    found = first = extra = 0
    for path in captures(folder):
        truth = present[_stem(path)]
        outcomes = system.trial(enrol, system.each_face(read_capture(path)))
        found += min(len(outcomes), len(truth))
        first += len({each.best_match for each in outcomes} & set(truth))
        extra += max(len(outcomes) - len(truth), 0)
    total = sum(map(len, present.values()))
    return 100 * found / total, 100 * first / total, extra
