"""PCD and PLY files, through Open3D."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.sources.clouds import frame_from_points

_HEADER = re.compile(rb"(.{1,16000}?\n(?:end_header|DATA +\w+)[ \r]*\n)", re.DOTALL)
_PLY_BYTES = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "float": 4}
_PLY_BYTES |= {"double": 8} | {
    f"{kind}{bits}": bits // 8 for kind in ("int", "uint", "float") for bits in (8, 16, 32, 64)
}


def import_open3d() -> Any:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise InputError(
            f"Point-cloud files need Open3D ({error}). Run `pip install open3d-cpu`, or on Arm "
            "`pip install open3d`."
        ) from None
    return open3d


def read_cloud_frame(path: Path) -> Frame:
    """A still, from one view in metres, in the camera's optical frame."""
    points, colors = read_cloud(path)
    depths = points[..., 2]
    if np.count_nonzero(depths < 0) > 10 * np.count_nonzero(depths > 0):
        points = points * (1, -1, -1)  # OpenGL's axes, as the RealSense Viewer exports
    try:
        return frame_from_points(points, colors)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_cloud(path: Path) -> tuple[Array, Array | None]:
    """Points and uint8 colours: (rows, columns, 3) if the file is organised, and else (n, 3)."""
    count, rows = check_cloud_file(path)
    open3d = import_open3d()
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)  # it warns on stdout
    cloud = open3d.io.read_point_cloud(str(path), format=path.suffix.lower()[1:])
    if len(cloud.points) != count:
        raise _damaged(path)
    shape = (rows, -1, 3) if 1 < rows <= count and count % rows == 0 else (-1, 3)
    colors = np.rint(np.nan_to_num(np.asarray(cloud.colors)).clip(0, 1) * 255).astype(np.uint8)
    return np.array(cloud.points).reshape(shape), colors.reshape(shape) if len(colors) else None


def check_cloud_file(path: Path) -> tuple[int, int]:
    """The points and rows of a PCD or PLY file, once it is known to hold them all.

    Open3D makes up what a file lacks from uninitialised memory, such as the last file's face.
    """
    content = limits.read_file(path, limits.MAX_CLOUD_BYTES)
    header = _HEADER.match(content)
    if header is None:
        raise _damaged(path)
    lines = [words for line in header[1].decode("latin-1").split("\n") if (words := line.split())]
    try:
        layout = _ply_layout if path.suffix.lower() == ".ply" else _pcd_layout
        encoding, count, rows, sizes = layout(lines)
        limits.check_point_count(count)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, IndexError, ValueError):
        raise _damaged(path) from None
    body = content[header.end() :]
    if encoding == "ascii":
        whole = count == 0 or _is_table(body, count, sizes)
    else:
        whole = encoding == "binary_compressed" or len(body) >= count * sum(sizes)
    if not whole:
        raise _damaged(path)
    return count, rows


def _is_table(text: bytes, count: int, sizes: list[int]) -> bool:
    try:
        table = np.loadtxt(io.BytesIO(text), max_rows=count, ndmin=2)
    except ValueError:
        return False
    if table.shape != (count, len(sizes)):
        return False
    return bool(np.isin(table[:, np.equal(sizes, 1)], np.arange(-128, 256)).all())


def _ply_layout(lines: list[list[str]]) -> tuple[str, int, int, list[int]]:
    """The encoding, the points, the rows, and the bytes of each number of a point."""
    encoding, count, sizes, element = "", -1, [], ""
    for words in lines:
        if words[0] == "format":
            encoding = words[1]
        elif words[0] == "element" and (element := words[1]) == "vertex":
            count = int(words[2])
        elif words[0] == "property" and element == "vertex":
            sizes.append(_PLY_BYTES[words[1]])
    return encoding, count, 1, sizes


def _pcd_layout(lines: list[list[str]]) -> tuple[str, int, int, list[int]]:
    entries = {words[0]: words[1:] for words in lines}
    rows = int(entries.get("HEIGHT", "1")[0])
    count = int(entries["POINTS"][0]) if "POINTS" in entries else int(entries["WIDTH"][0]) * rows
    counts = entries.get("COUNT", "1" * len(entries["SIZE"]))
    sizes = [
        int(size)
        for size, times in zip(entries["SIZE"], counts, strict=True)
        for _ in range(min(int(times), 4096))
    ]
    return entries["DATA"][0], count, rows, sizes


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, cut short, or not {path.suffix[1:].upper()}. Save it again."
    )
