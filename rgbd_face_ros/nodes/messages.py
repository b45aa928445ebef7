"""The library's values as ROS messages, and back."""

import array
import json
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, CanonicalFace, Face, Identity
from rgbd_face_ros.geometry import rigid
from rgbd_face_ros.msg import FaceCloud, FaceIdentity
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources import cloud_codec

_TEXTURE = ("red", "green", "blue")


def pose_message(pose: Array) -> Pose:
    position = dict(zip("xyz", pose[:3, 3].tolist(), strict=True))
    orientation = dict(zip("xyzw", rigid.quaternion(pose).tolist(), strict=True))
    return Pose(position=Point(**position), orientation=Quaternion(**orientation))


def pose_of(message: Pose) -> Array:
    at, turn = message.position, message.orientation
    position, xyzw = np.array([at.x, at.y, at.z]), np.array([turn.x, turn.y, turn.z, turn.w])
    if not (_within(position, limits.MAX_DEPTH) and _within(xyzw, 1.01) and xyzw @ xyzw > 0.9):
        raise InputError("A face's pose is not a position and a rotation. Check its publisher.")
    return rigid.pose_from(position, xyzw)


def cloud_message(
    header: Header, points: Array, colors: Array | None = None, **extra: Array
) -> PointCloud2:
    records = cloud_codec.to_records(points, colors, **extra)
    return PointCloud2(header=header, **cloud_codec.encode(records, PointField))


def image_message(header: Header, rgb: Array) -> Image:
    rows, columns, _ = rgb.shape
    data = array.array("B", rgb.tobytes())
    return Image(
        header=header, height=rows, width=columns, encoding="rgb8", step=3 * columns, data=data
    )


def face_message(header: Header, face: Face) -> FaceCloud:
    return FaceCloud(
        track_id=face.track_id,
        quality=float(face.quality),
        pose=pose_message(face.pose),
        cloud=cloud_message(header, face.points, face.colors),
    )


def face_of(message: FaceCloud) -> Face:
    records = _records(message).reshape(-1)
    points, colors = cloud_codec.points_of(records), cloud_codec.colors_of(records)
    if not (_within(points, limits.MAX_DEPTH) and 0 <= message.quality <= 1):
        raise InputError("A face has points or a quality that cannot be. Check its publisher.")
    return Face(points, colors, pose_of(message.pose), message.quality, message.track_id)


def canonical_message(face: CanonicalFace) -> FaceCloud:
    """Colour travels as floats, so that the graph compares just what the library would."""
    texture = dict(zip(_TEXTURE, np.moveaxis(face.texture, -1, 0), strict=True))
    cloud = cloud_message(Header(), face.points, None, **texture, weight=face.weight)
    witness = array.array("f", b"" if face.witness is None else face.witness.astype("f4").tobytes())
    pose = pose_message(face.pose)
    return FaceCloud(track_id=face.track_id, pose=pose, cloud=cloud, witness=witness)


def canonical_of(message: FaceCloud) -> CanonicalFace:
    records = _records(message)
    if records.dtype != np.dtype([(name, "<f4") for name in (*"xyz", *_TEXTURE, "weight")]):
        raise InputError("A canonical face lacks its fields. Feed the recognizer by canonicalizer.")
    values = np.ascontiguousarray(records).view("<f4").reshape(*records.shape, -1)
    sent = np.frombuffer(message.witness, np.float32)
    if not (_within(values, 1e6) and _within(sent, float(np.finfo(np.float16).max))):
        raise InputError("A canonical face holds values that cannot be. Check its publisher.")
    points, texture, weight = values[..., :3].copy(), values[..., 3:6].copy(), values[..., 6].copy()
    witness = sent.astype(np.float16) if sent.size else None
    return CanonicalFace(points, texture, weight, pose_of(message.pose), message.track_id, witness)


def identity_message(header: Header, identity: Identity) -> FaceIdentity:
    return FaceIdentity(
        header=header,
        track_id=identity.track_id,
        known=identity.name is not None,
        name=identity.name or "",
        confidence=float(identity.confidence),
        pose=pose_message(identity.pose),
    )


def settings_text(settings: Settings) -> str:
    return json.dumps(settings.canonical())


def with_settings_text(settings: Settings, text: str) -> Settings:
    """`settings`, with the canonicalizer's taken from a message."""
    try:
        sent: dict[str, Any] = json.loads(text)
        return settings.updated({key: sent[key] for key in settings.canonical()})
    except (ValueError, KeyError, TypeError):
        raise InputError(
            "The faces do not say which settings made them. Run one version on every host."
        ) from None


def _records(message: FaceCloud) -> Array:
    records = cloud_codec.decode(message.cloud)
    if not 0 < records.size <= limits.MAX_FACE_POINTS:
        raise InputError(
            f"A face has {records.size:,} points, not 1 to {limits.MAX_FACE_POINTS:,}. "
            "Check its publisher."
        )
    return records


def _within(values: Array, limit: float) -> bool:
    """False for NaN too."""
    return bool(np.abs(values).max(initial=0) <= limit)
