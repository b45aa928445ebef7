"""The camera is scripted here. The C calls themselves were tried against libfreenect's fakenect."""

import ctypes
import time

import numpy as np
import pytest

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources import freenect, kinect


class ScriptedLibrary:
    def __init__(self):
        self.plugged, self.permitted, self.sending = True, True, True
        self.calls, self.callbacks = [], {}
        self.buffers = {
            "video": np.full((480, 640, 3), 9, np.uint8),
            "depth": np.full((480, 640), 1250, np.uint16),
        }

    def __getattr__(self, name):
        def call(*arguments):
            self.calls.append(name.removeprefix("freenect_"))
            if name.endswith("_callback"):
                self.callbacks[name.split("_")[2]] = arguments[1]
            return 0

        return call

    def freenect_num_devices(self, context):
        return int(self.plugged)

    def freenect_open_device(self, *arguments):
        return 0 if self.permitted else -3

    def freenect_process_events_timeout(self, *arguments):
        time.sleep(0.005)
        for stream, buffer in self.buffers.items():
            if self.plugged and self.sending:
                self.callbacks[stream](None, buffer.ctypes.data, 0)
        return 0 if self.plugged else -4


@pytest.fixture
def library(monkeypatch):
    scripted = ScriptedLibrary()
    monkeypatch.setattr(freenect, "load_library", lambda: scripted)
    monkeypatch.setattr(kinect, "_RETRY", 0.01)
    monkeypatch.setattr(kinect, "_SILENCE", 0.2)
    return scripted


def wait_for(camera, words=None):
    """The next frame, or the next refusal that holds `words`."""
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        try:
            if (frame := camera.read()) and words is None:
                return frame
        except InputError as error:
            if words and words in str(error):
                return error
    pytest.fail(f"never got {words or 'a frame'}")


def test_it_says_what_is_wrong_reconnects_and_lets_go(library):
    library.plugged = library.permitted = False
    camera = kinect.Kinect()
    wait_for(camera, "No Kinect v1 is connected")
    library.plugged = True
    wait_for(camera, "udev rules")
    library.permitted = True
    frame = wait_for(camera)
    library.plugged = False
    wait_for(camera, "No Kinect v1 is connected")
    library.buffers["video"][:] = 7
    library.plugged = True
    assert (wait_for(camera).color == 7).all()
    assert (frame.depth == 1.25).all() and (frame.color == 9).all()
    assert abs(frame.stamp - time.time()) < 60
    library.sending = False
    wait_for(camera, "stopped sending")
    camera.close()
    assert library.calls.count("init") == library.calls.count("shutdown")
    assert library.calls.count("start_depth") == library.calls.count("close_device") >= 2


def test_without_the_library(monkeypatch):
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: "libabsent.so")
    with pytest.raises(InputError, match="apt install freenect"):
        freenect.load_library.__wrapped__()
