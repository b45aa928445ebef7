"""What a node tells its log and /diagnostics. Any thread may report."""

import re
import threading
import time
import traceback
from collections import deque

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from rgbd_face_ros.errors import InputError

_REPEAT_AFTER = 30.0  # seconds before the log gets the same complaint again
_SHOWN_FOR = 2.5  # seconds for which a complaint sets the diagnostic's level


class Health:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._lock = threading.Lock()
        self._latencies: deque[float] = deque(maxlen=1000)
        self._published = time.monotonic()
        self._logged: dict[str, float] = {}
        self._complaints: dict[bytes, tuple[str, float]] = {}  # the latest of each level
        self._last_refusal = ""
        self._frames = 0
        self.dropped = 0

    def handled(self, since: float) -> None:
        """One frame is done, on which work began at this `time.monotonic()`."""
        with self._lock:
            self._latencies.append(time.monotonic() - since)
            self._frames += 1

    def warn(self, text: str) -> None:
        text = _printable(text)
        if self._is_news(DiagnosticStatus.WARN, text):
            self._node.get_logger().warning(text)

    def refuse(self, error: Exception, topic: str = "") -> None:
        cause = str(error)
        if not isinstance(error, InputError):
            where = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"Unexpected {error!r} in {where.name} of {where.filename}"
        self._last_refusal = text = _printable(f"{topic}: {cause}" if topic else cause)
        if self._is_news(DiagnosticStatus.ERROR, text):
            self._node.get_logger().error(text)

    def publish(self) -> None:
        now = time.monotonic()
        with self._lock:
            latencies, elapsed = list(self._latencies) or [0.0], now - self._published
            rate = len(self._latencies) / elapsed
            self._latencies.clear()
            self._published = now
            current = [
                (level, text)
                for level, (text, when) in self._complaints.items()
                if now - when < _SHOWN_FOR
            ]
        level, summary = max(current, default=(DiagnosticStatus.OK, "OK"))
        values = {
            "rate (Hz)": f"{rate:.1f}",
            "latency (ms)": f"{1000 * sum(latencies) / len(latencies):.1f}",
            "worst latency (ms)": f"{1000 * max(latencies):.1f}",
            "frames": str(self._frames),
            "dropped": str(self.dropped),
            "last refusal": self._last_refusal,
        }
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name().lstrip("/"),
            message=summary,
            hardware_id="rgbd_face_ros",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _is_news(self, level: bytes, text: str) -> bool:
        """rclpy throttles by line of code, which would let one complaint hide another."""
        now = time.monotonic()
        kind = re.sub(r"'[^']*'|[\d,.]+", "", text)  # the same cause, whatever the details
        with self._lock:
            self._complaints[level] = (text, now)
            self._logged = {key: due for key, due in self._logged.items() if due > now}
            news = kind not in self._logged
            self._logged.setdefault(kind, now + _REPEAT_AFTER)
        return news


def _printable(text: str) -> str:
    """A file's name need not be UTF-8, but a ROS string must."""
    return text.encode(errors="replace").decode()
