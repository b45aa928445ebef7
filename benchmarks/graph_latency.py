"""The graph at 30 Hz: latency and CPU, then start-up and enrolment with 1,000 people.

    python benchmarks/graph_latency.py [--seconds 48] [--large] [--keep FOLDER]

`--large` needs about 2 GB. `--keep` reuses the galleries of an earlier run.
"""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import typer
from graph_meter import Meter, cpu_seconds, latencies
from speed import enrol
from speed_gallery import grow

from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.nodes.local_graph import LocalGraph
from rgbd_face_ros.nodes.main import NODES
from rgbd_face_ros.nodes.transport import KEEP_MEMORY
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sequences import play, turning
from rgbd_face_ros.simulate.stills import enrolment_views
from rgbd_face_ros.sources.bag_writer import write_bag

UNTUNED = ["env", *(f"--unset={name}" for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", *KEEP_MEMORY))]


def stream(gallery: Path, seconds: float, names: list[str], prefix: list[str]) -> list[Any]:
    with closing(LocalGraph()) as graph:
        meter, began = Meter(graph), time.time()
        nodes = [graph.start(name, prefix, source="simulated", gallery=gallery) for name in names]
        start_up = meter.first(began, lambda answer: True)
        time.sleep(3)
        dropped, before = meter.dropped(), np.array([cpu_seconds(each) for each in nodes])
        answers = meter.during(seconds)
        cores = ([cpu_seconds(each) for each in nodes] - before) / seconds
        answered = 100 * len(answers) / (len(answers) + meter.dropped() - dropped)
    shares = " + ".join(f"{each:.2f}" for each in cores)
    load = f"{cores.sum():.2f}" + (f" = {shares}" if len(nodes) > 1 else "")
    return [len(answers) / seconds, answered, *latencies(answers), load, start_up]


def enrol_one_more(gallery: Path) -> None:
    """From the call that stores a person who is in view, to their name on the topic."""
    store, person, cropper = Gallery(gallery), Person(100), Cropper(Settings())
    faces = [cropper.crop(frame)[0] for frame in enrolment_views(person, 18)]
    with TemporaryDirectory() as folder, closing(LocalGraph()) as graph:
        meter, bag = Meter(graph), Path(folder, "bag")
        write_bag(bag, (frame for frame, _ in play(turning(person, 20), 10)))
        for node in NODES:
            graph.start(node, bag=bag, gallery=gallery)
        graph.wait(lambda: len(meter.answers) > 30)
        began, first = time.time(), len(meter.answers)
        store.add(person.name, faces)
        stored = time.time()
        try:
            named = graph.wait(
                lambda: [one for one in meter.answers if person.name in one.names], 10
            )
            gap = 1000 * np.diff([each.heard for each in meter.answers[first - 1 :]]).max()
        finally:
            store.forget(person.name)
    print(
        f"\nStoring one more person took {stored - began:.2f} s, and they were named "
        f"{named[0].heard - stored:.2f} s later. The longest gap in the stream was {gap:.0f} ms."
    )


def main(seconds: float = 48, large: bool = False, keep: Path | None = None) -> None:
    with TemporaryDirectory() as name:
        small, big = (Path(keep or name, file) for file in ("52.db", "1000.db"))
        if not small.exists():
            enrol(Gallery(small), None)
        if large and not big.exists():
            grow(Gallery(small), big)
        runs: dict[str, tuple[Path, list[str], list[str]]] = {
            "four processes, 52 people": (small, list(NODES), []),
            "pipeline, 52 people": (small, ["pipeline"], []),
            "four processes, default transport": (small, list(NODES), UNTUNED),
        }
        if large:
            runs["four processes, 1,000 people"] = (big, list(NODES), [])
        rows = [["graph", "Hz", "answered, %", "median, ms", "95%, ms", "cores", "start-up, s"]]
        for title, (gallery, names, prefix) in runs.items():
            Pipeline(gallery=Gallery(gallery))  # caches the features, as enrolling does
            rows.append([title, *stream(gallery, seconds, names, prefix)])
        print_table(rows, "Simulated VGA frames, from their stamp to a subscriber")
        print(f"\nCores are in the order {', '.join(NODES)}. The first includes the simulator.")
        if large:
            enrol_one_more(big)


if __name__ == "__main__":
    typer.run(main)
