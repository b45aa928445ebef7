"""Run the library with networks that were fitted without some of the people."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rgbd_face_ros.detect import networks
from rgbd_face_ros.recognize import descriptor


@contextmanager
def fitted(descriptors: Path, detector: Path = networks.PACKAGED) -> Iterator[None]:
    before = descriptor.PACKAGED, networks.PACKAGED
    _use(descriptors, detector)
    try:
        yield
    finally:
        _use(*before)


def _use(descriptors: Path, detector: Path) -> None:
    descriptor.PACKAGED, networks.PACKAGED = descriptors, detector
    descriptor.weights.cache_clear()
    networks.network.cache_clear()
