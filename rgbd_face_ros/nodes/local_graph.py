"""Runs the executables and listens to them, on this machine alone and without `launch`.

The demo, the tests and the benchmarks use it, since the ROS wheels have no `launch`.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import yaml
from ament_index_python.packages import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.context import Context
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from rgbd_face_ros.errors import InputError

Result = TypeVar("Result")


def stay_on_this_machine() -> None:
    """For this process and its children, in a domain of their own."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(_claim_domain()[0])
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)


@cache
def _claim_domain() -> tuple[int, socket.socket]:
    """One in which no DDS is running. Holding its last port keeps other runs like this away."""
    for domain in range(100, 0, -1):
        ports = 7400 + 250 * domain  # RTPS's numbering
        claim = socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as first_participant:
            claim.bind(("127.0.0.1", ports + 249))
            first_participant.bind(("127.0.0.1", ports + 10))
            return domain, claim
        claim.close()
    raise InputError("Every ROS domain on this machine is in use. Stop some nodes.")


def executable(name: str) -> list[str]:
    path = Path(get_package_prefix("rgbd_face_ros"), "lib", "rgbd_face_ros", name)
    return [sys.executable, str(path)]


class Process(subprocess.Popen[bytes]):
    def __init__(self, command: Sequence[str], log: Path, **options: Any) -> None:
        self._log = log
        with log.open("wb") as file:
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options)

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def stop(self, how: int = signal.SIGINT) -> int:
        self.send_signal(how)
        with suppress(subprocess.TimeoutExpired):
            self.wait(15)
        self.kill()
        return self.wait()


class LocalGraph:
    """`node` spins in a thread. `close` ends every process that was started."""

    def __init__(self, namespace: str = "/", isolated: bool = True) -> None:
        if isolated:
            stay_on_this_machine()
        self.namespace = namespace
        self.processes: list[Process] = []
        self.diagnostics: dict[str, dict[str, Any]] = {}  # the latest of each node
        self._folder = TemporaryDirectory()
        self._context = Context()
        self._context.init(args=[], initialize_logging=False)
        self.node = Node("listener", namespace=namespace, context=self._context)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._note, 50)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closing = False
        self._spinner = threading.Thread(target=self._spin, daemon=True)
        self._spinner.start()

    def run(self, command: Sequence[str], **options: Any) -> Process:
        log = Path(self._folder.name, f"{len(self.processes)}.log")
        environment = {**os.environ, "ROS_LOG_DIR": self._folder.name}
        self.processes.append(Process(command, log, **{"env": environment, **options}))
        return self.processes[-1]

    def start(self, name: str, prefix: Sequence[str] = (), **parameters: Any) -> Process:
        """One of the package's executables. `prefix` is a command to run it under."""
        file = Path(self._folder.name, f"{len(self.processes)}.yaml")
        values = {key: str(v) if isinstance(v, Path) else v for key, v in parameters.items()}
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"autostart": True, **values}}}))
        arguments = ["--ros-args", "-r", f"__ns:={self.namespace}", "--params-file", str(file)]
        return self.run([*prefix, *executable(name), *arguments])

    def listen(self, kind: type, topic: str, qos: Any = 1000) -> list[Any]:
        """A list that grows with each message."""
        heard: list[Any] = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def wait(self, condition: Callable[[], Result | None], timeout: float = 120) -> Result:
        """The first true result. The default allows for compiling on a slow machine."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Gave up after {timeout:g} s. The nodes said:\n{self.logs()}")
            time.sleep(0.01)
        return result

    def logs(self) -> str:
        return "".join(process.log() for process in self.processes)

    def close(self) -> None:
        for process in self.processes:
            process.stop()
        self._closing = True
        self._executor.create_task(lambda: None)
        self._spinner.join()
        self._executor.shutdown()
        for waitable in list(self.node.waitables):
            waitable.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()
        self._folder.cleanup()

    def _spin(self) -> None:
        while not self._closing:
            with suppress(InvalidHandle):  # another thread has just ended a subscription
                self._executor.spin_once()

    def _note(self, message: DiagnosticArray) -> None:
        for status in message.status:
            values = {each.key: each.value for each in status.values}
            self.diagnostics[status.name] = values | {"level": status.level, "says": status.message}
