"""The CurtinFaces protocol of Li, Mian, Liu and Krishna, and the figures that they published."""

from pathlib import Path
from typing import NamedTuple

from papers_data import Shot, simulated_samples

from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.simulate.expression import EXPRESSIONS
from rgbd_face_ros.simulate.person import Person

_MOODS = [name for name in EXPRESSIONS if name != "neutral"]
_YAW_30, _YAW_60, _YAW_90 = ([Shot(yaw=yaw), Shot(yaw=-yaw)] for yaw in (30, 60, 90))
_PITCH_60 = [Shot(pitch=60), Shot(pitch=-60)]
# The paper's averages show that two of its five lights are in front, and two behind.
_FRONT = [Shot(lighting="front"), Shot(lighting="side")]
_BACK = [Shot(lighting="back"), Shot(lighting="back", take=1)]
_LOW = [Shot(lighting="low")]
_FRONTAL = [Shot(take=1)]


def _with_moods(shots: list[Shot]) -> list[Shot]:
    return [shot._replace(expression=mood) for shot in shots for mood in _MOODS]


def _with_sunglasses(*shots: Shot) -> list[Shot]:
    return [shot._replace(glasses="sun") for shot in shots]


class Row(NamedTuple):
    """Published rank-1 for depth, texture and fusion, without and with symmetric filling."""

    label: str
    probes: list[Shot]
    without: tuple[float, float, float] | None
    filled: tuple[float, float, float]


def _averaged(rows: list[Row], *published: tuple[float, float, float]) -> list[Row]:
    return [*rows, Row("average", [shot for row in rows for shot in row.probes], *published)]


TRAINING = [Shot(), *_with_moods([Shot()]), *_YAW_30, *_YAW_60, *_PITCH_60, *_FRONT, *_BACK, *_LOW]
TABLES = {
    "Table 2: pose and expression": _averaged(
        [
            Row("frontal", _FRONTAL, (100, 100, 100), (100, 100, 100)),
            Row("yaw ±30°", _with_moods(_YAW_30), (49.5, 98.1, 93.6), (88.3, 99.8, 99.4)),
            Row("yaw ±60°", _with_moods(_YAW_60), (14.9, 80.4, 55.1), (87.0, 97.4, 98.2)),
            Row("yaw ±90°", _YAW_90, (1.0, 39.4, 14.4), (74.0, 83.7, 84.6)),
            Row("pitch ±60°", _with_moods(_PITCH_60), (77.2, 91.3, 90.9), (81.6, 89.1, 92.8)),
        ],
        (46.2, 87.6, 77.0),
        (85.4, 95.0, 96.3),
    ),
    "Table 3: lighting and expression": _averaged(
        [
            Row("front", _with_moods(_FRONT), (89.1, 96.8, 98.4), (92.5, 97.1, 98.9)),
            Row("back", _with_moods(_BACK), (89.4, 96.6, 97.6), (93.8, 96.5, 98.6)),
            Row("low ambient", _with_moods(_LOW), (87.2, 91.0, 95.8), (91.3, 91.0, 97.1)),
        ],
        (88.8, 95.6, 97.6),
        (92.8, 95.6, 98.4),
    ),
    "Table 4: sunglasses": _averaged(
        [
            Row("frontal", _with_sunglasses(Shot()), (90.4, 34.6, 96.2), (96.2, 34.6, 94.2)),
            Row(
                "lighting",
                _with_sunglasses(_FRONT[1], _BACK[0]),
                (90.4, 32.7, 92.3),
                (94.2, 32.7, 93.3),
            ),
            Row(
                "pose",
                _with_sunglasses(Shot(yaw=45), Shot(yaw=-45)),
                (23.1, 33.7, 40.4),
                (81.7, 33.7, 85.6),
            ),
        ],
        (63.5, 33.5, 72.3),
        (89.6, 33.5, 90.4),
    ),
}
PROBES = [shot for rows in TABLES.values() for shot in rows[-1].probes]
TABLES["Table 6: all probes"] = [Row("all", PROBES, None, (88.7, 91.1, 96.7))]
PUBLISHED_MILLISECONDS = {
    "face cropping": 61,
    "ICP registration": 3467,
    "symmetric filling": 989,
    "resampling": 477,
    "DCS transform": 1,
    "sparse code (depth)": 26,
    "sparse code (texture)": 84,
    "fusion": 17,
    "total": 5114,
}


def curtin_samples(cache: Path | None) -> list[Sample]:
    return simulated_samples(TRAINING + PROBES, cache, _wears)


def _wears(person: Person, shot: Shot) -> Shot:
    """Some people wear glasses, and take them off for the frontal and the two profile probes."""
    if person.seed % 5 or shot.glasses or shot in _FRONTAL + _YAW_90:
        return shot
    return shot._replace(glasses="clear")
