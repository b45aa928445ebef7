"""The graph across two hosts, made as network namespaces joined by one link.

    python benchmarks/graph_two_hosts.py

It needs root, iproute2 and nftables.
The driver and the cropper run on one host; the rest, and the subscriber, on the other. Each host
has a /dev/shm of its own, and neither can reach any other network.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from graph_meter import Meter, latencies, three_people

from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.nodes import transport
from rgbd_face_ros.nodes.local_graph import LocalGraph
from rgbd_face_ros.sources.simulated import LOOP_SECONDS

LINK = "link0"
BEFORE_REASSEMBLY = "{ type filter hook prerouting priority -500 ; }"
CUTS = (5, 30)  # seconds; DDS forgets a peer after 20


def on(host: str) -> list[str]:
    own_memory = 'mount --bind "$0" /dev/shm && exec "$@"'
    return ["ip", "netns", "exec", host, "sh", "-c", own_memory, memory(host)]


def memory(host: str) -> str:
    return f"/run/{host}"


def run(line: str) -> None:
    subprocess.run(line.split(), check=True)


def lose(hosts: list[str], percent: int) -> None:
    """Each way, of the packets on the wire."""
    for host in hosts:
        nft = f"ip netns exec {host} nft"
        run(f"{nft} flush chain ip loss wire")
        if percent:
            chance = f"numgen random mod 100 0-{percent - 1}"
            run(f"{nft} add rule ip loss wire iifname {LINK} {chance} drop")


def phase(meter: Meter, title: str) -> list[Any]:
    def traffic() -> int:
        counters = psutil.net_io_counters(pernic=True)[LINK]
        return int(counters.bytes_recv + counters.bytes_sent)

    before, answers = traffic(), meter.during(LOOP_SECONDS)
    megabits = 8e-6 * (traffic() - before) / LOOP_SECONDS
    with_face = sum(each.faces > 0 for each in answers)
    named = sum(bool(each.names) for each in answers)
    return [title, megabits, len(answers), with_face, named, *latencies(answers)]


def measure(hosts: list[str]) -> None:
    with TemporaryDirectory() as folder, closing(LocalGraph(isolated=False)) as graph:
        gallery, meter = three_people(Path(folder)), Meter(graph)
        graph.start("kinect_driver", on(hosts[0]), source="simulated")
        # As the launch file does for the last node of a host.
        added = transport.environment(Path(__file__).parents[1].resolve() / "config", True)
        graph.start("face_cropper", [*on(hosts[0]), "env", *map("=".join, added.items())])
        for name in ("canonicalizer", "recognizer"):
            graph.start(name, gallery=gallery)
        meter.first(time.time(), lambda answer: answer.names)
        rows = [["link", "Mbit/s", "frames", "with a face", "named", "median, ms", "95%, ms"]]
        rows.append(phase(meter, "clean"))
        lose(hosts, 5)
        rows.append(phase(meter, "5% loss"))
        print_table(rows, f"{LOOP_SECONDS:g} s of the simulated stream")
        for title, seconds in [("5% loss", 0), *((f"a cut of {each} s", each) for each in CUTS)]:
            if seconds:
                lose(hosts, 100)
                time.sleep(seconds)
            lose(hosts, 0)
            resumed = meter.first(time.time(), lambda answer: answer.faces)
            print(f"After {title}, faces were answered again within {resumed:.1f} s.")


def main() -> None:
    hosts = [f"rgbd-{role}-{os.getpid()}" for role in ("camera", "base")]
    with ExitStack() as undo:
        for host in hosts:
            run(f"ip netns add {host}")
            undo.callback(run, f"ip netns delete {host}")
            run(f"mount --mkdir -t tmpfs tmpfs {memory(host)}")
            undo.callback(os.rmdir, memory(host))
            undo.callback(run, f"umount {memory(host)}")
        run(f"ip -n {hosts[0]} link add {LINK} type veth peer name {LINK} netns {hosts[1]}")
        for number, host in enumerate(hosts, 1):
            run(f"ip -n {host} address add 10.77.0.{number}/24 dev {LINK}")
            run(f"ip -n {host} link set lo up")
            run(f"ip -n {host} link set {LINK} up")
            run(f"ip -n {host} route add default dev {LINK}")
            run(f"ip netns exec {host} nft add table ip loss")
            run(f"ip netns exec {host} nft -- add chain ip loss wire {BEFORE_REASSEMBLY}")
        discovery = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
        command = [*on(hosts[1]), sys.executable, __file__, *hosts]
        subprocess.run(command, env=os.environ | discovery, check=True)


if __name__ == "__main__":
    measure(sys.argv[1:]) if sys.argv[1:] else main()
