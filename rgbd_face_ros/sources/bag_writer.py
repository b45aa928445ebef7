"""Frames into a rosbag2 folder, as a camera's driver would have published them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.sources.bag_records import typestore
from rgbd_face_ros.sources.calibration import camera_matrix
from rgbd_face_ros.sources.clouds import cloud_from_frame
from rgbd_face_ros.sources.folder import millimetres

FRAME_ID = "camera_color_optical_frame"
_START = 10**9  # nanoseconds added to each stamp, since ROS takes a stamp of 0 for none


def write_bag(
    path: str | Path, frames: Iterable[Frame], storage: str = "mcap", clouds: bool = False
) -> int:
    """Write images, or else `clouds`, to "mcap" or "sqlite3". Returns the number of frames."""
    if Path(path).exists():
        raise InputError(f"{path} exists already. Remove it, or give another path for the bag.")
    store = typestore(Stores.ROS2_JAZZY)
    connections: dict[str, Any] = {}
    count = 0
    with Writer(Path(path), version=8, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        for frame in frames:
            stamp = _START + round(1e9 * (count / 30 if frame.stamp is None else frame.stamp))
            for topic, message in camera_messages(frame, stamp, clouds).items():
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(connections[topic], stamp, store.serialize_cdr(message, kind))
            count += 1
    return count


def camera_messages(frame: Frame, stamp: int, clouds: bool = False) -> dict[str, Any]:
    """One frame's messages by topic, with `stamp` in nanoseconds."""
    types = typestore(Stores.ROS2_JAZZY).types
    time = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    header = types["std_msgs/msg/Header"](time, FRAME_ID)
    if clouds:
        cloud = cloud_from_frame(frame, types["sensor_msgs/msg/PointField"])
        cloud["data"] = np.frombuffer(cloud["data"], np.uint8)
        return {"/points": types["sensor_msgs/msg/PointCloud2"](header, **cloud)}

    rows, columns = frame.depth.shape

    def image(pixels: Array, encoding: str) -> Any:
        data = pixels.view(np.uint8).ravel()
        arguments = header, rows, columns, encoding, 0, len(data) // rows, data
        return types["sensor_msgs/msg/Image"](*arguments)

    matrix = camera_matrix(frame.camera)
    info = types["sensor_msgs/msg/CameraInfo"](
        header=header,
        height=rows,
        width=columns,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(matrix @ np.eye(3, 4)).ravel(),
        binning_x=0,
        binning_y=0,
        roi=types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
    )
    messages = {"/camera/color/camera_info": info}
    if frame.color is not None:
        messages["/camera/color/image_raw"] = image(frame.color, "rgb8")
    return messages | {"/camera/depth/image_raw": image(millimetres(frame.depth), "16UC1")}
