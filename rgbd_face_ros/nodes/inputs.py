"""A subscription that suits whoever publishes, keeps only the newest message, and counts losses."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

_KEPT = DurabilityPolicy.TRANSIENT_LOCAL


class Input:
    """Reliable where possible: with default DDS settings, best effort loses most full clouds.

    `latched` also takes a message that was published once, before we came.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        latched: bool = False,
    ) -> None:
        self._node, self._kind, self._callback, self._latched = node, kind, callback, latched
        self._name = topic
        self.topic = node.resolve_topic_name(topic)
        self._heard = time.monotonic()
        self._sequence: int | None = None
        self._missed = 0
        self._qos: QoSProfile | None = None
        self._subscription = None
        self.adapt()

    def adapt(self) -> None:
        """Subscribe anew if the publishers have changed in kind."""
        offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(self.topic)]
        qos = QoSProfile(depth=1)
        if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if self._latched and {each.durability for each in offers} == {_KEPT}:
            qos.durability = _KEPT
        if self._qos is None or (offers and qos != self._qos):
            self.close()
            events = SubscriptionEventCallbacks(incompatible_qos=lambda _: self.adapt())
            self._qos = qos
            self._subscription = self._node.create_subscription(
                self._kind, self._name, self._receive, qos, event_callbacks=events
            )

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def silence(self) -> float:
        """Seconds since the last message."""
        return time.monotonic() - self._heard

    def take_missed(self) -> int:
        """How many messages were sent but not handled, since this was last asked."""
        missed, self._missed = self._missed, 0
        return missed

    def _receive(self, message: Any, info: dict[str, Any]) -> None:
        self._heard = time.monotonic()
        sequence = info.get("publication_sequence_number")
        if sequence and self._sequence:
            self._missed += max(sequence - self._sequence - 1, 0)
        self._sequence = sequence
        self._callback(message)
