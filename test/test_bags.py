import dataclasses

import numpy as np
import pytest
from recordings import (
    COLOR,
    DEPTH,
    INFO,
    assert_same_frame,
    compressed,
    compressed_depth,
    header,
    image,
    recording,
    small_frame,
    write,
)

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources.bag import Bag
from rgbd_face_ros.sources.bag_records import storage_files
from rgbd_face_ros.sources.bag_topics import Topics, choose_topics
from rgbd_face_ros.sources.bag_writer import write_bag

FRAMES = [small_frame(seed) for seed in range(14)]
STORAGES = ["mcap", "sqlite3", "ros1"]


def assert_frames(bag, expected=FRAMES):
    for frame, clean in zip(bag.frames(), expected, strict=True):
        assert_same_frame(frame, clean)


def restamped(records, stamp_of):
    return [
        (topic, time, dataclasses.replace(message, header=header(stamp_of(topic, time))))
        for topic, time, message in records
    ]


@pytest.mark.parametrize("clouds", [False, True])
@pytest.mark.parametrize("storage", STORAGES)
def test_every_storage(tmp_path, storage, clouds):
    bag = Bag(write(tmp_path / "my bag", recording(FRAMES, clouds), storage), warn=pytest.fail)
    assert_frames(bag)
    assert bag.count == len(FRAMES)
    assert list(bag)[1][1:] == ("camera_color_optical_frame", 1_033_333_333, 1_033_333_333)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("mcap", "STORAGE"), ("sqlite3", "FILE"), ("sqlite3", "MESSAGE"), ("ros1", "LZ4")],
)
def test_compressed_storage(tmp_path, storage, compression):
    assert_frames(Bag(write(tmp_path / "b", recording(FRAMES), storage, compression)))


def test_the_writer(tmp_path):
    assert write_bag(tmp_path / "b", FRAMES) == len(FRAMES)
    for path in ("b", "b/b.mcap", "b/metadata.yaml"):
        assert_frames(Bag(tmp_path / path, warn=pytest.fail))
    with pytest.raises(InputError, match="exists already"):
        write_bag(tmp_path / "b", FRAMES)


def test_compressed_topics(tmp_path):
    color = compressed(FRAMES[0].color[..., ::-1], "rgb8; png compressed bgr8")
    records = [
        recording(FRAMES)[0],
        (f"{DEPTH}/compressedDepth", 10**9, compressed_depth(FRAMES[0])),
        (f"{COLOR}/compressed", 10**9, color),
    ]
    assert_frames(Bag(write(tmp_path / "b", records)), FRAMES[:1])


@pytest.mark.parametrize(
    "stamp_of",
    [
        lambda topic, time: time + 12_000_000 * (topic == COLOR),
        lambda topic, time: time - 12_000_000 * (topic == COLOR),
        lambda topic, time: 0,
        lambda topic, time: 5,
        lambda topic, time: 10**9 + (time - 10**9) % 233_000_000,
    ],
    ids=["colour later", "colour earlier", "zero", "constant", "jumping back"],
)
def test_depth_gets_its_own_colour_whatever_the_stamps(tmp_path, stamp_of):
    assert_frames(Bag(write(tmp_path / "b", restamped(recording(FRAMES), stamp_of))))


def test_colour_that_is_recorded_late_still_pairs(tmp_path):
    late = [
        (topic, time + 10**8 * (topic == COLOR), each) for topic, time, each in recording(FRAMES)
    ]
    assert_frames(Bag(write(tmp_path / "b", sorted(late, key=lambda record: record[1]))))


def test_colour_that_never_pairs_is_named_once(tmp_path):
    records = restamped(recording(FRAMES), lambda topic, time: time + 10**10 * (topic == COLOR))
    warnings = []
    bag = Bag(write(tmp_path / "b", records), warn=warnings.append)
    assert_frames(bag, [dataclasses.replace(frame, color=None) for frame in FRAMES])
    assert len(warnings) == 1 and COLOR in warnings[0]


@pytest.mark.parametrize("has_metadata", [False, True])
@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_cut_short_gives_what_is_readable(tmp_path, storage, has_metadata):
    frames = FRAMES * 15  # several chunks
    path = write(tmp_path / "b", recording(frames), storage)
    if storage != "ros1" and not has_metadata:
        (path / "metadata.yaml").unlink()
    [file] = storage_files(path)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    warnings = []
    bag = Bag(path, warn=warnings.append)
    assert len(frames) * 0.6 < bag.count < len(frames)
    assert_frames(bag, frames[: bag.count])
    assert len(warnings) == 1 and "cut short" in warnings[0]


