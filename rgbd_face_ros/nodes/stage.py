"""What the four nodes share: lifecycle, parameters, inputs and diagnostics."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.action import ActionServer
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.nodes import parameters
from rgbd_face_ros.nodes.health import Health
from rgbd_face_ros.nodes.inputs import Input
from rgbd_face_ros.settings.graph import GraphSettings
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.settings.yaml_file import settings_from

SILENT_AFTER = 3.0  # seconds
REPAIRABLE = 5  # frames of faces that are kept, in case a lossy link needs a piece again


class Stage(LifecycleNode):
    """A node fills in `prepare`, `start` and `stop`. While inactive it subscribes to nothing."""

    def __init__(self, role: str) -> None:
        super().__init__(role)
        self.health = Health(self)
        self.exit_status: int | None = None
        self.active = False
        self._inputs: dict[Input, str] = {}
        self._fault: Exception | None = None
        self.settings, self.graph = Settings(), GraphSettings()
        with suppress(InputError):
            self.settings, self.graph = self._given_settings()
        parameters.declare(self, role, self.settings, read_only=False)
        parameters.declare(self, role, self.graph, read_only=True)
        # Steady time goes on while a bag's /clock is paused.
        self._ticks = self.create_timer(
            1.0, self.tick, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self._ticks.cancel()

    def prepare(self) -> None:
        """Slow work that needs neither camera nor topics."""

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        """Undo `start`, but for the inputs."""

    def output(self, kind: type, topic: str, depth: int = 1) -> Publisher:
        """Reliable, so that both kinds of subscriber can listen."""
        return self.create_publisher(kind, topic, depth)

    def listen(
        self, kind: type, topic: str, callback: Callable[[Any], None], cure: str, **options: bool
    ) -> Input:
        """Until the node stops. `cure` ends the warning about a silent topic; "" gives none."""
        subscription = Input(self, kind, topic, callback, **options)
        self._inputs[subscription] = cure
        return subscription

    def process(self, kind: type, topic: str, work: Callable[[Any], None], cure: str) -> None:
        """Listen to the node's main input, whose rate and latency go to /diagnostics."""

        def timed(message: Any) -> None:
            began = time.monotonic()
            try:
                work(message)
                self.health.handled(began)
            except Exception as error:
                self.health.refuse(error, subscription.topic)

        subscription = self.listen(kind, topic, timed, cure)

    def tick(self) -> None:
        """Once a second."""
        if self._fault:
            self.health.refuse(self._fault)
        for subscription, cure in self._inputs.items():
            subscription.adapt()
            if cure:
                self.health.dropped += subscription.take_missed()
                if subscription.silence() > SILENT_AFTER:
                    self.health.warn(f"Nothing arrives on {subscription.topic}. {cure}")
        self.health.publish()

    def exit(self, status: int) -> None:
        """End the process. Any thread may ask."""
        self.exit_status = status
        self.executor.create_task(lambda: None)

    def autostart(self) -> None:
        if self.graph.autostart and self.trigger_configure() == TransitionCallbackReturn.SUCCESS:
            self.trigger_activate()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._configure)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._ticks.reset()
        result = self._attempt(self.start)
        self.active = result == TransitionCallbackReturn.SUCCESS
        return result

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        if self.active:
            self.active = False
            self._ticks.cancel()
            self.stop()
            while self._inputs:
                self._inputs.popitem()[0].close()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def destroy_node(self) -> None:
        """rclpy leaves these two, and DDS would then leave its shared memory behind."""
        for server in [each for each in self.waitables if isinstance(each, ActionServer)]:
            server.destroy()
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> SetParametersResult:
        """Check before rclpy does, which would refuse `lambda: 1` and not name a unit."""
        asked = {
            each.name: each.value
            for each in parameter_list
            if each.name in self.settings.declarations() and self.has_parameter(each.name)
        }
        try:
            settings = parameters.changed(self.settings, asked) if asked else self.settings
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        checked = [Parameter(key, value=settings.values()[key]) for key in asked]
        others = [each for each in parameter_list if each.name not in asked]
        result = super().set_parameters_atomically(checked + others)
        if result.successful:
            self.settings = settings
        return result

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        """A node that cannot start stays up, and keeps saying why. rclpy would say nothing."""
        try:
            step()
        except Exception as error:
            self._fault = error
            self._ticks.reset()
            self.health.refuse(self._fault)
            return TransitionCallbackReturn.FAILURE
        self._fault = None
        return TransitionCallbackReturn.SUCCESS

    def _configure(self) -> None:
        self._given_settings()  # raises again what `__init__` had to pass over
        self.prepare()

    def _given_settings(self) -> tuple[Settings, GraphSettings]:
        given = {key: each.value for key, each in self._parameter_overrides.items()}
        return settings_from(given)


def wanted(publisher: Publisher) -> bool:
    """Outputs for people to look at are made only while somebody subscribes."""
    return bool(publisher.get_subscription_count())
