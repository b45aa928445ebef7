from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.rigid import head_pose, invert, transform
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.expression import EXPRESSIONS
from rgbd_face_ros.simulate.light import LIGHTINGS
from rgbd_face_ros.simulate.person import Person, looks
from rgbd_face_ros.simulate.props import Ball, Fist, Picture
from rgbd_face_ros.simulate.scene import Scene, render
from rgbd_face_ros.simulate.sensor import Sensor
from rgbd_face_ros.simulate.shape import bare_head
from rgbd_face_ros.simulate.stills import CLOSE_UP, still
from rgbd_face_ros.simulate.subject import Subject
from rgbd_face_ros.simulate.template import template

EXACT = replace(CLOSE_UP, noise=0)
SOMEONE = Subject(Person(1))


def alone(thing, sensor=EXACT, lighting="room"):
    return render(Scene([thing], LIGHTINGS[lighting], room=None), sensor)


def points_of(frame):
    across, down = frame.camera.rays(*frame.depth.shape)
    rays = np.dstack(np.broadcast_arrays(across, down[:, None], 1))
    return (rays * frame.depth[..., None])[frame.depth > 0]


@pytest.mark.parametrize("size", [(160, 120), (321, 243), (1280, 720)])
def test_a_ball_is_drawn_on_its_sphere_at_any_resolution(size):
    frame = alone(Ball((0, 0, 0.8), 0.1), Sensor(*size, noise=0))
    radii = np.linalg.norm(points_of(frame) - (0, 0, 0.9), axis=1)
    assert radii == pytest.approx(0.1, abs=0.001)
    disc = np.pi * (frame.camera.fx * np.tan(np.arcsin(0.1 / 0.9))) ** 2
    assert len(radii) == pytest.approx(disc, rel=0.03)


def test_the_nearer_thing_hides_the_farther_in_either_order():
    things = [Ball((0, 0, 0.7), 0.05), Ball((0, 0, 1.0), 0.2)]
    first, second = (render(Scene(order, room=None), EXACT) for order in (things, things[::-1]))
    assert np.array_equal(first.depth, second.depth)
    assert first.depth[120, 120] == pytest.approx(0.7, abs=0.001)


@settings(max_examples=20)
@given(st.integers(1, 3), st.floats(-1.3, 1.3), st.floats(-0.9, 0.9), st.floats(-0.5, 0.5))
def test_the_true_pose_has_its_origin_on_the_nose_tip(seed, yaw, pitch, roll):
    subject = Subject(Person(seed), (0.03, -0.02, 0.7), yaw, pitch, roll)
    points = transform(invert(subject.pose), points_of(alone(subject)))
    near = points[np.linalg.norm(points, axis=1) < 0.025]
    assert np.linalg.norm(near, axis=1).min() < 0.003
    assert near[:, 0].max() < 0.002


def test_a_frame_follows_from_its_arguments():
    first, again, other = (still(Person(2), seed, sensor=CLOSE_UP)[0] for seed in (0, 0, 1))
    assert np.array_equal(first.depth, again.depth)
    assert np.array_equal(first.color, again.color)
    assert not np.array_equal(first.depth, other.depth)


@pytest.mark.parametrize(
    ("male", "means", "deviations"),
    [
        (True, (199.5, 154.3, 122.6), (7.0, 5.5, 6.7)),
        (False, (189.8, 147.8, 113.1), (7.4, 5.2, 6.1)),
    ],
)
def test_head_length_breadth_and_face_height_are_those_of_ansur_ii(male, means, deviations):
    average = template().points.reshape(-1, 3)
    marks = [(-18, 0, 50), (-212, 0, 55), (-21, 0, 38), (-31, 0, -80)]
    glabella, back, sellion, menton = (
        np.linalg.norm(average - at, axis=1).argmin() for at in marks
    )
    people = [person for person in map(Person, range(240)) if looks(person).male == male]
    heads = np.array([bare_head(person).reshape(-1, 3) for person in people])
    sizes = [
        np.linalg.norm(heads[:, glabella] - heads[:, back], axis=1),
        np.ptp(heads[..., 1], axis=1),
        np.linalg.norm(heads[:, sellion] - heads[:, menton], axis=1),
    ]
    assert np.mean(sizes, axis=1) == pytest.approx(means, abs=3)
    assert np.std(sizes, axis=1) == pytest.approx(deviations, rel=0.3)


def test_the_average_face_lies_near_the_average_of_real_ones():
    from scipy.spatial import KDTree

    real = load_reference().points
    face = real[np.linalg.norm(real, axis=1) < 0.07]
    distances, _ = KDTree(template().points.reshape(-1, 3) / 1000).query(face)
    assert distances.mean() < 0.004


