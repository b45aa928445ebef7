"""How soon names resume after each node is killed under `ros2 launch`. Needs a full ROS 2.

python benchmarks/graph_respawn.py
"""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from graph_meter import Meter, three_people

from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.nodes.local_graph import LocalGraph
from rgbd_face_ros.nodes.main import NODES
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sequences import play, turning
from rgbd_face_ros.sources.bag_writer import write_bag

KILLS = 3


def main() -> None:
    rows: list[list[Any]] = [["killed", *(f"kill {each + 1}, s" for each in range(KILLS))]]
    with TemporaryDirectory() as name, closing(LocalGraph()) as graph:
        gallery, bag, meter = three_people(Path(name)), Path(name, "bag"), Meter(graph)
        write_bag(bag, (frame for frame, _ in play(turning(Person(1), 20), 4)))
        command = ["ros2", "launch", "rgbd_face_ros", "recognize.launch.py", "loop:=true"]
        launch = graph.run([*command, f"bag:={bag}", f"gallery:={gallery}"])

        def named_after(moment: float) -> float:
            named = (each.heard for each in meter.answers if each.names)
            return next((heard for heard in named if heard > moment), 0.0)

        def kill(node: str) -> float:
            time.sleep(2)
            children = psutil.Process(launch.pid).children()
            next(each for each in children if each.cmdline()[1].endswith(node)).kill()
            killed = time.time()
            # Frames that were already past the node still arrive, for a moment.
            return graph.wait(lambda: named_after(killed + 0.3)) - killed

        graph.wait(lambda: named_after(0))
        rows += [[node, *(kill(node) for _ in range(KILLS))] for node in NODES]
    print_table(rows, "From kill -9 to the next name")


if __name__ == "__main__":
    main()
