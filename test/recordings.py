"""Messages and bags as drivers make them, built from rosbags' own message classes."""

import dataclasses
import struct
from functools import cache

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores

from rgbd_face_ros.frame import Camera
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import enrolment_views, still
from rgbd_face_ros.sources.bag_records import typestore
from rgbd_face_ros.sources.bag_writer import camera_messages
from rgbd_face_ros.sources.folder import millimetres
from rgbd_face_ros.sources.images import make_frame

ROS2, ROS1 = typestore(Stores.ROS2_JAZZY), typestore(Stores.ROS1_NOETIC)
Image, CompressedImage, PointCloud2, PointField = (
    ROS2.types[f"sensor_msgs/msg/{name}"]
    for name in ("Image", "CompressedImage", "PointCloud2", "PointField")
)
INFO, COLOR, DEPTH = (
    f"/camera/{name}" for name in ("color/camera_info", "color/image_raw", "depth/image_raw")
)


def small_frame(seed=0):
    """Noise with holes, in whole millimetres, on an uneven pinhole."""
    chance = np.random.default_rng(seed)
    depth = chance.integers(500, 3000, (48, 64)).astype(np.uint16)
    depth[chance.random(depth.shape) < 0.1] = 0
    color = chance.integers(0, 256, (48, 64, 3)).astype(np.uint8)
    return make_frame(depth, Camera(61.5123, 61.4871, 31.2, 24.9), color)


@cache
def portrait():
    """Person 1 in a room, in whole millimetres."""
    frame, _ = still(Person(1), seed=5, yaw=0.2)
    return make_frame(millimetres(frame.depth), frame.camera, frame.color)


@cache
def pipeline():
    enrolled = Pipeline()
    for person in (Person(1), Person(2)):
        enrolled.enroll(person.name, enrolment_views(person, 5))
    return enrolled


def assert_same_frame(frame, clean):
    assert frame.camera == clean.camera
    np.testing.assert_array_equal(frame.depth, clean.depth)
    np.testing.assert_array_equal(frame.color, clean.color)
    assert_sound(frame)


def assert_sound(frame):
    depth, color = frame.depth, frame.color
    assert depth.dtype == np.float32 and depth.ndim == 2 and depth.size
    assert depth.flags.c_contiguous and depth.flags.writeable
    assert np.isfinite(depth).all() and (depth >= 0).all()
    assert np.isfinite(dataclasses.astuple(frame.camera)).all() and frame.camera.fx > 0
    if color is not None:
        assert color.dtype == np.uint8 and color.shape == (*depth.shape, 3)
        assert color.flags.c_contiguous and color.flags.writeable


def assert_same_face(frame, field="name"):
    """The same person as in `portrait`, in the same pose."""
    [clean] = pipeline().identify(portrait())
    [found] = pipeline().identify(dataclasses.replace(frame, stamp=None))
    assert getattr(found, field) == "sim-01"
    np.testing.assert_allclose(found.pose[:3, 3], clean.pose[:3, 3], atol=0.003)
    np.testing.assert_allclose(found.pose[:3, :3], clean.pose[:3, :3], atol=0.06)


def header(stamp=10**9, frame_id="camera_color_optical_frame"):
    time = ROS2.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    return ROS2.types["std_msgs/msg/Header"](time, frame_id)


def info_of(frame, **changes):
    return dataclasses.replace(camera_messages(frame, 10**9)[INFO], **changes)


def image(pixels, encoding, padding=0, big_endian=False, **about):
    ordered = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(ordered.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    size = pixels.shape[:2]
    return Image(header(**about), *size, encoding, int(big_endian), rows.shape[1], rows.ravel())


def compressed(pixels, description, prefix=b"", **about):
    suffix = ".jpg" if "jpeg" in description else ".png"
    data = np.frombuffer(prefix + cv2.imencode(suffix, pixels)[1].tobytes(), np.uint8)
    return CompressedImage(header(**about), description, data)


def compressed_depth(frame, **about):
    description = "16UC1; compressedDepth png"
    return compressed(millimetres(frame.depth), description, struct.pack("<iff", 0, 0, 0), **about)


def recording(frames, clouds=False):
    """(topic, nanoseconds, message) at 30 Hz."""
    stamps = (10**9 + index * 33_333_333 for index in range(len(frames)))
    return [
        (topic, stamp, message)
        for frame, stamp in zip(frames, stamps, strict=True)
        for topic, message in camera_messages(frame, stamp, clouds).items()
    ]


def write(path, records, storage="mcap", compression=None):
    """`storage` is mcap, sqlite3 or ros1. Returns the bag's path."""
    if storage == "ros1":
        path = path.with_suffix(".bag")
        writer, store = rosbag1.Writer(path), ROS1
        writer.chunk_threshold = 30_000
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer, store = rosbag2.Writer(path, version=8, storage_plugin=plugin), ROS2
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, time, message in records:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if storage == "ros1":
                writer.write(connections[topic], time, ROS1.serialize_ros1(_ros1(message), kind))
            else:
                writer.write(connections[topic], time, ROS2.serialize_cdr(message, kind))
    return path


def _ros1(value):
    if isinstance(value, list):
        return [_ros1(each) for each in value]
    if not dataclasses.is_dataclass(value):
        return value
    kind = value.__msgtype__
    names = [name for name, _ in ROS1.fielddefs[kind][1]]
    return ROS1.types[kind](**{name: _ros1(getattr(value, name.lower(), 0)) for name in names})
