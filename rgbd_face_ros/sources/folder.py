"""Capture folders: NAME_depth.png, NAME_color.png beside it, and a camera.yaml up the tree."""

import os
import re
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import yaml

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Frame
from rgbd_face_ros.sources.calibration import Calibration, camera_matrix, read_calibration
from rgbd_face_ros.sources.image_files import decode_image
from rgbd_face_ros.sources.images import make_frame

CLOUD_SUFFIXES = (".pcd", ".ply")
_CAMERA_FILE = "camera.yaml"
_DEPTH = re.compile(r"(.*)_depth\.png", re.IGNORECASE | re.DOTALL)
_COLOR = re.compile(r"(.*)_colou?r\.(png|jpe?g)", re.IGNORECASE | re.DOTALL)


def captures(folder: str | Path) -> list[Path]:
    """The depth images and point-cloud files in and below a folder, sorted."""
    if found := _search(Path(folder), set()):
        return found
    raise InputError(f"{folder} holds no captures. They are NAME_depth.png, PCD or PLY files.")


def people(folder: str | Path) -> dict[str, list[Path]]:
    """The captures of each person, from a folder with one subfolder a person."""
    found: dict[str, list[Path]] = {}
    for entry in _entries(Path(folder)):
        if entry.is_dir() and (paths := _search(entry, set())):
            found.setdefault(limits.checked_name(entry.name), []).extend(paths)
    if not found:
        raise InputError(
            f"{folder} has no subfolder with captures. Make one a person, named after them, "
            "with NAME_depth.png files in it."
        )
    return found


def read_capture(path: str | Path) -> Frame:
    """A still, from either image of a capture or from a point-cloud file."""
    path = Path(path)
    if path.suffix.lower() in CLOUD_SUFFIXES:
        from rgbd_face_ros.sources.cloud_files import read_cloud_frame

        return read_cloud_frame(path)
    limits.check_file(path, limits.MAX_IMAGE_BYTES)
    depth_path = _sibling(path, _DEPTH)
    if depth_path is None:
        raise InputError(
            f"{path} is not a capture. Give NAME_depth.png, a PCD or PLY file, a folder or a bag."
        )
    color_path = _sibling(path, _COLOR)
    depth, color = _pixels(depth_path), None if color_path is None else _pixels(color_path)
    calibration = _nearest_calibration(path)
    try:
        return make_frame(depth, calibration, color)
    except InputError as error:
        raise InputError(f"{depth_path}: {error}") from None


def write_capture(stem: Path, frame: Frame) -> Path:
    """Write STEM_depth.png and STEM_color.png, and return the first."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    images = {"depth": millimetres(frame.depth)}
    if frame.color is not None:
        images["color"] = cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR)
    for kind, image in images.items():
        Path(f"{stem}_{kind}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return Path(f"{stem}_depth.png")


def write_camera(folder: Path, frame: Frame) -> None:
    """Write the camera.yaml for captures like `frame`."""
    matrix = camera_matrix(frame.camera).ravel().tolist()
    document = {
        "image_width": frame.depth.shape[1],
        "image_height": frame.depth.shape[0],
        "camera_matrix": {"rows": 3, "cols": 3, "data": matrix},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [0.0] * 5},
    }
    folder.mkdir(parents=True, exist_ok=True)
    text = yaml.safe_dump(document, sort_keys=False, default_flow_style=None)
    (folder / _CAMERA_FILE).write_text(text)


def millimetres(depth: Array) -> Array:
    rounded: Array = np.rint(depth * 1000)
    return np.where(rounded <= 65535, rounded, 0).astype(np.uint16)


def _entries(folder: Path) -> list[Path]:
    return [folder / name for name in _names(folder)]


def _names(folder: Path) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Give a folder of captures.") from None
    return sorted(name for name in names if not name.startswith((".", "__MACOSX")))


def _search(folder: Path, visited: set[Path]) -> list[Path]:
    if folder.resolve() in visited:  # a link back up the tree
        return []
    visited.add(folder.resolve())
    found = []
    for entry in _entries(folder):
        if entry.is_dir():
            found += _search(entry, visited)
        elif _DEPTH.fullmatch(entry.name) or entry.suffix.lower() in CLOUD_SUFFIXES:
            found.append(entry)
    return found


def _sibling(path: Path, pattern: re.Pattern[str]) -> Path | None:
    """The file of the same capture that matches `pattern`."""
    if pattern.fullmatch(path.name):
        return path
    own = _DEPTH.fullmatch(path.name) or _COLOR.fullmatch(path.name)
    if own is None:
        return None
    usual = path.with_name(own[1] + ("_depth.png" if pattern is _DEPTH else "_color.png"))
    if usual.exists():  # spares a large folder from being listed for each capture
        return usual
    matches = (pattern.fullmatch(name) for name in _names(path.parent) if name.startswith(own[1]))
    return next((path.with_name(each[0]) for each in matches if each and each[1] == own[1]), None)


def _pixels(path: Path) -> Array:
    content = limits.read_file(path, limits.MAX_IMAGE_BYTES)
    try:
        return decode_image(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _nearest_calibration(path: Path) -> Calibration:
    # A linked capture may have its calibration above the link, or above the file itself.
    for folder in (*Path(os.path.abspath(path)).parents, *path.resolve().parents):
        if (file := folder / _CAMERA_FILE).exists():
            status = file.stat()
            return _calibration(file, (status.st_mtime_ns, status.st_size))
    raise InputError(
        f"{path} has no {_CAMERA_FILE} in its folder or above. Save the camera's calibration "
        "there, in ROS's format."
    )


@lru_cache(maxsize=16)
def _calibration(file: Path, version: tuple[int, int]) -> Calibration:
    return read_calibration(file)
