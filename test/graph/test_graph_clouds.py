"""Another driver's clouds through the three stages, each a process."""

import array
import shutil
import time
from dataclasses import replace

import camera as client
import numpy as np
import psutil
import pytest
from camera import ERROR, OK, STAGES, WARN, assert_same, cloud, header, names, portrait, status
from hypothesis import given
from hypothesis import strategies as st
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, PointCloud2, PointField
from visualization_msgs.msg import Marker, MarkerArray

from rgbd_face_ros import methods
from rgbd_face_ros.frame import CanonicalFace, Face
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.rigid import pose_from
from rgbd_face_ros.msg import FaceClouds, FaceIdentity
from rgbd_face_ros.nodes import messages
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.sensor import VGA
from rgbd_face_ros.sources import cloud_codec


@pytest.fixture(scope="module")
def gallery(enrolled, tmp_path_factory):
    return shutil.copy(enrolled, tmp_path_factory.mktemp("running") / "gallery.db")


@pytest.fixture(scope="module")
def graph(new_graph, gallery):
    with new_graph() as graph:
        nodes = [graph.start(name, gallery=gallery) for name in STAGES]
        yield graph
        assert [node.stop() for node in nodes] == [0, 0, 0]
        assert "Traceback" not in graph.logs()


@pytest.fixture(scope="module")
def camera(graph):
    return client.Camera(graph).connect()


@pytest.fixture(scope="module")
def library(enrolled):
    return Pipeline(gallery=Gallery(enrolled))


def laid_out(offsets, step, kind="f4", order="<", rows=240, padding=0, hole=np.nan):
    clean = cloud_codec.decode(cloud(portrait()))
    formats = [order + each for each in ("f4", "f4", "f4", "u4")]
    layout = {"names": list(offsets), "formats": formats, "offsets": list(offsets.values())}
    records = np.zeros(clean.shape, {**layout, "itemsize": step})
    for axis in "xyz":
        records[axis] = np.where(clean["z"] > 0, clean[axis], hole)
    records[list(offsets)[3]] = clean["rgb"].view("<u4") | 0xFF000000
    data = np.pad(records.view("u1").reshape(rows, -1), [(0, 0), (0, padding)])
    datatypes = [PointField.FLOAT32] * 3 + [
        PointField.FLOAT32 if kind == "f4" else PointField.UINT32
    ]
    fields = [
        PointField(name=name, offset=offset, datatype=datatype, count=1)
        for (name, offset), datatype in zip(offsets.items(), datatypes, strict=True)
    ]
    return PointCloud2(
        header=header(),
        height=rows,
        width=records.size // rows,
        fields=fields[::-1],
        is_bigendian=order == ">",
        point_step=step,
        row_step=data.shape[1],
        data=array.array("B", data.tobytes()),
    )


def test_names_and_poses_are_the_librarys(graph, camera, library):
    single = graph.listen(FaceIdentity, "face_identity")
    graph.wait(lambda: camera.ask(cloud(portrait())) and single)
    for seed, name in (1, "sim-01"), (3, "sim-03"), (4, ""):
        answer = camera.ask(cloud(portrait(seed, VGA)))
        own = library.identify(portrait(seed, VGA))
        assert_same(answer, own)
        (face,) = answer.identities
        assert (face.name, face.known, face.header) == (name, bool(name), answer.header)
        assert face.confidence == pytest.approx(own[0].confidence, abs=1e-3)
        graph.wait(lambda face=face: face in single)
    assert names(camera.ask(cloud(render(Scene(room=None))))) == []


@pytest.mark.parametrize(
    "layout",
    [
        {"offsets": {"x": 0, "y": 4, "z": 8, "rgb": 16}, "step": 32},
        {"offsets": {"x": 0, "y": 4, "z": 8, "rgb": 16}, "step": 20, "hole": np.inf},
        {"offsets": {"x": 12, "y": 8, "z": 4, "rgba": 0}, "step": 24, "kind": "u4", "hole": 0},
        {"offsets": {"x": 0, "y": 4, "z": 8, "rgb": 12}, "step": 16, "order": ">", "padding": 7},
    ],
)
def test_any_layout_gives_the_same(camera, library, layout):
    assert_same(camera.ask(laid_out(**layout)), library.identify(portrait()))


def test_an_unorganised_cloud_is_recognised(camera):
    message = laid_out({"x": 0, "y": 4, "z": 8, "rgb": 16}, 20, rows=1)
    assert names(camera.ask(message)) == ["sim-01"]


def test_a_cloud_without_colour_gives_what_the_library_does(camera, library):
    frame = replace(portrait(), color=None)
    assert_same(camera.ask(cloud(frame)), library.identify(frame))


