import dataclasses
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import (
    PointCloud2,
    PointField,
    assert_same_face,
    assert_same_frame,
    header,
    portrait,
    small_frame,
)

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources import cloud_codec
from rgbd_face_ros.sources.clouds import cloud_from_frame, frame_from_cloud, frame_from_points

CLEAN = small_frame()
LETTERS = dict(enumerate("bBhHiIfd", 1))  # struct's, by PointField's datatype


def cloud_of(frame):
    return PointCloud2(header(), **cloud_from_frame(frame, PointField))


def points_of(frame):
    return cloud_codec.points_of(cloud_codec.decode(cloud_of(frame)))


def laid_out(offsets, step, color_type=7, order="<", padding=0):
    """CLEAN, packed by `struct` as a driver would, with NaN in its holes."""
    points = np.where(CLEAN.depth[..., None] > 0, points_of(CLEAN), np.nan)
    row_step = 64 * step + padding
    data = bytearray(48 * row_step)
    for row, column in np.ndindex(48, 64):
        red, green, blue = map(int, CLEAN.color[row, column])
        values = [*points[row, column], 0xFF << 24 | red << 16 | green << 8 | blue]
        for value, letter, offset in zip(values, "fffI", offsets.values(), strict=True):
            struct.pack_into(order + letter, data, row * row_step + column * step + offset, value)
    fields = [
        PointField(name, at, 7 if name in "xyz" else color_type, 1) for name, at in offsets.items()
    ]
    fields.sort(key=lambda field: field.offset)
    return PointCloud2(header(), 48, 64, fields, order == ">", step, row_step, bytes(data), False)


@pytest.mark.parametrize(
    "layout",
    [
        ({"x": 0, "y": 4, "z": 8, "rgb": 12}, 16),
        ({"x": 0, "y": 4, "z": 8, "rgb": 16}, 20, 6),
        ({"x": 20, "y": 8, "z": 12, "rgba": 0}, 24, 6, ">"),
        ({"x": 0, "y": 4, "z": 8, "rgba": 16}, 32, 7, "<", 24),
        ({"x": 1, "y": 5, "z": 9, "rgb": 13}, 17),
    ],
)
def test_every_layout_gives_the_same_frame(layout):
    assert_same_frame(frame_from_cloud(laid_out(*layout)), CLEAN)


@given(
    kinds=st.lists(st.tuples(st.sampled_from(list(LETTERS)), st.integers(1, 3)), max_size=4),
    axis_type=st.sampled_from([7, 8]),
    shape=st.tuples(st.integers(1, 4), st.integers(1, 5)),
    order=st.sampled_from("<>"),
    padding=st.integers(0, 9),
    chance=st.randoms(use_true_random=True),
)
def test_the_codec_round_trips_any_valid_layout(kinds, axis_type, shape, order, padding, chance):
    declared = [(axis, axis_type, 1) for axis in "xyz"]
    declared += [(f"extra{index}", *kind) for index, kind in enumerate(kinds)]
    chance.shuffle(declared)
    fields, step = [], 0
    for name, datatype, count in declared:
        fields.append(PointField(name, step := step + chance.randrange(4), datatype, count))
        step += count * struct.calcsize(LETTERS[datatype])
    row_step = shape[1] * step + padding
    data = chance.randbytes(shape[0] * row_step)
    cloud = PointCloud2(header(), *shape, fields, order == ">", step, row_step, data, False)
    records = cloud_codec.decode(cloud)
    again = cloud_codec.decode(PointCloud2(header(), **cloud_codec.encode(records, PointField)))
    for field in fields:
        for row, column in np.ndindex(shape):
            at = row * row_step + column * step + field.offset
            value = struct.unpack_from(f"{order}{field.count}{LETTERS[field.datatype]}", data, at)
            np.testing.assert_array_equal(np.ravel(records[field.name][row, column]), value)
            np.testing.assert_array_equal(np.ravel(again[field.name][row, column]), value)


@pytest.mark.parametrize("count", [0, 5])
def test_points_colours_and_extras_round_trip(count):
    points, colors = points_of(CLEAN)[0, :count], CLEAN.color[0, :count]
    arguments = cloud_codec.encode(
        cloud_codec.to_records(points, colors, w=points[:, 0]), PointField
    )
    [records] = cloud_codec.decode(PointCloud2(header(), **arguments))
    np.testing.assert_array_equal(cloud_codec.points_of(records), points)
    np.testing.assert_array_equal(cloud_codec.colors_of(records), colors)
    np.testing.assert_array_equal(records["w"], points[:, 0])


@pytest.mark.parametrize("colored", [True, False])
def test_a_frame_survives_its_cloud_exactly_and_no_nan_is_sent(colored):
    frame = portrait() if colored else dataclasses.replace(portrait(), color=None)
    cloud = cloud_of(frame)
    assert np.isfinite(np.frombuffer(cloud.data, np.float32)).all()
    assert_same_frame(frame_from_cloud(cloud), frame)
    assert frame_from_cloud(cloud).stamp == 1.0


@pytest.mark.parametrize("row_step", [0, 64, 64 * 16 * 48])
def test_a_wrong_row_step_is_read_where_the_size_decides(row_step):
    cloud = dataclasses.replace(cloud_of(CLEAN), row_step=row_step)
    assert_same_frame(frame_from_cloud(cloud), CLEAN)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": b""}, "holds 0 bytes"),
        ({"height": 47}, "not 47 rows"),
        ({"width": 65}, "not 48 rows"),
        ({"width": 0, "row_step": 0}, "bytes|size of 0"),
        ({"point_step": 8}, "point_step of 8"),
        ({"fields": []}, "needs x, y and z"),
    ],
)
def test_malformed_clouds_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        frame_from_cloud(dataclasses.replace(cloud_of(CLEAN), **changes))


def test_a_cloud_without_readings_shows_nobody():
    empty = dataclasses.replace(cloud_of(CLEAN), height=1, width=0, row_step=0, data=b"")
    assert not frame_from_cloud(empty).depth.any()
    assert not frame_from_points(np.full((48, 64, 3), np.nan)).depth.any()


def test_other_units_and_axes_are_refused():
    points = points_of(CLEAN)
    with pytest.raises(InputError, match="millimetres"):
        frame_from_points(points * 1000)
    with pytest.raises(InputError, match="optical frame"):
        frame_from_points(points[..., [2, 0, 1]] * (1, -1, -1))


def test_an_unorganised_cloud_finds_its_pixels_again():
    order = np.random.default_rng(0).permutation(np.flatnonzero(CLEAN.depth))
    points, colors = (each.reshape(-1, 3)[order] for each in (points_of(CLEAN), CLEAN.color))
    clean = dataclasses.replace(CLEAN, color=CLEAN.color * (CLEAN.depth > 0)[..., None])
    assert_same_frame(frame_from_points(points, colors), clean)


@pytest.mark.parametrize("form", ["unorganised", "millimetre steps", "transposed"])
def test_a_face_is_recognised_in_any_cloud(form):
    points, colors, seen = points_of(portrait()), portrait().color, portrait().depth > 0
    if form == "transposed":
        points, colors = points.swapaxes(0, 1), colors.swapaxes(0, 1)
    else:
        points, colors = points[seen], colors[seen]
    assert_same_face(frame_from_points(points.round(3) if "steps" in form else points, colors))
