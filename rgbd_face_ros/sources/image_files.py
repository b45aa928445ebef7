"""PNG, JPEG and TIFF, from files and from compressed messages."""

import io

import numpy as np
from PIL import Image

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array


def decode_image(content: bytes) -> Array:
    """Grey, RGB, RGBA or float pixels. Pillow, unlike OpenCV, tells the size before it decodes."""
    try:
        image: Image.Image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "TIFF"))
        limits.check_image_size(image.height, image.width)
        if image.mode not in ("L", "RGB", "RGBA", "F") and not image.mode.startswith("I"):
            image = image.convert("RGBA")
        pixels = np.asarray(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(
            f"The image is past the limit of {limits.MAX_PIXELS:,} pixels. Use a lower resolution."
        ) from None
    except Exception:  # what a damaged file raises depends on the format and the damage
        raise InputError("The image is damaged, or is not PNG, JPEG or TIFF. Replace it.") from None
    # Before version 10.3, Pillow widens 16-bit grey to 32 bits.
    return pixels.astype(np.uint16) if image.mode == "I" else pixels
