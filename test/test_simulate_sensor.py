import numpy as np
import pytest

from rgbd_face_ros.simulate import sensor
from rgbd_face_ros.simulate.raster import Canvas
from rgbd_face_ros.simulate.sensor import VGA


def measured(depth, loss=0):
    canvas = Canvas.blank(VGA.camera, 480, 640)
    canvas.nearness[:] = 1 / depth
    canvas.color[..., 3] = loss
    return VGA.capture(canvas, 0, None).depth


@pytest.mark.parametrize("distance", [0.7, 1.0, 2.0])
def test_a_wall_has_the_scatter_and_the_steps_of_a_real_kinect(distance):
    wall = distance * np.linspace(0.97, 1.03, 480)[:, None]
    depth = measured(wall)
    assert (depth - wall).mean() == pytest.approx(0, abs=0.0005)
    assert (depth - wall).std() == pytest.approx(0.0019 * distance**2, rel=0.1)
    assert np.diff(np.unique(depth)).mean() == pytest.approx(0.0029 * distance**2, rel=0.15)


def test_neighbouring_readings_are_correlated_as_on_a_real_kinect():
    depth = measured(2.0)
    lags = [np.corrcoef(depth[:, lag:].ravel(), depth[:, :-lag].ravel())[0, 1] for lag in (1, 2, 4)]
    assert lags == pytest.approx([0.69, 0.54, 0.33], abs=0.05)


def test_a_near_thing_casts_the_projectors_shadow_on_one_side():
    scene = np.full((480, 640), 2.0)
    scene[:, 300:400] = 1.0
    holes = measured(scene) == 0
    width = VGA.camera.fx * sensor.BASELINE * (1 / 1.0 - 1 / 2.0)
    assert holes[:, :350].sum(1).mean() == pytest.approx(width, abs=2)
    assert holes[:, 350:].sum(1).mean() < 1


def test_no_reading_hangs_in_the_air_at_an_edge():
    scene = np.full((480, 640), 2.0)
    scene[200:300, 300:400] = 1.0
    depth = measured(scene)
    assert not ((depth > 1.02) & (depth < 1.9)).any()


@pytest.mark.parametrize("distance", [0.3, 9.0])
def test_nothing_is_read_out_of_range(distance):
    assert not measured(distance).any()


def test_a_dark_material_loses_its_share_of_readings():
    assert (measured(1.0, loss=102) == 0).mean() == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(("degrees", "seen"), [(70, True), (84, False)])
def test_a_surface_seen_edge_on_is_a_hole(degrees, seen):
    _, down = VGA.camera.rays(480, 640)
    slope = 1 / np.maximum(1 + np.tan(np.radians(degrees)) * down[:, None], 0.01)
    assert (measured(slope)[235:245] > 0).mean() == seen
