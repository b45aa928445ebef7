"""Real nodes in processes of their own, over DDS, on this machine alone."""

import importlib.util
import itertools
import os
import shutil
from contextlib import closing

import pytest

from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.sources import simulated

_NAMESPACES = (f"/test_{os.getpid()}_{number}" for number in itertools.count())


class _WithoutRos(pytest.File):
    def collect(self):
        pytest.skip("no ROS 2 is sourced, or this package is not built")


def pytest_pycollect_makemodule(module_path, parent):
    if importlib.util.find_spec("rgbd_face_ros.msg") is None:
        return _WithoutRos.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def new_graph():
    from rgbd_face_ros.nodes.local_graph import LocalGraph

    return lambda: closing(LocalGraph(next(_NAMESPACES)))


@pytest.fixture
def graph(new_graph):
    with new_graph() as graph:
        yield graph


@pytest.fixture(scope="session")
def enrolled(tmp_path_factory):
    """A gallery of sim-01 to sim-03, which no test may change."""
    path = tmp_path_factory.mktemp("enrolled") / "gallery.db"
    pipeline = Pipeline(gallery=Gallery(path))
    for name, frames in simulated.enrolment().items():
        pipeline.gallery.add(name, [pipeline.cropper.crop(frame)[0] for frame in frames])
    pipeline.recognizer.refresh()
    return path


@pytest.fixture
def gallery(enrolled, tmp_path):
    return shutil.copy(enrolled, tmp_path / "gallery.db")
