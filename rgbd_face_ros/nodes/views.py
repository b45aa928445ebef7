"""Messages for RViz: markers and plain clouds."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Vector3
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from rgbd_face_ros.frame import Array, CanonicalFace, Face
from rgbd_face_ros.geometry.rigid import transform
from rgbd_face_ros.msg import FaceIdentities, FaceIdentity
from rgbd_face_ros.nodes import drawing, messages
from rgbd_face_ros.nodes.inputs import Input

_GREY = 180  # for a camera without colour


class Labels:
    """The latest name of each track. It subscribes only while told to follow."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._input: Input | None = None
        self.names: dict[int, str] = {}

    def follow(self, on: bool) -> None:
        if on and not self._input:
            self._input = Input(self._node, FaceIdentities, "face_identities", self._note)
        elif self._input and not on:
            self._input.close()
            self._input = None
        if not self._input or self._input.silence() > 1.0:
            self.names = {}

    def _note(self, message: FaceIdentities) -> None:
        self.names = {each.track_id: each.name for each in message.identities if each.known}


def markers(header: Header, identities: Sequence[FaceIdentity]) -> MarkerArray:
    """An arrow out of each nose, and a name above each head."""
    shown = [Marker(header=header, action=Marker.DELETEALL)]
    for face in identities:
        red, green, blue = (value / 255 for value in drawing.color_for(face.known))
        both = {
            "header": header,
            "id": face.track_id % 2**31,
            "color": ColorRGBA(r=red, g=green, b=blue, a=1.0),
            "lifetime": Duration(sec=1),
        }
        nose = face.pose.position
        above = Pose(position=Point(x=nose.x, y=nose.y - 0.18, z=nose.z))
        arrow, letters = Vector3(x=0.15, y=0.012, z=0.012), Vector3(z=0.06)
        text = face.name or drawing.UNKNOWN
        shown += [
            Marker(ns="pose", type=Marker.ARROW, pose=face.pose, scale=arrow, **both),
            Marker(
                ns="name",
                type=Marker.TEXT_VIEW_FACING,
                pose=above,
                scale=letters,
                text=text,
                **both,
            ),
        ]
    return MarkerArray(markers=shown)


def cropped_cloud(header: Header, faces: Sequence[Face]) -> PointCloud2:
    return _joined(header, [(face.points, face.colors) for face in faces])


def canonical_cloud(header: Header, faces: Sequence[CanonicalFace]) -> PointCloud2:
    """Each canonical face, put back where the person's own is."""
    parts = []
    for face in faces:
        seen = face.weight > 0
        colors = drawing.as_bytes(face.texture[seen]) if face.texture.any() else None
        parts.append((transform(face.pose, face.points[seen]), colors))
    return _joined(header, parts)


def _joined(header: Header, parts: Sequence[tuple[Array, Array | None]]) -> PointCloud2:
    points: list[Array] = [np.zeros((0, 3), np.float32)]
    colors: list[Array] = [np.zeros((0, 3), np.uint8)]
    for where, color in parts:
        points.append(where)
        colors.append(np.full(where.shape, _GREY, np.uint8) if color is None else color)
    return messages.cloud_message(header, np.concatenate(points), np.concatenate(colors))
