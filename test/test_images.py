import dataclasses
import struct

import cv2
import numpy as np
import pytest
from recordings import (
    CompressedImage,
    assert_same_face,
    assert_same_frame,
    compressed,
    compressed_depth,
    header,
    image,
    info_of,
    portrait,
    small_frame,
)

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Camera
from rgbd_face_ros.sources.calibration import Calibration, camera_matrix
from rgbd_face_ros.sources.folder import millimetres
from rgbd_face_ros.sources.image_messages import frame_from_images, pixels_of
from rgbd_face_ros.sources.images import make_frame

CLEAN = small_frame()
MILLIMETRES, RGB = millimetres(CLEAN.depth), CLEAN.color
ALPHA = np.full((48, 64, 1), 255, np.uint8)


def received(depth=None, color=None, **info):
    depth = depth or image(MILLIMETRES, "16UC1")
    return frame_from_images(depth, info_of(CLEAN, **info), color or image(RGB, "rgb8"))


@pytest.mark.parametrize("layout", [{}, {"padding": 7}, {"big_endian": True, "padding": 4}])
@pytest.mark.parametrize(
    ("pixels", "encoding"),
    [(MILLIMETRES, "16UC1"), (MILLIMETRES, "mono16"), (CLEAN.depth, "32FC1")],
)
def test_depth_encodings(pixels, encoding, layout):
    assert_same_frame(received(depth=image(pixels, encoding, **layout)), CLEAN)


@pytest.mark.parametrize("layout", [{}, {"padding": 5, "big_endian": True}])
@pytest.mark.parametrize(
    ("pixels", "encoding"),
    [
        (RGB, "rgb8"),
        (RGB[..., ::-1], "bgr8"),
        (np.dstack([RGB, ALPHA]), "rgba8"),
        (np.dstack([RGB[..., ::-1], ALPHA]), "bgra8"),
        (RGB.astype(np.uint16) * 257, "rgb16"),
    ],
)
def test_colour_encodings(pixels, encoding, layout):
    assert_same_frame(received(color=image(pixels, encoding, **layout)), CLEAN)


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_patterns(pattern):
    cell = np.array([{"r": 200, "g": 100, "b": 30}[letter] for letter in pattern], np.uint8)
    mosaic = image(np.tile(cell.reshape(2, 2), (24, 32)), f"bayer_{pattern}8")
    assert received(color=mosaic).color[20, 20].tolist() == [200, 100, 30]


def test_holes():
    depth = CLEAN.depth.copy()
    holes = np.flatnonzero(depth == 0)
    signalling_nan = np.array([0x7F800001], np.uint32).view(np.float32)
    odd = np.concatenate([np.float32([np.nan, np.inf, -np.inf, -1, 1e30]), signalling_nan])
    depth.flat[holes] = np.resize(odd, len(holes))
    assert_same_frame(received(depth=image(depth, "32FC1")), CLEAN)


def test_the_callers_arrays_are_left_alone():
    depth = np.full((8, 8), np.nan, np.float32)
    assert not make_frame(depth, CLEAN.camera).depth.any()
    assert np.isnan(depth).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"depth": image(CLEAN.depth * 1000, "32FC1")}, "metres.*millimetres"),
        ({"depth": image(RGB[..., 0], "mono8")}, "16-bit millimetres"),
        ({"depth": image(MILLIMETRES, "16UC1", frame_id="depth")}, "aligned_depth_to_color"),
        ({"depth": image(MILLIMETRES, "jpeg")}, "'jpeg' is not supported"),
        ({"depth": dataclasses.replace(image(MILLIMETRES, "16UC1"), height=50)}, "6,144 bytes"),
        ({"color": image(RGB[:36], "rgb8")}, "different views"),
        ({"k": np.zeros(9)}, "Calibrate"),
        ({"height": 36}, "calibration is for 64 x 36"),
        ({"d": np.ones(5), "distortion_model": "omni"}, "'omni'"),
    ],
)
def test_refusals_name_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        received(**changes)


def test_a_stamp_of_zero_makes_a_still():
    assert received(depth=image(MILLIMETRES, "16UC1", stamp=0)).stamp is None
    assert received(depth=image(MILLIMETRES, "16UC1", stamp=2_500_000_000)).stamp == 2.5


def test_lossless_compression():
    color = compressed(RGB[..., ::-1], "rgb8; png compressed bgr8")
    assert_same_frame(received(compressed_depth(CLEAN), color), CLEAN)


