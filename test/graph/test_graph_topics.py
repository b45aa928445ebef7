"""The `topics` source, fed as cameras' drivers would, and the codecs against ROS's own."""

import array
import itertools
from dataclasses import replace

import camera as client
import cv2
import numpy as np
import pytest
from camera import ERROR, WARN, assert_same, cloud, header, names, portrait
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointField

from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.graph import PRESETS, GraphSettings
from rgbd_face_ros.sources import cloud_codec
from rgbd_face_ros.sources.calibration import camera_matrix
from rgbd_face_ros.sources.folder import millimetres
from rgbd_face_ros.sources.image_messages import pixels_of

pytestmark = pytest.mark.full_ros
_SECONDS = itertools.count(1000)


def need(package):
    return pytest.importorskip(package, reason=f"{package} comes with a full ROS 2 installation")


def image(pixels, encoding, padding=0):
    rows = np.pad(
        np.ascontiguousarray(pixels).view("u1").reshape(len(pixels), -1), [(0, 0), (0, padding)]
    )
    return Image(
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=array.array("B", rows.tobytes()),
    )


def depth(encoding="16UC1", **options):
    values = millimetres(portrait().depth)
    if encoding == "32FC1":
        values = np.where(values, values / 1000, np.nan).astype("f4")
    return image(values, encoding, **options)


def color(encoding="rgb8", **options):
    pixels = portrait().color[..., :: -1 if encoding.startswith("bgr") else 1]
    if "a" in encoding:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    return image(pixels, encoding, **options)


class Driver(client.Camera):
    """Best-effort depth, reliable colour, and a CameraInfo that was published once."""

    def __init__(self, graph):
        super().__init__(graph)
        create, kept = graph.node.create_publisher, DurabilityPolicy.TRANSIENT_LOCAL
        self.depth = create(Image, "aligned/image_raw", qos_profile_sensor_data)
        self.color = create(Image, "rgb/image_raw", 1)
        self.info = create(CameraInfo, "rgb/camera_info", QoSProfile(depth=1, durability=kept))
        self.calibrate(camera_matrix(portrait().camera))

    def calibrate(self, matrix):
        about = {"height": 240, "width": 320, "k": matrix.ravel()}
        self.info.publish(CameraInfo(header=header(frame_id="rgb"), **about))

    def send(self, depth, color, seconds=None, skew=0.0, depth_frame="rgb"):
        seconds = next(_SECONDS) if seconds is None else seconds
        depth.header, color.header = header(seconds, depth_frame), header(seconds + skew, "rgb")
        self.color.publish(color)
        self.depth.publish(depth)

    def see(self, depth, color, **options):
        """Sent until answered, since best effort may lose it. Each is a new track."""
        self.answers.clear()
        sent = []

        def answered():
            if len(sent) % 20 == 0:
                self.send(depth, color, **options)
            sent.append(depth.header)
            return next((each for each in self.answers if each.header in sent), None)

        return self.graph.wait(answered)

    def refused(self, words, level, depth, color, **options):
        def seen():
            self.send(depth, color, **options)
            latest = client.status(self.graph, "kinect_driver")
            return latest["level"] == level and words in latest["says"]

        self.graph.wait(seen, timeout=30)
        assert self.graph.logs().count(words) == 1


@pytest.fixture(scope="module")
def driver(new_graph, enrolled):
    need("message_filters")
    with new_graph() as graph:
        driver = Driver(graph)
        topics = {"depth_topic": "aligned/image_raw", "color_topic": "rgb/image_raw"}
        nodes = graph.start("pipeline", gallery=enrolled, use_sim_time=True, **topics)
        client.says(graph, "kinect_driver", f"Nothing arrives on {graph.namespace}/", WARN)
        yield driver
        assert nodes.stop() == 0 and "Traceback" not in nodes.log()


