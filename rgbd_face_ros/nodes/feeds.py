"""The driver's sources. Each imports its own libraries, which the others need not have."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Frame
from rgbd_face_ros.nodes.stage import Stage

LIVE = ("kinect", "topics")
RECORDED = ("bag", "folder")
_STILL_SECONDS = 0.5


class Shot(NamedTuple):
    frame: Frame
    stamp: int | None = None  # nanoseconds; None for the moment at which it is sent
    frame_id: str = ""
    due: float | None = None  # seconds on a recording's own clock; None for at once


Feed = Generator[Shot, None, None]


def choose(node: Stage, stopped: threading.Event) -> Callable[[], Feed]:
    """The function that opens the node's source."""
    source = node.graph.chosen_source()
    if source == "topics":
        from rgbd_face_ros.nodes.topics import Topics

        return partial(Topics(node).shots, stopped)
    if source == "kinect":
        return partial(_kinect, node, stopped)
    return partial({"bag": _bag, "folder": _folder, "simulated": _simulated}[source], node)


def _kinect(node: Stage, stopped: threading.Event) -> Feed:
    from rgbd_face_ros.sources.kinect import Kinect

    with closing(Kinect()) as kinect:
        while not stopped.is_set():
            try:
                if frame := kinect.read():
                    yield Shot(frame)
            except InputError as error:
                node.health.refuse(error)


def _bag(node: Stage) -> Feed:
    from rgbd_face_ros.sources.bag import Bag

    topics = node.graph.bag_topics.replace(",", " ").split()
    for shot in Bag(_required(node.graph.bag, "bag"), topics, node.health.warn):
        yield Shot(shot.frame, shot.stamp, shot.frame_id, shot.recorded / 1e9)


def _folder(node: Stage) -> Feed:
    """A stamp of 0 marks a still, so that one capture's name is not carried over to the next."""
    from rgbd_face_ros.sources import folder

    paths, read = folder.captures(_required(node.graph.folder, "folder")), 0
    for path in paths:
        try:
            frame = folder.read_capture(path)
        except InputError as error:
            if not read and path == paths[-1]:
                raise
            node.health.refuse(error)
            continue
        yield Shot(frame, stamp=0, due=read * _STILL_SECONDS)
        read += 1


def _simulated(node: Stage) -> Feed:
    from rgbd_face_ros.sources import simulated

    began = node.get_clock().now().nanoseconds
    for frame in simulated.frames():
        due = frame.stamp or 0.0
        # In lockstep, the stamps keep the scene's time however slow the machine is.
        yield Shot(frame, began + round(due * 1e9) if node.graph.lockstep else None, due=due)


def _required(path: str, parameter: str) -> str:
    if not path:
        raise InputError(f"source is {parameter!r}, but there is no path. Give {parameter}:=PATH.")
    return path