def test_compressed_float_depth():
    scale, offset = 100 * 101, 1 - 100 * 101 / 10  # image_transport's default quantisation
    inverse = np.where(CLEAN.depth > 0, scale / CLEAN.depth.clip(0.1) + offset, 0).astype(np.uint16)
    depth = compressed(inverse, "32FC1; compressedDepth", struct.pack("<iff", 0, scale, offset))
    np.testing.assert_allclose(received(depth).depth, CLEAN.depth, atol=0.001)


def test_rvl_depth():
    # One hole, three readings (+1000, -1, +2), two holes, no readings.
    words = struct.pack("<iff4I", 0, 0, 0, 3, 2, 0x138AF314, 0x20000000)
    message = CompressedImage(header(), "16UC1; compressedDepth rvl", np.frombuffer(words, "u1"))
    assert pixels_of(message).tolist() == [[0, 1000, 999], [1001, 0, 0]]
    with pytest.raises(InputError, match="damaged"):
        pixels_of(dataclasses.replace(message, data=message.data[:-4]))


def test_jpeg_colour():
    clean = portrait()
    color = compressed(clean.color[..., ::-1], "rgb8; jpeg compressed bgr8")
    assert_same_face(frame_from_images(compressed_depth(clean), info_of(clean), color))


@pytest.mark.parametrize("light", ["mono8", "mono16", "ten bits", "none", "dark"])
def test_recognised_from_what_there_is(light):
    clean = portrait()
    grey = cv2.cvtColor(clean.color, cv2.COLOR_RGB2GRAY)
    color = {
        "mono8": image(grey, "mono8"),
        "mono16": image(grey.astype(np.uint16) * 257, "mono16"),
        "ten bits": image(grey.astype(np.uint16) * 4, "mono16"),
        "none": None,
        "dark": image(clean.color // 50, "rgb8"),
    }[light]
    frame = frame_from_images(image(clean.depth, "32FC1"), info_of(clean), color)
    assert_same_face(frame, "best_match")


def test_colour_and_its_calibration_at_a_higher_resolution():
    fx, fy, cx, cy = dataclasses.astuple(CLEAN.camera)
    matrix = camera_matrix(Camera(2 * fx, 2 * fy, 2 * cx + 0.5, 2 * cy + 0.5))
    color = image(RGB.repeat(2, axis=0).repeat(2, axis=1), "rgb8")
    assert_same_frame(received(color=color, k=matrix.ravel(), height=96, width=128), CLEAN)


def test_a_large_frame_is_thinned_to_the_same_face():
    clean = portrait()
    depth, color = (each.repeat(3, axis=0).repeat(3, axis=1) for each in (clean.depth, clean.color))
    frame = make_frame(depth[180:-180], Camera(1575, 1575, 959.5, 539.5), color[180:-180])
    assert frame.depth.shape == (540, 960)
    assert_same_face(frame)


@pytest.mark.parametrize(
    ("model", "lens"),
    [
        ("plumb_bob", [0.2, -0.1, 0.004, -0.003, 0]),
        ("rational_polynomial", [0.5, -2.6, 0.001, 0, 1.5, 0.38, -2.4, 1.4]),
        ("equidistant", [0.1, 0.01, 0, 0]),
    ],
)
def test_lens_distortion_is_corrected(model, lens):
    camera, point = Camera(525, 525, 319.5, 239.5), np.array([[[0.5, -0.35, 1.0]]])
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    seen = project(point, np.zeros(3), np.zeros(3), camera_matrix(camera), np.array(lens, float))
    column, row = np.rint(seen[0].ravel()).astype(int)
    depth = np.zeros((480, 640), np.uint16)
    depth[row - 2 : row + 3, column - 2 : column + 3] = 1000
    frame = make_frame(depth, Calibration(camera, distortion=tuple(lens), model=model))
    assert np.hypot(column - 582, row - 55.75) > 5
    np.testing.assert_allclose(np.argwhere(frame.depth).mean(axis=0), (55.75, 582), atol=1)


def test_rectified_images_are_not_corrected_twice():
    info = info_of(CLEAN, d=np.array([0.3, 0, 0, 0, 0]), k=info_of(CLEAN).k * 1.1)
    frame = frame_from_images(image(MILLIMETRES, "16UC1"), info, image(RGB, "rgb8"), rectified=True)
    assert_same_frame(frame, CLEAN)
