"""Memory and latency over a long run at 30 Hz, with simulated people coming and going.

python benchmarks/graph_soak.py [--minutes 30]
"""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import typer
from graph_meter import Meter, cpu_seconds, latencies, three_people

from rgbd_face_ros.cli.options import progress
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.nodes.local_graph import LocalGraph
from rgbd_face_ros.nodes.main import NODES


def main(minutes: int = 30) -> None:
    header = ["minute", "Hz", "median, ms", "95%, ms", "CPU ms a frame", "named"]
    rows: list[list[Any]] = [[*header, *(f"{name}, MB" for name in NODES)]]
    with TemporaryDirectory() as folder, closing(LocalGraph()) as graph:
        gallery, meter = three_people(Path(folder)), Meter(graph)
        nodes = [graph.start(name, source="simulated", gallery=gallery) for name in NODES]
        meter.first(time.time(), lambda answer: answer.names)
        for minute in progress(range(1, minutes + 1), "Minutes"):
            before = sum(map(cpu_seconds, nodes))
            answers = meter.during(60)
            cpu = 1000 * (sum(map(cpu_seconds, nodes)) - before) / max(len(answers), 1)
            named = sum(bool(each.names) for each in answers)
            memory = [psutil.Process(each.pid).memory_info().rss / 1e6 for each in nodes]
            rows.append([minute, len(answers) / 60, *latencies(answers), cpu, named, *memory])
        print_table(rows, "Four processes, three people enrolled")
        print(graph.logs())


if __name__ == "__main__":
    typer.run(main)