def test_the_parts_of_a_split_bag_are_read_in_order(tmp_path):
    for number in (10, 9, 0):
        (tmp_path / f"b_{number}.mcap").touch()
    assert [file.stem for file in storage_files(tmp_path)] == ["b_0", "b_9", "b_10"]


def test_two_cameras(tmp_path):
    both = [
        (f"/{side}{topic}", time, message)
        for side, frames in (("left", FRAMES[:3]), ("right", FRAMES[3:6]))
        for topic, time, message in recording(frames)
    ]
    path = write(tmp_path / "b", sorted(both, key=lambda record: record[1]))
    with pytest.raises(InputError, match=f"several cameras.*/left{DEPTH}, /right{DEPTH}"):
        Bag(path)
    with pytest.raises(InputError, match=f"no topic '/middle'.*/left{COLOR}"):
        Bag(path, ["/middle"])
    assert_frames(Bag(path, ["left"]), FRAMES[:3])
    assert_frames(Bag(path, [f"/right{DEPTH}"]), FRAMES[3:6])


def test_a_bad_frame_is_skipped_and_a_bad_bag_is_refused(tmp_path):
    records = recording(FRAMES)
    records[5] = (DEPTH, records[5][1], image(FRAMES[1].depth * 1000, "32FC1"))
    warnings = []
    bag = Bag(write(tmp_path / "b", records), warn=warnings.append)
    assert_frames(bag, FRAMES[:1] + FRAMES[2:])
    assert any("millimetres" in warning for warning in warnings)
    unregistered = [*records[:2], (DEPTH, 10**9, image(FRAMES[0].depth, "32FC1", frame_id="d"))]
    with pytest.raises(InputError, match="aligned_depth_to_color"):
        list(Bag(write(tmp_path / "c", unregistered)))


@pytest.mark.parametrize(
    ("missing", "message"), [(INFO, "no CameraInfo"), (DEPTH, f"neither depth.*{COLOR}")]
)
def test_a_topic_that_was_not_recorded(tmp_path, missing, message):
    records = [record for record in recording(FRAMES[:1]) if record[0] != missing]
    with pytest.raises(InputError, match=message):
        Bag(write(tmp_path / "b", records))


# The first three topics are the right depth, CameraInfo and colour.
DRIVERS = {
    "realsense": """/c/aligned_depth_to_color/image_raw 16UC1 color;
        /c/color/camera_info info color;
        /c/color/image_raw rgb8 color; /c/aligned_depth_to_color/camera_info info color;
        /c/depth/image_rect_raw 16UC1 depth; /c/depth/camera_info info depth;
        /c/infra1/image_rect_raw mono8 depth; /c/depth/color/points cloud depth;
        /c/color/image_raw/compressed jpeg color;
        /c/aligned_depth_to_color/image_raw/compressedDepth compressedDepth color""",
    "azure": """/depth_to_rgb/image_raw 32FC1 rgb; /rgb/camera_info info rgb;
        /rgb/image_raw bgra8 rgb;
        /depth/image_raw 32FC1 depth; /depth/camera_info info depth; /ir/image_raw mono16 depth;
        /rgb_to_depth/image_raw bgra8 depth; /depth_to_rgb/camera_info info rgb""",
    "kinect2": """/k/qhd/image_depth_rect 16UC1 rgb; /k/qhd/camera_info info rgb;
        /k/qhd/image_color_rect bgr8 rgb; /k/qhd/image_color bgr8 rgb;
        /k/qhd/image_mono_rect mono8 rgb;
        /k/sd/image_depth 16UC1 ir; /k/sd/image_ir 16UC1 ir; /k/sd/camera_info info ir""",
    "infrared": """/c/depth/image 16UC1 ir; /c/ir/camera_info info ir; /c/ir/image 16UC1 ir;
        /lidar/points bare lidar""",
    "gazebo": """/depth_camera/depth_image 32FC1 c; /depth_camera/camera_info info c;
        /depth_camera/image rgb8 c""",
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_topics_are_found_among_all_that_a_driver_records(driver):
    pixel, cloud = np.zeros((4, 4), np.uint8), recording(FRAMES[:1], clouds=True)[0][2]
    special = {
        "info": recording(FRAMES[:1])[0][2],
        "cloud": cloud,
        "bare": dataclasses.replace(cloud, fields=cloud.fields[:3]),
        "jpeg": compressed(pixel, "rgb8; jpeg compressed bgr8"),
        "compressedDepth": compressed_depth(FRAMES[0]),
    }
    first = {
        topic: dataclasses.replace(special.get(kind) or image(pixel, kind), header=header(1, frame))
        for topic, kind, frame in map(str.split, DRIVERS[driver].split(";"))
    }
    assert choose_topics(first) == Topics(*list(first)[:3])
