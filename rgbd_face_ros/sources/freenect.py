"""One session with a Kinect v1, through libfreenect's C interface.

Debian does not package upstream's Python binding, and the binding's synchronous calls wait
for ever once the camera is unplugged.
"""

import ctypes
import ctypes.util
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_int, c_void_p
from functools import cache
from typing import Any

import numpy as np

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array

# From libfreenect.h.
_LOG_FATAL = 0
_DEVICE_CAMERA = 2  # without the motor, which newer models reach only through audio firmware
_RESOLUTION_MEDIUM = 1
_VIDEO_RGB, _DEPTH_REGISTERED = 0, 4
_STREAMS = {
    "video": (_VIDEO_RGB, np.uint8, (480, 640, 3)),
    "depth": (_DEPTH_REGISTERED, np.uint16, (480, 640)),
}
_Callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, ctypes.c_uint32)


class _Mode(ctypes.Structure):
    _fields_ = (("opaque", ctypes.c_int32 * 6),)


class _Timeval(ctypes.Structure):
    _fields_ = (("seconds", ctypes.c_long), ("microseconds", ctypes.c_long))


@cache
def load_library() -> Any:
    # The process's own symbols come first, so that `fakenect` can put its library in front.
    library = ctypes.CDLL(None)
    if not hasattr(library, "freenect_init"):
        try:
            ctypes.CDLL(
                ctypes.util.find_library("freenect") or "libfreenect.so", ctypes.RTLD_GLOBAL
            )
        except OSError:
            raise InputError(
                "libfreenect is not installed. For a Kinect v1, run `sudo apt install freenect`. "
                "For another camera, give camera:=PRESET; with none, source:=simulated."
            ) from None
    library.freenect_find_depth_mode.restype = library.freenect_find_video_mode.restype = _Mode
    return library


@contextmanager
def session(library: Any, deliver: Callable[[str, Array], None]) -> Iterator[Callable[[], bool]]:
    """Yields a function that passes new "depth" and "video" to `deliver`. False: it failed."""
    context, device = c_void_p(), c_void_p()
    with ExitStack() as cleanup:
        if library.freenect_init(byref(context), None) < 0:
            raise InputError("libfreenect cannot reach USB. In a container, pass /dev/bus/usb in.")
        cleanup.callback(library.freenect_shutdown, context)
        library.freenect_set_log_level(context, _LOG_FATAL)
        library.freenect_select_subdevices(context, _DEVICE_CAMERA)
        if library.freenect_num_devices(context) < 1:
            raise InputError(
                "No Kinect v1 is connected. Plug in its USB and its power supply. "
                "For another camera, give camera:=PRESET; with none, source:=simulated."
            )
        if library.freenect_open_device(context, byref(device), 0) < 0:
            raise InputError(
                "The Kinect cannot be opened. Close other programs that use it. For permission, "
                "install libfreenect's udev rules (apt's package has them) and plug it in again."
            )
        cleanup.callback(library.freenect_close_device, device)
        callbacks = [_callback(stream, deliver) for stream in _STREAMS]  # C keeps no reference
        for (stream, (layout, _, _)), callback in zip(_STREAMS.items(), callbacks, strict=True):
            mode = getattr(library, f"freenect_find_{stream}_mode")(
                _RESOLUTION_MEDIUM, c_int(layout)
            )
            getattr(library, f"freenect_set_{stream}_callback")(device, callback)
            if (
                getattr(library, f"freenect_set_{stream}_mode")(device, mode) < 0
                or getattr(library, f"freenect_start_{stream}")(device) < 0
            ):
                raise InputError(f"The Kinect's {stream} does not start. Try another USB port.")
            cleanup.callback(getattr(library, f"freenect_stop_{stream}"), device)
        patience = _Timeval(0, 100_000)
        yield lambda: library.freenect_process_events_timeout(context, byref(patience)) >= 0


def _callback(stream: str, deliver: Callable[[str, Array], None]) -> Any:
    _, dtype, shape = _STREAMS[stream]

    def copy_out(device: int, buffer: int, ticks: int) -> None:
        image = np.empty(shape, dtype)
        ctypes.memmove(image.ctypes.data, buffer, image.nbytes)  # the buffer is used again
        deliver(stream, image)

    return _Callback(copy_out)
