"""When the driver sends the next frame of a recording."""

import threading
import time
from itertools import pairwise

from rgbd_face_ros.msg import FaceIdentities
from rgbd_face_ros.nodes.stage import SILENT_AFTER, Stage

_CHAIN = ("points", "faces/cropped", "faces/canonical", "face_identities")
_SETTLE = 1.0  # seconds for other nodes and subscribers to discover what this one has
_SETTLE_ONCE = 4.0  # with one chance to be heard: DDS repeats a missed announcement after 3 s
_LONGEST_GAP = 5.0  # seconds; a longer pause in a recording is cut short
_ANSWER_WITHIN = 10.0  # seconds


def wait_for_graph(node: Stage, whole: bool, stopped: threading.Event) -> None:
    """Until each stage that exists is listening. `whole` requires that all of them exist."""

    def missing(source: str, result: str) -> bool:
        exists = node.count_publishers(result) > 0
        if node.count_subscribers(source):
            return whole and not exists
        return whole or exists or source == "points"

    waited = 0.0
    while absent := [source for source, result in pairwise(_CHAIN) if missing(source, result)]:
        if waited > SILENT_AFTER:
            node.health.warn(f"Waiting to play until a node takes {absent[0]}.")
        if stopped.wait(0.1):
            return
        waited += 0.1
    if waited or whole:
        stopped.wait(_SETTLE_ONCE if node.graph.exit_at_end else _SETTLE)


class Metronome:
    """Keeps a recording's own pace, times `rate`. It makes up for jitter, but not for a stall."""

    def __init__(self, rate: float, stopped: threading.Event) -> None:
        self._rate, self._stopped = rate, stopped
        self._last: tuple[float, float] | None = None  # on the source's clock, and on ours

    def wait(self, due: float) -> None:
        moment = now = time.monotonic()
        if self._last:
            gap = min(max(due - self._last[0], 0), _LONGEST_GAP) / self._rate
            moment = max(self._last[1] + gap, now - gap / 2)
        self._last = (due, moment)
        self._stopped.wait(moment - now)


class Lockstep:
    """One frame is in the graph at a time, so that none is dropped on a machine of any speed."""

    def __init__(self, node: Stage, stopped: threading.Event) -> None:
        self._health, self._stopped = node.health, stopped
        self._answered = threading.Event()
        node.listen(FaceIdentities, _CHAIN[-1], lambda _: self._answered.set(), cure="")

    def wait_for_answer(self) -> None:
        deadline = time.monotonic() + _ANSWER_WITHIN
        while not (self._answered.wait(0.1) or self._stopped.is_set()):
            if time.monotonic() > deadline:
                self._health.dropped += 1
                self._health.warn("A frame got no answer in lockstep. See the other nodes' logs.")
                break
        self._answered.clear()