@pytest.fixture(scope="module")
def clean(enrolled):
    frame = replace(portrait(), depth=millimetres(portrait().depth) / np.float32(1000), stamp=1.0)
    return Pipeline(gallery=Gallery(enrolled)).identify(frame)


@pytest.mark.parametrize(
    "images",
    [
        lambda: (depth("16UC1"), color("rgb8")),
        lambda: (depth("mono16"), color("bgr8")),
        lambda: (depth("32FC1"), color("rgba8")),
        lambda: (depth(padding=6), color("bgra8", padding=4)),
        lambda: (image(millimetres(portrait().depth).astype(">u2"), "16UC1"), color(padding=4)),
        lambda: (depth(), image(portrait().color.repeat(2, 0).repeat(2, 1), "rgb8")),
    ],
)
def test_every_encoding_gives_the_same(driver, clean, images):
    answer = driver.see(*images())
    assert_same(answer, clean)
    assert answer.identities[0].confidence == pytest.approx(clean[0].confidence, abs=1e-3)


@pytest.mark.parametrize("options", [{"skew": 0.015}, {"seconds": 0}])
def test_odd_stamps_still_pair(driver, options):
    assert len(driver.see(depth(), color(), **options).identities) == 1
    assert "pairs with" not in driver.graph.logs()


def test_stamps_that_jump_back_reset_the_queues(driver):
    for _ in range(12):  # fills the queues with images that have no partner
        driver.send(depth(), color(), skew=0.5)
        driver.see(depth(), color())
    assert len(driver.see(depth(), color(), seconds=5).identities) == 1
    assert "pairs with" not in driver.graph.logs()


def test_what_cannot_be_used_is_refused_once_with_its_cure(driver, clean):
    in_millimetres = image(portrait().depth * 1000, "32FC1")
    driver.refused("not registered", ERROR, depth(), color(), depth_frame="depth")
    driver.refused("like millimetres", ERROR, in_millimetres, color())
    driver.refused("holds no distances", ERROR, image(portrait().color[..., 0], "mono8"), color())
    driver.calibrate(np.zeros(9))
    driver.refused("calibrated camera", ERROR, depth(), color())
    driver.calibrate(camera_matrix(portrait().camera))
    assert_same(driver.see(depth(), color()), clean)


def test_colour_that_never_pairs_is_named_and_depth_goes_on_alone(driver):
    driver.refused("rgb/image_raw pairs with", WARN, depth(), color(), skew=0.3)
    assert len(names(driver.see(depth(), color(), skew=0.3))) == 1


@pytest.mark.parametrize("camera", PRESETS)
def test_a_preset_takes_the_camera_info_beside_colour(camera):
    need("message_filters")
    from rgbd_face_ros.nodes.topics import topic_names

    _, color_topic, info = topic_names(GraphSettings(camera=camera))
    assert info.split("/") == [*color_topic.split("/")[:-1], "camera_info"]


@pytest.mark.parametrize("encoding", ["16UC1", "mono16", "32FC1", "rgb8", "bgr8", "rgba8", "bgra8"])
def test_images_are_decoded_as_cv_bridge_does(encoding):
    message = (color if "b" in encoding else depth)(encoding, padding=12)
    theirs = need("cv_bridge").CvBridge().imgmsg_to_cv2(message)
    assert np.array_equal(pixels_of(message).squeeze(), theirs, equal_nan=True)


def test_clouds_are_coded_as_sensor_msgs_py_does():
    point_cloud2 = need("sensor_msgs_py.point_cloud2")
    ours = cloud(portrait())
    assert np.array_equal(point_cloud2.read_points(ours), cloud_codec.decode(ours).ravel())
    points = np.random.default_rng(0).random((50, 3), "f4")
    fields = [
        PointField(name=axis, offset=4 * at, datatype=7, count=1) for at, axis in enumerate("xyz")
    ]
    theirs = point_cloud2.create_cloud(header(), fields, points)
    assert np.array_equal(cloud_codec.points_of(cloud_codec.decode(theirs))[0], points)