def test_a_malformed_cloud_gets_one_message(graph, camera):
    for cut in range(1, 6):
        message = cloud(portrait())
        message.data = message.data[: -1000 * cut]
        camera.points.publish(message)
        camera.connect()
    camera.points.publish(message)
    client.says(graph, "face_cropper", "Check the sizes", ERROR)
    assert graph.logs().count("Check the sizes") == 1
    assert "points" in status(graph, "face_cropper")["last refusal"]
    assert names(camera.ask(cloud(portrait()))) == ["sim-01"]


def test_a_canonical_face_of_another_size_is_refused(graph, camera):
    grid = np.ones((3, 5, 3), np.float32)
    tiny = messages.canonical_message(CanonicalFace(grid, grid, grid[..., 0], np.eye(4)))
    publisher = graph.node.create_publisher(FaceClouds, "faces/canonical", 1)
    message = FaceClouds(faces=[tiny], settings=messages.settings_text(Settings()))
    graph.wait(lambda: publisher.publish(message) or "3 x 5 cells" in graph.logs(), timeout=20)
    assert names(camera.connect().ask(cloud(portrait()))) == ["sim-01"]


@pytest.fixture(scope="module")
def cropped(graph):
    publisher = graph.node.create_publisher(FaceClouds, "faces/cropped", 1)
    graph.wait(publisher.get_subscription_count)
    return publisher


@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([1, 2, 50, 3000]),
    spread=st.sampled_from([0, 1e-6, 0.05, 20]),
    distance=st.sampled_from([0, -1, 0.01, 1, 30]),
)
def test_any_points_at_any_pose_get_a_finite_answer(camera, cropped, seed, count, spread, distance):
    rng = np.random.default_rng(seed)
    pose = pose_from((0, 0, distance), rng.normal(size=4))
    points = rng.normal(pose[:3, 3], spread, (count, 3)).clip(-99, 99).astype("f4")
    face = Face(points, rng.integers(256, size=(count, 3), dtype="u1"), pose)
    message = FaceClouds(header=header(), faces=[messages.face_message(header(), face)])
    cropped.publish(message)
    (answer,) = camera.graph.wait(lambda: camera.answer_to(message), timeout=20).identities
    assert not answer.known and 0 <= answer.confidence <= 1
    assert np.isfinite(messages.pose_of(answer.pose)).all()


@given(
    field=st.sampled_from(["height", "width", "point_step", "row_step"]),
    value=st.sampled_from([0, 1, 3, 17, 2**16, 2**32 - 1]) | st.integers(0, 6000),
    noise=st.booleans(),
)
def test_no_malformed_cloud_ends_a_node(graph, camera, field, value, noise):
    message = cloud(portrait())
    if noise:
        message.data = array.array("B", np.random.default_rng(value).bytes(len(message.data)))
    else:
        setattr(message, field, value)
    camera.points.publish(message)
    time.sleep(0.02)  # or the next cloud would take its place
    camera.connect()
    assert "Unexpected" not in graph.logs()


def test_stamps_that_jump_back_start_a_new_track(camera):
    def track(start):
        answers = [camera.ask(cloud(portrait(), start + index / 30)) for index in range(8)]
        assert names(answers[-1]) == ["sim-01"]
        (track_id,) = {each.identities[0].track_id for each in answers}
        return track_id

    assert track(100) != track(50)


def test_a_flood_is_thinned_and_the_newest_frame_is_answered(graph, camera):
    flood = [cloud(portrait(), 200 + index / 30) for index in range(100)]
    cropper = psutil.Process(graph.processes[0].pid)
    cropper.suspend()
    for message in flood:
        camera.points.publish(message)
    cropper.resume()
    graph.wait(lambda: camera.answer_to(flood[-1]), timeout=20)
    assert sum(camera.answer_to(each) is not None for each in flood) < 50
    graph.wait(lambda: int(status(graph, "face_cropper")["dropped"]) >= 50, timeout=10)


def test_views_are_made_on_demand_for_a_reliable_viewer(graph, camera):
    assert graph.node.count_subscribers("face_identities") == 1
    kinds = {"markers": MarkerArray, "image": Image, "canonical_image": Image}
    kinds |= {"cropped_points": PointCloud2, "canonical_points": PointCloud2}
    heard = {topic: graph.listen(kind, f"faces/{topic}", 1) for topic, kind in kinds.items()}

    def boxed_in_green():
        camera.ask(cloud(portrait()))
        pixels = np.reshape(heard["image"][-1].data if heard["image"] else [], (-1, 3))
        return all(heard.values()) and (pixels == (60, 200, 110)).all(axis=1).any()

    graph.wait(boxed_in_green, timeout=30)
    nose = camera.answers[-1].identities[0].pose
    _, arrow, label = heard["markers"][-1].markers
    assert (arrow.type, arrow.pose, label.text) == (Marker.ARROW, nose, "sim-01")
    for topic in ("cropped_points", "canonical_points"):
        points = cloud_codec.points_of(cloud_codec.decode(heard[topic][-1]))
        distances = np.linalg.norm(points - messages.pose_of(nose)[:3, 3], axis=-1)
        assert distances.min() < 0.01 and distances.max() < 0.25
    assert np.mean(heard["canonical_image"][-1].data) > 20
    assert names(camera.ask(cloud(render(Scene(room=None))))) == []
    for each in list(graph.node.subscriptions):
        if "/faces/" in each.topic_name:
            graph.node.destroy_subscription(each)
    graph.wait(lambda: camera.connect() and graph.node.count_subscribers("face_identities") == 1)


