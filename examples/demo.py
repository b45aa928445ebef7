"""`make demo`: enrol three simulated people, and hear the graph name them but not a stranger."""

import importlib.util
import math
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from rgbd_face_ros import methods
from rgbd_face_ros.frame import Array
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.rigid import head_angles
from rgbd_face_ros.nodes import drawing
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.simulate.scene import render
from rgbd_face_ros.simulate.sequences import VISIT_SECONDS
from rgbd_face_ros.sources import simulated


class Heard(NamedTuple):
    time: float
    track_id: int
    name: str | None
    confidence: float
    pose: Array


def through_the_graph(gallery: Path) -> Iterator[Heard]:
    from rgbd_face_ros.msg import FaceIdentities, FaceIdentity
    from rgbd_face_ros.nodes.local_graph import LocalGraph
    from rgbd_face_ros.nodes.main import NODES
    from rgbd_face_ros.nodes.messages import pose_of
    from rgbd_face_ros.sources.image_messages import nanoseconds_of

    print(f"Starting {', '.join(NODES)}. A subscriber to /face_identity hears:\n")
    with closing(LocalGraph()) as graph:
        frames = graph.listen(FaceIdentities, "face_identities")
        faces = graph.listen(FaceIdentity, "face_identity")
        driver, *stages = NODES
        for name in stages:
            graph.start(name, gallery=gallery)
        graph.wait(lambda: len(graph.diagnostics) == len(stages))  # or we might miss a frame
        graph.start(driver, source="simulated", lockstep=True)
        began = nanoseconds_of(graph.wait(lambda: frames)[0])
        while True:
            face = graph.wait(lambda: faces, timeout=60).pop(0)
            time = (nanoseconds_of(face) - began) / 1e9
            if time >= simulated.LOOP_SECONDS:
                return
            yield Heard(time, face.track_id, face.name or None, face.confidence, pose_of(face.pose))


def through_the_library(pipeline: Pipeline) -> Iterator[Heard]:
    print("There is no ROS 2 here, so the library runs the same steps without the nodes:\n")
    for frame in simulated.frames(simulated.LOOP_SECONDS):
        for face in pipeline.identify(frame):
            yield Heard(frame.stamp or 0.0, face.track_id, face.name, face.confidence, face.pose)


def yaw(face: Heard) -> float:
    return math.degrees(head_angles(face.pose)[0])


def in_view(face: Heard) -> str:
    person = simulated.scene_at(face.time).subjects[0].person
    return person.name if person in simulated.ENROLLED else "a stranger"


def report(stream: Iterator[Heard]) -> list[Heard]:
    """Print each change, and a line a second between changes."""
    heard: list[Heard] = []
    for face in stream:
        last = heard[-1] if heard else None
        if last is None:
            print(" time  in view      track  name      confidence   yaw")
        if last is None or (int(last.time), *last[1:3]) != (int(face.time), *face[1:3]):
            print(
                f"{face.time:5.1f}  {in_view(face):12} {face.track_id:5}  "
                f"{face.name or drawing.UNKNOWN:9} {face.confidence:10.2f} {yaw(face):+5.0f}",
                flush=True,
            )
        heard.append(face)
    return heard


def tile(pipeline: Pipeline, face: Heard) -> Array:
    """The middle of the camera's view, above the canonical texture and relief."""
    frame = render(simulated.scene_at(face.time))
    view = drawing.annotated(frame, [(face.pose, face.name)])[80:380, 170:470]
    faces = pipeline.cropper.crop(frame)[:1]
    canonical = drawing.portraits([methods.canonicalize(each, pipeline.settings) for each in faces])
    beside = Image.fromarray(np.hstack(np.vsplit(canonical, 2))).resize((300, 150))
    return np.pad(np.vstack([view, np.asarray(beside)]), [(2, 2), (2, 2), (0, 0)])


def save_picture(pipeline: Pipeline, heard: list[Heard], path: Path) -> None:
    """Each visitor at the moment when their head was turned furthest."""
    moments: dict[int, Heard] = {}
    for face in sorted(heard, key=lambda face: abs(yaw(face))):
        visit, elapsed = divmod(face.time, VISIT_SECONDS)
        if 1 < elapsed < VISIT_SECONDS - 1:
            moments[int(visit)] = face
    tiles = [tile(pipeline, moments[visit]) for visit in sorted(moments)]
    Image.fromarray(np.hstack(tiles)).save(path, optimize=True)


def main(picture: Path) -> None:
    with TemporaryDirectory() as folder:
        gallery = Path(folder, "gallery.db")
        print("Enrolling simulated people. The first run also compiles the kernels.", flush=True)
        pipeline = Pipeline(gallery=Gallery(gallery))
        for name, frames in simulated.enrolment().items():
            print(f"  {name}: {pipeline.enroll(name, frames)} captures", flush=True)
        has_ros = importlib.util.find_spec("rgbd_face_ros.msg") is not None
        heard = report(through_the_graph(gallery) if has_ros else through_the_library(pipeline))
    named = [face for face in heard if face.name]
    wrong = sum(face.name != in_view(face) for face in named)
    enrolled = sum(in_view(face) != "a stranger" for face in heard)
    print(f"\nNamed rightly: {len(named) - wrong} of {enrolled} faces of enrolled people.")
    print(f"Wrong names, the stranger's {len(heard) - enrolled} faces included: {wrong}.")
    save_picture(pipeline, heard, picture)
    print(f"Saved {picture}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo.png"))
    except KeyboardInterrupt:
        sys.exit(130)
