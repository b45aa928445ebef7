"""The captures of the papers' experiments, detected and cropped once."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Memory
from protocols import Ours, read

from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.frame import Array, Face, Frame
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import CLOSE_UP, still

# As many as in CurtinFaces and in EURECOM, apart from those that the detector learns from.
PEOPLE = [Person(9000 + number) for number in range(52)]
_DISTANCE = 1.0


class Shot(NamedTuple):
    """What a simulated person is asked to do. Angles are in degrees."""

    yaw: int = 0
    pitch: int = 0
    expression: str = "neutral"
    lighting: str = "room"
    glasses: str = ""
    cover: str = ""
    take: int = 0


def conditions(shots: Iterable[Shot]) -> list[str]:
    return [repr(shot) for shot in shots]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="the folder that holds rap3df")
    parser.add_argument(
        "--cache", type=Path, help="keeps simulated crops; empty it with each version"
    )
    return parser


def real_samples(captures: Path) -> list[Sample]:
    return read(Ours(Settings()), captures)


def simulated_samples(
    shots: Sequence[Shot], cache: Path | None, wears: Callable[[Person, Shot], Shot] | None = None
) -> list[Sample]:
    crop = Memory(cache, verbose=0).cache(_crop_person)
    samples = []
    for person in PEOPLE:
        own = [tuple(wears(person, shot) if wears else shot) for shot in shots]
        for condition, faces in zip(conditions(shots), crop(person.seed, own), strict=True):
            samples.append(Sample(person.name, condition, "simulated", faces))
    return samples


def photograph(person: Person, shot: Shot) -> Frame:
    fields: dict[str, Any] = shot._asdict()
    fields.update(yaw=np.radians(shot.yaw), pitch=np.radians(shot.pitch), seed=fields.pop("take"))
    return still(person, sensor=CLOSE_UP, distance=_DISTANCE, **fields)[0]


def gallery_of(samples: Iterable[Sample]) -> dict[str, Array]:
    people: dict[str, list[Array]] = {}
    for each in samples:
        if each.features is not None:
            people.setdefault(each.person, []).append(each.features)
    return {name: np.array(vectors) for name, vectors in people.items()}


def _crop_person(seed: int, shots: list[tuple[Any, ...]]) -> list[list[Face]]:
    return [Cropper(Settings()).crop(photograph(Person(seed), Shot(*shot))) for shot in shots]
