"""The real captures that the fitting scripts read."""

from pathlib import Path
from typing import TypeVar

from rgbd_face_ros.frame import Frame
from rgbd_face_ros.sources.folder import people, read_capture

Item = TypeVar("Item")


def real_people(folder: Path) -> list[list[Frame]]:
    return [[read_capture(path) for path in paths] for paths in people(folder).values()]


def without_fold(items: list[Item], fold: int | None) -> list[Item]:
    """Leave out every second item, starting at `fold`, so that it can serve as a test."""
    return [item for index, item in enumerate(items) if index % 2 != fold]
