"""A person in a scene."""

from dataclasses import dataclass

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.rigid import head_pose
from rgbd_face_ros.simulate.accessories import accessory
from rgbd_face_ros.simulate.body import body
from rgbd_face_ros.simulate.head import head_of
from rgbd_face_ros.simulate.mesh import Placed
from rgbd_face_ros.simulate.person import Person

Position = tuple[float, float, float]  # metres, in the camera frame


@dataclass(frozen=True)
class Subject:
    """The angles are those of `geometry.rigid.head_pose`."""

    person: Person
    nose: Position = (0.0, 0.0, 0.9)
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    expression: str = "neutral"  # one of `expression.EXPRESSIONS`
    strength: float = 1.0  # of the expression
    glasses: str = ""  # or one of `accessories.GLASSES`
    cover: str = ""  # or one of `accessories.COVERS`

    @property
    def pose(self) -> Array:
        """The true pose of the face."""
        return head_pose(self.nose, self.yaw, self.pitch, self.roll)

    def meshes(self) -> list[Placed]:
        pose = self.pose
        on_head = head_of(self.person).meshes(self.expression, self.strength)
        for kind in filter(None, (self.glasses, self.cover)):
            on_head += accessory(self.person, kind)
        below = body(self.person, pose, self.yaw, self.pitch, self.roll)
        return [(mesh, pose) for mesh in on_head] + below
