"""Fit the descriptor networks and the weights of fusion.

The networks are fitted three times: on each half of the real people, to calibrate fusion on the
other half, and then on everyone.
"""

import json
from pathlib import Path

import convnet
import numpy as np
import typer
from batches import Group, batches
from calibration import Cohort, fit_odds, trials
from captures import real_people
from held_out import fitted
from joblib import Memory
from sittings import posed_sittings, simulated_sittings
from traits import view_errors

from rgbd_face_ros.canonical.default import canonicalize
from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.frame import Array, Face, Frame
from rgbd_face_ros.geometry.plane_step import move
from rgbd_face_ros.recognize import descriptor, odds
from rgbd_face_ros.recognize.cells import HALF, cells
from rgbd_face_ros.settings.method import Settings

_STEPS = 2400
_JITTER = np.array([0.035, 0.035, 0.035, 0.0025, 0.0025, 0.0025])  # the detector's own error
_TEST_PEOPLE = 100  # simulated


def main(data: Path, work: Path, twins: tuple[int, int] = (1, 7)) -> None:
    """DATA holds rap3df and cao. WORK keeps a cache, and the networks of the two halves.

    `twins` are two rap3df people who seem to have one face; only the first is fitted on.
    """
    cache = Memory(work, verbose=0).cache
    simulated, posed = cache(_simulated)(1100), cache(_posed)(_TEST_PEOPLE)
    rap3df, cao = cache(_real)(data / "rap3df", 12), cache(_real)(data / "cao", 3)
    cohorts = []
    for fold in 0, 1, None:
        in_rap3df = np.array([index for index in range(len(rap3df)) if index != twins[1]])
        in_cao = np.arange(len(cao))
        made = Group(simulated[_TEST_PEOPLE:], 0.64, 0.5)
        real = [
            Group(rap3df[in_rap3df[in_rap3df % 2 != fold]], 0.25, 0.7),
            Group(cao[in_cao % 2 != fold], 0.11, 1.0, 8),
        ]
        nets = convnet.fresh()
        convnet.learn(nets, batches(made, real, view_errors(real[0].cells)), _STEPS)
        path = descriptor.PACKAGED if fold is None else work / f"descriptors_{fold}.npz"
        np.savez_compressed(path, **convnet.export(nets))
        if fold is not None:
            with fitted(descriptors=path):
                cohorts += _cohorts("rap3df", rap3df[in_rap3df[in_rap3df % 2 == fold]], 1.0)
                cohorts += _cohorts("cao", cao[in_cao % 2 == fold], 1.0)
                cohorts += _cohorts("simulated", simulated[:_TEST_PEOPLE], 1.0)
                cohorts += _cohorts("simulated and posed", posed, 2.0)
    rng = np.random.default_rng(0)
    groups_of_trials = [
        (list(trials(cohort, size, 80, rng)), cohort.weight)
        for cohort in cohorts
        for size in (1, 3, 20)
    ]
    odds.PACKAGED.write_text(json.dumps(fit_odds(groups_of_trials)) + "\n")


def _cells(face: Face) -> Array:
    return cells(canonicalize(face, Settings())).astype(np.float16)


def _simulated(people: int) -> Array:
    sittings = simulated_sittings(people, 10, np.random.default_rng(0))
    return np.array([[[_cells(face)] for face in faces] for faces in sittings])


def _posed(people: int) -> Array:
    return np.array([[[_cells(face)] for face in faces] for faces in posed_sittings(people)])


def _real(folder: Path, crops: int) -> Array:
    """Each capture at the detector's pose, then at jittered ones. Others stand in for misses."""
    rng = np.random.default_rng(0)

    def crop(frame: Frame, pose: Array, jitter: bool) -> Array:
        pose = pose.copy()
        move(pose, jitter * rng.normal(0, _JITTER))
        return _cells(crop_face(frame, pose, 1.0, 0))

    people = []
    for frames in real_people(folder):
        found = [(frame, face) for frame in frames for face in Cropper(Settings()).crop(frame)[:1]]
        own = [[crop(frame, face.pose, k > 0) for k in range(crops)] for frame, face in found]
        people.append([own[index % len(own)] for index in range(len(frames))])
    return np.array(people)


def _cohorts(name: str, people: Array, weight: float) -> list[Cohort]:
    halves = people[:, :, 0][HALF].astype(np.float32)
    lit = np.array([[descriptor.describe_half(half) for half in own] for own in halves])
    dark = lit.copy()
    dark[..., descriptor.TEXTURE], dark[..., descriptor.PICTURE] = 0, 0
    return [Cohort(name, lit, lit, weight), Cohort(f"{name}, dark", lit, dark, weight)]


if __name__ == "__main__":
    typer.run(main)
