"""RVL, the run-length and variable-length code that `compressedDepth` offers beside PNG."""

import numpy as np

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel


def decode_rvl(content: bytes) -> Array:
    words = np.frombuffer(content, "<u4", len(content) // 4).astype(np.int64)
    if len(words) > 2:
        columns, rows = int(words[0]), int(words[1])
        limits.check_image_size(rows, columns)
        depth = np.zeros(rows * columns, np.uint16)
        if _expand(words[2:], depth):
            return depth.reshape(rows, columns)
    raise InputError("The RVL depth image is damaged. Record it again, raw or as PNG.")


@kernel
def _expand(words: Array, depth: Array) -> bool:
    """Numbers come three bits a nibble: a count of holes, a count of readings, their steps."""
    pixel = number = shift = level = 0
    readings = -2  # -2 while the count of holes is due, and -1 for that of readings
    for index in range(8 * len(words)):
        nibble = words[index // 8] >> (28 - 4 * (index % 8))
        number |= (nibble & 7) << shift
        shift += 3
        if nibble & 8:
            if shift > 30:
                return False
            continue
        if readings == -2:
            pixel += number
            readings = -1
        elif readings == -1:
            readings = number
        else:
            level += -(number + 1) // 2 if number % 2 else number // 2
            depth[pixel] = level
            pixel += 1
            readings -= 1
        if pixel + max(readings, 0) > len(depth):
            return False
        if readings == 0:
            if pixel == len(depth):
                return True
            readings = -2
        number = shift = 0
    return False