@pytest.mark.parametrize("expression", EXPRESSIONS[1:])
def test_an_expression_moves_the_face_and_leaves_the_scalp(expression):
    change = np.abs(alone(replace(SOMEONE, expression=expression)).depth - alone(SOMEONE).depth)
    assert (change > 0.001).sum() > 100
    assert change[:60].max() < 0.001


@pytest.mark.parametrize(
    ("worn", "row", "column"),
    [
        ({"glasses": "sun"}, 100, 138),
        ({"glasses": "clear"}, 100, 120),
        ({"cover": "hand"}, 140, 120),
    ],
)
def test_what_is_worn_lies_in_front_of_the_face(worn, row, column):
    nearer = alone(SOMEONE).depth - alone(replace(SOMEONE, **worn)).depth
    assert nearer[row - 4 : row + 5, column].max() > 0.004


def test_paper_hides_part_of_the_face_but_not_the_nose():
    bare, covered = alone(SOMEONE), alone(replace(SOMEONE, cover="paper"))
    assert 0.1 < (covered.depth < bare.depth)[80:160, 85:155].mean() < 0.4
    assert covered.depth[120, 120] == bare.depth[120, 120]


def test_lighting_changes_colour_and_not_depth():
    frames = {name: alone(SOMEONE, CLOSE_UP, name) for name in LIGHTINGS}
    face = {name: frame.color[90:150, 90:150].astype(float) for name, frame in frames.items()}
    order = sorted(["dark", "low", "back", "front", "strong"], key=lambda name: face[name].mean())
    assert order == ["dark", "low", "back", "front", "strong"]
    assert face["dark"].mean() < 5
    assert face["side"][:, 35:].mean() > 1.4 * face["side"][:, :25].mean()
    assert all(np.array_equal(each.depth, frames["room"].depth) for each in frames.values())


def test_a_picture_looks_like_its_person_and_is_flat_or_a_cylinder():
    flat = alone(Picture(Person(1), (0, 0, 0.92)))
    middle = np.s_[85:155, 90:150]
    likeness = np.corrcoef(flat.color[middle].ravel(), alone(SOMEONE).color[middle].ravel())
    assert likeness[0, 1] > 0.85
    assert points_of(flat)[:, 2] == pytest.approx(0.92, abs=1e-4)
    x, _, z = points_of(alone(Picture(Person(1), radius=0.1))).T
    assert np.hypot(x, z - 1.0) == pytest.approx(0.1, abs=0.0005)


def test_a_screen_shines_in_the_dark_and_paper_does_not():
    paper, screen = (alone(Picture(Person(1), screen=on), lighting="dark") for on in (False, True))
    assert paper.color.max() < 10 < 100 < screen.color[120, 120, 0]


def test_a_fist_is_the_size_of_one():
    points = transform(invert(head_pose((0, 0, 0.9))), points_of(alone(Fist())))
    assert 0.08 < np.ptp(points[points[:, 2] > -0.04, 1]) < 0.11


def test_things_behind_or_through_the_camera_leave_a_valid_frame():
    things = [Subject(Person(1), nose) for nose in [(0, 0, -0.1), (0.1, 0, 0.01), (5, 0, 1)]]
    frame = render(Scene(things), CLOSE_UP)
    assert np.isfinite(frame.depth).all()
    assert frame.depth.min() >= 0


def test_a_sequence_is_stamped_at_30_hz():
    shots = list(sequences.play(sequences.turning(Person(1)), 0.2, CLOSE_UP))
    assert [frame.stamp for frame, _ in shots] == pytest.approx(np.arange(6) / 30)
    assert len({scene.subjects[0].yaw for _, scene in shots}) == 6


def test_people_who_cross_swap_sides():
    script = sequences.crossing(Person(1), Person(2), seconds=4)
    start, middle, end = ([each.nose[0] for each in script(time).subjects] for time in (0, 2, 4))
    assert start[0] < -0.3 < 0.3 < start[1]
    assert middle == pytest.approx([0, 0], abs=0.02)
    assert end[1] < -0.3 < 0.3 < end[0]


def test_a_replacement_takes_the_same_place():
    script = sequences.replacement(Person(1), Person(2), at=1)
    (before,), (after,) = script(0.999).subjects, script(1).subjects
    assert (before.person, after.person) == (Person(1), Person(2))
    assert after.pose == pytest.approx(before.pose, abs=0.002)
    assert sequences.replacement(Person(1), Person(2), at=1, gap=0.5)(1.2).subjects == []


def test_visitors_come_in_turn_and_the_view_is_empty_between_them():
    script = sequences.visits([Person(1), Person(2)])
    middles = (np.arange(3) + 0.5) * sequences.VISIT_SECONDS
    assert [script(time).subjects[0].person.seed for time in middles] == [1, 2, 1]
    between = render(replace(script(sequences.VISIT_SECONDS), room=None), Sensor(160, 120))
    assert not between.depth.any()
