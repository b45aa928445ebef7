"""The executables. A signal at any moment ends them quickly and without a traceback."""

import importlib
import os
import signal
import sys
import threading
import traceback
from typing import Any, NoReturn

from rgbd_face_ros.nodes import transport

NODES = {
    "kinect_driver": "KinectDriver",
    "face_cropper": "FaceCropper",
    "canonicalizer": "Canonicalizer",
    "recognizer": "RecognizerNode",
}
_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
_GRACE = 2.0  # seconds; only compilation takes longer, and need not be finished


class _Host(threading.Thread):
    """Runs the nodes, so that the main thread is free to wait for a signal."""

    def __init__(self, roles: list[str]) -> None:
        super().__init__(daemon=True)
        self.roles = roles
        self.nodes: list[Any] = []
        self.executor: Any = None
        self.stopping = False
        self.status = 0

    def run(self) -> None:
        try:
            self._start()
            while not self.stopping and all(node.exit_status is None for node in self.nodes):
                self._spin_once()
            self.status = max(node.exit_status or 0 for node in self.nodes)
        except ImportError as error:
            self._fail(f"{error}. Install the dependencies: see docs/robot.md.")
        except RuntimeError as error:  # how rcl refuses its arguments
            self._fail(" ".join(str(error).split()))
        except Exception:
            self._fail(traceback.format_exc())
        os.kill(os.getpid(), signal.SIGTERM)

    def close(self) -> None:
        self.stopping = True
        if self.executor:
            self.executor.create_task(lambda: None)  # `wake` alone does not end a `spin_once`
        self.join(_GRACE)
        for node in self.nodes:
            node.on_shutdown(None)
        if self.executor:
            self.executor.shutdown()
            for node in self.nodes:
                node.destroy_node()
            self.executor.context.try_shutdown()

    def _start(self) -> None:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self.executor = SingleThreadedExecutor()
        for role in self.roles:
            module = importlib.import_module(f"rgbd_face_ros.nodes.{role}")
            self.nodes.append(getattr(module, NODES[role])())
            self.executor.add_node(self.nodes[-1])
        for node in self.nodes[::-1]:  # the driver last, so that its first frame finds the rest
            if not self.stopping:
                node.autostart()

    def _spin_once(self) -> None:
        try:
            self.executor.spin_once()
        except Exception as error:  # one bad message or request must not end the node
            self.nodes[0].health.refuse(error)

    def _fail(self, cause: str) -> None:
        print(f"{'+'.join(self.roles)}: {cause}", file=sys.stderr)
        self.status = 1


def main(executable: str) -> NoReturn:
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)  # every later thread inherits this
    for name, value in transport.ONE_THREAD.items():
        os.environ.setdefault(name, value)
    host = _Host(list(NODES) if executable == "pipeline" else [executable])
    host.start()
    signal.sigwait(_SIGNALS)
    host.close()
    sys.stdout.flush()
    os._exit(host.status)  # the host may still be compiling
