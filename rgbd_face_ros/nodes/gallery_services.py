"""The Enroll action, and the services that list and forget. Anyone on the network can call them."""

import queue
import threading
import time
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from rgbd_face_ros import limits
from rgbd_face_ros.action import Enroll
from rgbd_face_ros.enrolment import Enrolment, duplicate_warning
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.msg import FaceClouds
from rgbd_face_ros.nodes import messages
from rgbd_face_ros.nodes.gallery_watch import GalleryWatch
from rgbd_face_ros.nodes.inputs import Input
from rgbd_face_ros.nodes.stage import Stage
from rgbd_face_ros.srv import Forget, ListPeople

_TIMEOUT = 60.0  # seconds, for a goal that gives none


class GalleryServices:
    def __init__(self, node: Stage, watch: GalleryWatch) -> None:
        self._node, self._watch = node, watch
        self._busy = False
        node.create_service(ListPeople, "~/list_people", self._list)
        node.create_service(Forget, "~/forget", self._forget)
        self.server = ActionServer(
            node,
            Enroll,
            "~/enroll",
            self._execute,
            goal_callback=self._admit,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def _list(self, _: Any, response: ListPeople.Response) -> ListPeople.Response:
        try:
            people = self._watch.gallery().people()
            response.names, response.captures = list(people), list(people.values())
        except InputError as error:
            response.message = str(error)
        return response

    def _forget(self, request: Forget.Request, response: Forget.Response) -> Forget.Response:
        try:
            self._watch.gallery().forget(request.name)
            self._watch.refresh()  # no frame after the response carries the name
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response

    def _admit(self, _: Enroll.Goal) -> GoalResponse:
        if self._busy or not self._node.active:
            self._node.health.warn("Enroll takes one goal at a time, and only while active.")
            return GoalResponse.REJECT
        self._busy = True
        return GoalResponse.ACCEPT

    async def _execute(self, goal: Any) -> Enroll.Result:
        """The work is done in a thread, so that names keep coming meanwhile."""
        frames: queue.SimpleQueue[FaceClouds] = queue.SimpleQueue()
        listener = Input(self._node, FaceClouds, "faces/cropped", frames.put)
        result, done = Enroll.Result(), Future()

        def work() -> None:
            try:
                self._enroll(goal, frames, result)
                goal.succeed()
            except Exception as error:
                result.message = str(error)
                (goal.canceled if goal.is_cancel_requested else goal.abort)()
            done.set_result(None)
            self._node.executor.wake()

        threading.Thread(target=work, daemon=True).start()
        await done
        listener.close()
        self._busy = False
        return result

    def _enroll(self, goal: Any, frames: queue.SimpleQueue[Any], result: Enroll.Result) -> None:
        name, enrolment = limits.checked_name(goal.request.name), Enrolment(self._watch.settings)
        deadline = time.monotonic() + (
            goal.request.timeout if goal.request.timeout > 0 else _TIMEOUT
        )
        while True:
            if goal.is_cancel_requested or not self._node.active:
                raise InputError("Cancelled, so nothing was stored.")
            if enrolment.done:
                break
            if time.monotonic() > deadline:
                raise InputError(f"Time ran out, so nothing was stored. Next was: {enrolment.hint}")
            try:
                enrolment.offer([messages.face_of(each) for each in frames.get(timeout=0.1).faces])
            except queue.Empty:
                continue
            feedback = Enroll.Feedback(progress=enrolment.progress, instruction=enrolment.hint)
            goal.publish_feedback(feedback)
        if recognizer := self._watch.recognizer:
            result.warning = duplicate_warning(recognizer, name, enrolment.faces)
        result.captures = self._watch.gallery().add(name, enrolment.faces)
