"""Real captures as PointCloud2 through the running nodes, beside the library and the truth.

    python benchmarks/graph_scenes.py DATA

DATA is as for accuracy.py. Each person of `rap3df` is enrolled from their frontal capture.
"""

import csv
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from builtin_interfaces.msg import Time
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.msg import FaceIdentities, FaceIdentity
from rgbd_face_ros.nodes.local_graph import LocalGraph
from rgbd_face_ros.nodes.main import NODES
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.sources import folder
from rgbd_face_ros.sources.clouds import cloud_from_frame


def main(data: Path) -> None:
    present = defaultdict(set)
    with open(data / "scenes" / "people.csv") as file:
        for row in csv.DictReader(file):
            present[row["capture"]].add(row["person"])
    with TemporaryDirectory() as name, closing(LocalGraph()) as graph:
        gallery = Gallery(Path(name, "gallery.db"))
        library = Pipeline(gallery=gallery)
        for person, paths in folder.people(data / "rap3df").items():
            (front,) = (each for each in paths if each.name.startswith("front"))
            gallery.add(person, library.cropper.crop(folder.read_capture(front))[:1])

        points = graph.node.create_publisher(PointCloud2, "points", 1)
        frames = graph.listen(FaceIdentities, "face_identities")
        faces = graph.listen(FaceIdentity, "face_identity")
        for node in list(NODES)[1:]:
            graph.start(node, gallery=gallery.path)
        graph.wait(lambda: len(graph.diagnostics) == len(NODES) - 1)

        rows = [["scene", "in it", "on /face_identity", "from the library"]]
        right = wrong = same = 0
        for second, path in enumerate(folder.captures(data / "scenes"), 1):
            header = Header(stamp=Time(sec=second), frame_id="camera")
            frame = replace(folder.read_capture(path), stamp=float(second))
            points.publish(PointCloud2(header=header, **cloud_from_frame(frame, PointField)))
            graph.wait(lambda: frames and len(faces) == len(frames[0].identities))
            heard = [each.name for each in faces]
            frames.clear()
            faces.clear()
            own = [each.name or "" for each in library.identify(frame)]
            scene = path.name.split("_")[0]
            right += len(present[scene].intersection(heard))
            wrong += len(set(heard) - present[scene] - {""})
            same += heard == own
            names = sorted(present[scene]), heard, own
            rows.append([scene, *(" ".join(one or "?" for one in each) for each in names)])
    print_table(rows, "One frame a scene; ? is a face without a name")
    print(f"\n{right} of {sum(map(len, present.values()))} people named, {wrong} wrong names.")
    print(f"The graph and the library agree on {same} of {len(rows) - 1} scenes.")


if __name__ == "__main__":
    typer.run(main)
