"""Whatever arrives, the result is a one-line `InputError` or a sound frame."""

import dataclasses
import resource
import struct
import subprocess
import sys
import zlib
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import (
    PointCloud2,
    PointField,
    assert_sound,
    compressed,
    compressed_depth,
    header,
    image,
    info_of,
    recording,
    small_frame,
    write,
)

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.settings import yaml_file
from rgbd_face_ros.sources import folder
from rgbd_face_ros.sources.bag import Bag
from rgbd_face_ros.sources.bag_records import storage_files
from rgbd_face_ros.sources.clouds import cloud_from_frame, frame_from_cloud, frame_from_points
from rgbd_face_ros.sources.image_messages import frame_from_images

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CLEAN = small_frame()
SIZES = st.sampled_from([0, 1, 2, 3, 4, 12, 16, 32, 48, 64, 96, 128, 256, 1024, 3072, 2**32 - 1])
ENCODINGS = "16UC1 32FC1 64FC1 mono8 mono16 rgb8 rgb16 bgra8 yuv422 bayer_rggb8 8UC3 x"
TOKENS = [
    *"[]{}:,-&*!|>'\"#%\t\n ",
    "1e999",
    ".nan",
    "-1",
    "9" * 5000,
    "\0",
    "? ",
    "---",
    "[" * 999,
]


@contextmanager
def refused_or_fine():
    try:
        yield
    except InputError as error:
        assert "\n" not in str(error)


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    chance = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.sampled_from([0, 1, 4, 50, 3000]))):
        content[int(len(content) * chance.random() ** 3)] = chance.randrange(256)
    return bytes(content[: draw(st.none() | st.integers(0, len(content)))])


@st.composite
def altered(draw, message, **choices):
    names = draw(st.lists(st.sampled_from(sorted(choices)), max_size=3))
    return dataclasses.replace(message, **{name: draw(choices[name]) for name in names})


def raw_images(pixels, encoding):
    clean = image(pixels, encoding)
    encodings = st.sampled_from(ENCODINGS.split())
    sizes = dict.fromkeys(("height", "width", "step"), SIZES)
    return altered(
        clean, **sizes, encoding=encodings, is_bigendian=st.just(1), data=damaged(clean.data)
    )


def compressed_images(clean):
    formats = st.sampled_from(["png", "32FC1; compressedDepth png", "16UC1; compressedDepth rvl"])
    return altered(clean, format=formats, data=damaged(clean.data))


def floats(count):
    return st.lists(st.floats() | st.floats(10, 100), min_size=count, max_size=count)


@given(
    raw_images(CLEAN.depth, "32FC1") | compressed_images(compressed_depth(CLEAN)),
    altered(info_of(CLEAN), k=floats(9), d=floats(5) | floats(3), height=SIZES, width=SIZES),
    raw_images(CLEAN.color, "rgb8") | compressed_images(compressed(CLEAN.color, "jpeg")),
)
def test_images(depth, info, color):
    with refused_or_fine():
        assert_sound(frame_from_images(depth, info, color))


CLOUD = PointCloud2(header(), **cloud_from_frame(CLEAN, PointField))
FIELD = st.builds(
    PointField, st.sampled_from(["x", "z", "rgb", ""]), SIZES, st.integers(0, 9), SIZES
)


@given(
    altered(
        CLOUD,
        **dict.fromkeys(("height", "width", "point_step", "row_step"), SIZES),
        fields=st.lists(FIELD, max_size=2).map(lambda extra: CLOUD.fields + extra),
        is_bigendian=st.just(True),
        data=damaged(CLOUD.data),
    )
)
def test_clouds(cloud):
    with refused_or_fine():
        assert_sound(frame_from_cloud(cloud))


@given(st.lists(floats(3), min_size=1, max_size=30), st.integers(1, 40), st.floats(0, 2))
def test_points(points, copies, spread):
    noise = np.random.default_rng(0).normal(0, spread, (len(points) * copies, 3))
    with refused_or_fine():
        assert_sound(frame_from_points(np.tile(points, (copies, 1)) + noise))


@pytest.fixture(scope="module", params=["mcap", "sqlite3", "ros1"])
def bag(request, tmp_path_factory):
    path = write(tmp_path_factory.mktemp("bag") / "b", recording([CLEAN] * 3), request.param)
    [file] = storage_files(path)
    return path, file, file.read_bytes()


@given(st.data())
def test_bags(bag, data):
    path, file, content = bag
    file.write_bytes(data.draw(damaged(content)))
    with refused_or_fine():
        for frame in Bag(path, warn=lambda message: None).frames():
            assert_sound(frame)


@st.composite
def mistyped(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(TOKENS)) + text[at + draw(st.integers(0, 6)) :]
    return text


@given(mistyped("/**:\n  ros__parameters:\n    delta: 0.002\n    max_faces: 3\n    loop: true\n"))
def test_parameter_files(tmp_path, text):
    (tmp_path / "p.yaml").write_text(text)
    with refused_or_fine():
        assert 0 <= yaml_file.load(tmp_path / "p.yaml").delta <= 0.02


@given(st.data())
def test_captures(tmp_path, data):
    folder.write_camera(tmp_path, CLEAN)
    capture, calibration = folder.write_capture(tmp_path / "a", CLEAN), tmp_path / "camera.yaml"
    if data.draw(st.booleans()):
        calibration.write_text(data.draw(mistyped(calibration.read_text())))
    else:
        capture.write_bytes(data.draw(damaged(capture.read_bytes())))
    with refused_or_fine():
        assert_sound(folder.read_capture(capture))


def png_that_claims(side):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    size = b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(size) + chunk(b"IDAT" + zlib.compress(bytes(99)))


def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    folder.write_camera(tmp_path, CLEAN)
    (tmp_path / "a_depth.png").write_bytes(png_that_claims(9000))
    (tmp_path / "b_depth.png").write_bytes(png_that_claims(100_000))
    (tmp_path / "c.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 2000000000\nend_header\n"
    )
    for name in ("d_depth.png", "e.pcd", "f.yaml"):
        with (tmp_path / name).open("wb") as sparse:
            sparse.truncate(8 * 2**30)
    script = """
import sys
import numpy as np
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Camera
from rgbd_face_ros.settings.yaml_file import load
from rgbd_face_ros.sources.clouds import frame_from_points
from rgbd_face_ros.sources.folder import captures, read_capture
from rgbd_face_ros.sources.images import make_frame
for read, *arguments in [
    *((read_capture, path) for path in captures(sys.argv[1])),
    (load, sys.argv[1] + "/f.yaml"),
    (make_frame, np.broadcast_to(1.0, (50_000, 50_000)), Camera(500, 500, 0, 0)),
    (frame_from_points, np.broadcast_to(1.0, (10**9, 3))),
]:
    try:
        read(*arguments)
    except InputError as error:
        print(error)
"""
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29)),
    )
    assert result.stdout.count("past the limit") == 8 and result.stderr == ""
