"""The most that is accepted from outside. Each limit is well above real use."""

import unicodedata
from pathlib import Path

from rgbd_face_ros.errors import InputError

MAX_SIDE = 8192
MAX_PIXELS = 4096 * 3072  # the Azure Kinect's largest mode
MAX_DEPTH = 100.0  # metres; anything farther is a hole
MAX_NAME_LENGTH = 100
MAX_FACE_POINTS = 100_000
MAX_CAPTURES = 1000  # of one person
MAX_YAML_BYTES = 256 * 2**10
MAX_IMAGE_BYTES = 128 * 2**20
MAX_CLOUD_BYTES = 512 * 2**20


def check_image_size(rows: int, columns: int) -> None:
    if rows < 1 or columns < 1:
        raise InputError(f"The image is empty ({columns} x {rows}). Check the camera's driver.")
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_PIXELS:
        raise InputError(
            f"A {columns} x {rows} image is past the limit of {MAX_PIXELS:,} pixels and "
            f"{MAX_SIDE} a side. Use a lower resolution."
        )


def check_point_count(count: int) -> None:
    if count > MAX_PIXELS:
        raise InputError(
            f"A cloud of {count:,} points is past the limit of {MAX_PIXELS:,}. Thin it out."
        )


def read_file(path: Path, limit: int) -> bytes:
    """The bytes of a file of at most `limit` bytes."""
    check_file(path, limit)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check its permissions.") from None


def check_file(path: Path, limit: int) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if size > limit:
        raise InputError(
            f"{path} holds {size:,} bytes, past the limit of {limit:,}. Is it the right file?"
        )


def checked_name(name: str) -> str:
    """A person's name in the one spelling that is stored: macOS splits accents from letters."""
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"The name {name[:20]!r}... is longer than {MAX_NAME_LENGTH} characters. Shorten it."
        )
    name = unicodedata.normalize("NFC", name).strip()
    if not name:
        raise InputError("The name is empty, which is how a stranger is reported. Give a name.")
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise InputError(f"The name {name!r} holds a control character or is not UTF-8. Retype it.")
    return name
