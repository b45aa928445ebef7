"""`PointCloud2` to and from NumPy records, for rclpy's messages and rosbags' alike.

`sensor_msgs_py` ignores `row_step`, swaps rows with columns, and needs ROS.
"""

import array
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array
from rgbd_face_ros.sources.image_messages import row_step

# By the constants of `PointField`.
_KINDS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}
_DATATYPES = {kind: datatype for datatype, kind in _KINDS.items()}
_MAX_POINT_STEP = 4096


def decode(message: Any) -> Array:
    """A (rows, columns) view of the message's data, with one named member for each field."""
    rows, columns, step = message.height, message.width, message.point_step
    limits.check_point_count(rows * columns)
    dtype = _record_type(message)
    if rows * columns == 0 and len(message.data) == 0:
        return np.zeros((1, 0), dtype)
    stride = row_step(len(message.data), max(rows, 1), columns * step, message.row_step)
    if rows * columns == 0:
        raise InputError("The cloud has data but a size of 0. Set its width and height.")
    return np.ndarray((rows, columns), dtype, message.data, strides=(stride, step))


def encode(records: Array, point_field: Callable[..., Any]) -> dict[str, Any]:
    """The arguments of `PointCloud2`, all but `header`. `point_field` is the class `PointField`."""
    records = np.atleast_2d(records)
    arguments, view = allocate(records.shape, records.dtype.newbyteorder("<"), point_field)
    view[...] = records
    return arguments


def allocate(
    shape: tuple[int, ...], dtype: np.dtype[Any], point_field: Callable[..., Any]
) -> tuple[dict[str, Any], Array]:
    """The arguments of a `PointCloud2` of zeros, and a view through which to fill it in place."""
    rows, columns = shape
    data = array.array("B", [0]) * (rows * columns * dtype.itemsize)  # rclpy takes this uncopied
    fields = [
        point_field(
            name=name,
            offset=offset,
            datatype=_DATATYPES[kind.base.str[1:]],
            count=kind.itemsize // kind.base.itemsize,
        )
        for name, (kind, offset, *_) in (dtype.fields or {}).items()
    ]
    arguments = {
        "height": rows,
        "width": columns,
        "fields": fields,
        "is_bigendian": False,
        "point_step": dtype.itemsize,
        "row_step": columns * dtype.itemsize,
        "data": data,
        "is_dense": False,
    }
    return arguments, np.ndarray(shape, dtype, data)


def to_records(points: Array, colors: Array | None = None, **extra: Array) -> Array:
    """Records of x, y, z, packed `rgb` if there are 8-bit colours, and a float for each extra."""
    columns = dict(zip("xyz", np.moveaxis(points, -1, 0), strict=True))
    if colors is not None:
        columns["rgb"] = pack_colors(colors)
    columns |= extra
    records = np.empty(points.shape[:-1], [(name, "<f4") for name in columns])
    for name, values in columns.items():
        records[name] = values
    return records


def points_of(records: Array) -> Array:
    """(..., 3) float32."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.stack([records[axis] for axis in "xyz"], axis=-1, dtype=np.float32)


def colors_of(records: Array) -> Array | None:
    """(..., 3) uint8 RGB, or None for a cloud without colour."""
    packed = packed_colors_of(records)
    return None if packed is None else unpack_colors(packed)


def packed_colors_of(records: Array) -> Array | None:
    """A view of the colours as 0x..RRGGBB, whichever type their field declares."""
    for name in ("rgb", "rgba"):
        if name in (records.dtype.names or ()) and records.dtype[name].str[1:] in (
            "f4",
            "u4",
            "i4",
        ):
            return records[name].view(records.dtype[name].str[0] + "u4")
    return None


def pack_colors(colors: Array) -> Array:
    """As the bits of a float, which is how PCL and RViz expect `rgb`."""
    if not colors.size:
        return np.zeros(colors.shape[:-1], "<f4")
    packed = cv2.cvtColor(colors.reshape(1, -1, 3), cv2.COLOR_RGB2BGRA).view("<u4")
    packed &= 0xFFFFFF  # with an alpha of 255, half of all colours would be NaN
    return packed.view("<f4").reshape(colors.shape[:-1])


def unpack_colors(packed: Array) -> Array:
    if not packed.size:
        return np.zeros((*packed.shape, 3), np.uint8)
    bgra = np.ascontiguousarray(packed, "<u4").view(np.uint8).reshape(1, -1, 4)
    return cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGB).reshape(*packed.shape, 3)


def _record_type(message: Any) -> np.dtype[Any]:
    order = ">" if message.is_bigendian else "<"
    step = message.point_step
    # PCL names its padding "_", and types that came after Jazzy cannot be x, y, z or colour.
    fields = {each.name: each for each in message.fields if each.datatype in _KINDS}
    fields = {name: each for name, each in fields.items() if name not in ("", "_")}
    if not all(
        axis in fields and _KINDS[fields[axis].datatype][0] == "f" and fields[axis].count <= 1
        for axis in "xyz"
    ):
        raise InputError(
            f"The cloud has the fields {list(fields)!r:.100}, but needs x, y and z as floats in "
            "metres. Check its publisher."
        )
    formats = []
    for name, each in fields.items():
        kind = np.dtype(order + _KINDS[each.datatype])
        if not each.offset + max(each.count, 1) * kind.itemsize <= step <= _MAX_POINT_STEP:
            raise InputError(
                f"The cloud's field {name[:40]!r} at offset {each.offset} does not go with a "
                f"point_step of {step}. Check its publisher."
            )
        formats.append((kind, (each.count,)) if each.count > 1 else kind)
    offsets = [each.offset for each in fields.values()]
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": step}
    )
