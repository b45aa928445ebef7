"""Captures that are cropped and described once, for use in any number of trials."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rgbd_face_ros import methods
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.frame import Array, Face, Frame
from rgbd_face_ros.settings.method import Settings


@dataclass(frozen=True, eq=False)
class Sample:
    person: str
    condition: str  # what results are grouped by, such as a pose
    source: str  # where the frame came from, such as a file
    faces: list[Face]  # all that were found, the best first
    features: Array | None = None  # of the first face


def sample(
    frame: Frame, settings: Settings, person: str, condition: str = "", source: str = ""
) -> Sample:
    cropped = Sample(person, condition, source, Cropper(settings).crop(frame))
    return described([cropped], settings)[0]


def described(samples: Iterable[Sample], settings: Settings) -> list[Sample]:
    """The same crops, with the features that these settings give."""
    return [
        replace(each, features=methods.features(each.faces[0], settings)) if each.faces else each
        for each in samples
    ]
