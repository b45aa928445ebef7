import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import portrait

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Face
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.pipeline import Pipeline

VERSION_1 = Path(__file__).parent / "data" / "simulated_gallery_v1.db"


def face(seed, colored=True, size=400):
    chance = np.random.default_rng(seed)
    colors = chance.integers(0, 256, (size, 3)).astype(np.uint8) if colored else None
    return Face(chance.random((size, 3), np.float32), colors, chance.random((4, 4)), seed % 7 / 7)


def first_point(each):
    return each.points[0]


def never(each):
    pytest.fail("the features were cached")


@pytest.fixture(params=["file", "memory"])
def gallery(request, tmp_path):
    return Gallery(tmp_path / "new folder" / "a?b#%.db" if request.param == "file" else None)


@pytest.mark.parametrize("colored", [True, False])
def test_a_face_comes_back_exactly(gallery, colored):
    stored = face(1, colored)
    gallery.add("a", [stored])
    [found] = gallery.faces("a")
    for field in ("points", "colors", "pose", "quality"):
        np.testing.assert_array_equal(getattr(found, field), getattr(stored, field))


def test_reading_creates_no_file(tmp_path):
    gallery = Gallery(tmp_path / "a.db")
    assert gallery.people() == gallery.features("k", never) == {}
    with pytest.raises(InputError, match="Nobody named 'a'"):
        gallery.forget("a")
    assert not list(tmp_path.iterdir())


def test_add_rename_forget(gallery):
    assert gallery.add("Bob", [face(1), face(2)]) == 2
    assert gallery.add("Bob", [face(2), face(3)]) == 1
    gallery.add("Ann", [face(4)])
    assert list(gallery.people().items()) == [("Ann", 1), ("Bob", 3)]
    with pytest.raises(InputError, match="enrolled already"):
        gallery.rename("Bob", "Ann")
    gallery.rename("Bob", "Robert")
    with pytest.raises(InputError, match="Did you mean 'Robert'"):
        gallery.forget("robert")
    assert gallery.forget("Robert") == 3
    assert gallery.people() == {"Ann": 1}


def test_names_stay_text(gallery):
    names = [
        "Zoë",
        "李 明",
        'O\'Neil "x"',
        "../up",
        "<b>",
        "=1+1",
        "007",
        "%",
        "a'); DROP TABLE x;",
    ]
    for name in names:
        gallery.add(name, [face(0)])
    gallery.add(" Zoe\u0308 ", [face(1)])
    assert gallery.people() == dict.fromkeys(names, 1) | {"Zoë": 2}


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "\x1b[2J", "\udcff", "x" * 101])
def test_what_is_no_name(name):
    with pytest.raises(InputError, match="name"):
        Gallery().add(name, [face(0)])


def test_a_refused_addition_stores_nothing(gallery, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CAPTURES", 2)
    with pytest.raises(InputError, match="more than 2 captures"):
        gallery.add("a", map(face, range(3)))
    with pytest.raises(InputError, match="finite"):
        gallery.add("a", [face(0), Face(np.full((5, 3), np.nan), None, np.eye(4))])
    assert gallery.people() == {}


def test_a_refresh_costs_only_the_difference(tmp_path):
    writer, reader = Gallery(tmp_path / "a.db"), Gallery(tmp_path / "a.db")
    assert reader.features("k", never) == {} and not reader.changed()
    writer.add("a", [face(1)])
    writer.add("b", [face(2)])
    assert reader.changed()
    before = reader.features("k", first_point)
    assert not reader.changed()
    writer.add("b", [face(3)])
    writer.rename("a", "c")
    writer.features("k", first_point)
    after = reader.features("k", never)
    assert list(after) == ["b", "c"] and after["c"] is before["a"]
    assert after["b"].shape == (2, 3) and after["b"].dtype == np.float16
    assert reader.features("other", lambda each: each.points[0, :2])["b"].shape == (2, 2)
    writer.forget("b")
    assert reader.changed() and list(reader.features("k", never)) == ["c"]


def test_a_file_that_is_replaced_or_removed_is_noticed(tmp_path):
    gallery = Gallery(tmp_path / "a.db")
    gallery.add("a", [face(1)])
    gallery.features("k", first_point)
    Gallery(tmp_path / "b.db").add("a", [face(2)])
    (tmp_path / "b.db").replace(tmp_path / "a.db")
    assert gallery.changed()
    assert gallery.features("k", first_point)["a"][0, 0] == np.float16(face(2).points[0, 0])
    (tmp_path / "a.db").unlink()
    assert gallery.changed() and gallery.features("k", never) == {}


def test_old_settings_do_not_pile_up(tmp_path):
    gallery, sizes = Gallery(tmp_path / "a.db"), []
    gallery.add("a", [face(1)])
    for key in "abcdefgh":
        gallery.features(key, lambda each: np.zeros(20_000))
        sizes.append(gallery.path.stat().st_size)
    assert sizes[-1] <= sizes[3]


def test_merge_never_mixes_two_people_of_one_name(gallery):
    other = Gallery()
    other.add("Ann", [face(1)])
    other.add("Bob", [face(2)])
    gallery.add("Bob", [face(3)])
    with pytest.raises(InputError, match="Both galleries have 'Bob'"):
        gallery.merge(other)
    assert gallery.people() == {"Bob": 1}
    assert gallery.merge(other, same_people=True) == {"Ann": 1, "Bob": 1}
    other.add("Bob", [face(4)])
    assert gallery.merge(other) == {"Ann": 0, "Bob": 1}


@settings(max_examples=4)
@given(st.randoms(use_true_random=True))
def test_the_order_of_enrolment_changes_no_result(chance):
    original, shuffled = Gallery(), Gallery()
    original.merge(Gallery(VERSION_1))
    captures = [(name, each) for name in original.people() for each in original.faces(name)]
    for name, each in chance.sample(captures, len(captures)):
        shuffled.add(name, [each])
    [one], [other] = (Pipeline(gallery=each).identify(portrait()) for each in (original, shuffled))
    assert (one.name, one.confidence) == (other.name, other.confidence)
    np.testing.assert_array_equal(one.match.fused, other.match.fused)


def test_a_version_1_gallery_still_names_people(tmp_path):
    gallery = Gallery(shutil.copy(VERSION_1, tmp_path))
    assert gallery.people() == {"sim-01": 2, "sim-02": 1}
    assert [each.name for each in Pipeline(gallery=gallery).identify(portrait())] == ["sim-01"]
    assert gallery.path.stat().st_mode & 0o777 == 0o600  # git does not keep that