def test_parameters_change_at_run_time_and_the_gallery_follows(graph, camera, gallery):
    changes = {"delta": 0.004, "icp_iterations": 2}
    for key, value in changes.items():
        assert client.set_parameter(graph, "canonicalizer", key, value).successful
    assert client.set_parameter(graph, "recognizer", "lambda", 0.1).successful
    settings, made = Settings(lambda_=0.1, **changes), graph.listen(FaceClouds, "faces/canonical")
    graph.wait(lambda: names(camera.ask(cloud(portrait()))) == ["sim-01"] and made, timeout=20)

    def not_cached(face):
        pytest.fail("the recognizer has made no features under the new settings")

    assert Gallery(gallery).features(methods.feature_key(settings), not_cached)
    pipeline = Pipeline(settings, Gallery(gallery))
    own = methods.canonicalize(pipeline.cropper.crop(portrait())[0], settings)
    assert np.allclose(messages.canonical_of(made[-1].faces[0]).points, own.points, atol=1e-5)
    (stranger,) = camera.ask(cloud(portrait(4))).identities
    assert stranger.confidence == pytest.approx(pipeline.identify(portrait(4))[0].confidence, 1e-2)
    assert client.set_parameter(graph, "canonicalizer", "method", "sparse_paper").successful
    paper = Pipeline(replace(settings, method="sparse_paper"), Gallery(gallery)).identify(
        portrait()
    )
    graph.wait(lambda: camera.ask(cloud(portrait())).identities[0].confidence > 0)
    assert_same(camera.ask(cloud(portrait())), paper)
    for key in (*changes, "method"):
        client.set_parameter(graph, "canonicalizer", key, Settings().values()[key])
    assert client.set_parameter(graph, "recognizer", "lambda", 1).successful
    assert client.set_parameter(graph, "recognizer", "lambda", Settings().lambda_).successful
    graph.wait(lambda: names(camera.ask(cloud(portrait()))) == ["sim-01"])


@pytest.mark.parametrize(
    ("node", "key", "value", "reason"),
    [
        ("canonicalizer", "delta", 2, "metres"),
        ("canonicalizer", "reference", "/no/such.npz", "such.npz"),
        ("recognizer", "lambda", "high", "number"),
        ("recognizer", "allow_enrollment", True, "read-only"),
    ],
)
def test_bad_parameters_are_refused(graph, node, key, value, reason):
    result = client.set_parameter(graph, node, key, value)
    assert not result.successful and reason in result.reason


def test_parameters_are_described_and_the_gallery_is_closed_by_default(graph):
    service = "canonicalizer/describe_parameters"
    (delta,) = client.call(graph, DescribeParameters, service, names=["delta"]).descriptors
    assert "metres" in delta.description and delta.floating_point_range[0].to_value == 0.02
    offered = graph.node.get_service_names_and_types_by_node("recognizer", graph.namespace)
    assert offered and not [each for each in offered if "rgbd_face_ros" in each[1][0]]


def test_the_recognizer_follows_the_gallery(graph, camera, gallery):
    store = Gallery(gallery)
    faces = store.faces("sim-01")
    store.forget("sim-01")
    graph.wait(lambda: names(camera.ask(cloud(portrait()))) == [""], timeout=10)
    for name in ("<b>Zoë</b> 山 = ../'x'", "sim-01"):
        store.add(name, faces)
        graph.wait(lambda name=name: names(camera.ask(cloud(portrait()))) == [name], timeout=10)
        if name != "sim-01":
            store.forget(name)


def test_an_inactive_node_listens_to_nothing_and_can_resume(graph, camera):
    assert client.change_state(graph, "face_cropper", "deactivate")
    graph.wait(lambda: camera.points.get_subscription_count() == 0, timeout=10)
    client.says(graph, "canonicalizer", f"{graph.namespace}/faces/cropped", WARN)
    for label in ("cleanup", "configure", "activate"):
        assert client.change_state(graph, "face_cropper", label)
    assert names(camera.connect().ask(cloud(portrait()))) == ["sim-01"]

    def busy():
        latest = camera.connect() and status(graph, "recognizer")
        return latest["level"] == OK and float(latest["rate (Hz)"]) * float(latest["latency (ms)"])

    graph.wait(busy, timeout=10)


def test_a_best_effort_camera_is_received(graph, camera):
    casual = client.Camera(graph, qos_profile_sensor_data).connect()
    assert names(casual.ask(cloud(portrait()))) == ["sim-01"]
