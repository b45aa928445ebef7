"""The accuracy protocols on people whom no network was fitted on.

PYTHONPATH=benchmarks python tools/fitting/cross_validate.py DATA WORK
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import protocols
import typer
from accuracy import CAO_FRONTAL, THREE_POSES, galleries, stranger_figures
from held_out import fitted
from protocols import pose_out, read, split_trial

from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.evaluate.metrics import calibration, summary
from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.evaluate.tables import calibration_rows, print_table
from rgbd_face_ros.evaluate.trial import Outcome
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources.folder import captures, read_capture

Closed = dict[str, list[Outcome]]
Open = dict[tuple[str, int], list[list[Outcome]]]
OURS = protocols.Ours(Settings())


def main(data: Path, work: Path, twin: str = "p14") -> None:
    """WORK holds detector_N.npz and descriptors_N.npz, fitted without half N of the people."""
    closed: Closed = defaultdict(list)
    open_sets: Open = defaultdict(list)
    in_rooms, noses = 0, []
    for fold in 0, 1:
        with fitted(work / f"descriptors_{fold}.npz", work / f"detector_{fold}.npz"):
            noses.append(_measure(data, fold, twin, closed, open_sets))
            for path in captures(data / "rooms")[fold::2]:
                in_rooms += len(Cropper(OURS.settings).crop(read_capture(path)))

    keys = ["found", "depth", "texture", "fused", "named", "misnamed"]
    rows: list[Any] = [[name, *map(summary(each).get, keys)] for name, each in closed.items()]
    print_table([["protocol", *keys], *rows], "Rank-1 and names given, in percent")
    print(f"\nFaces in rooms: {in_rooms}. Noses within 15 mm in each half of cao: {noses}.")
    header = ["captures", "enrolled", "strangers named", "worst", "enrolled named", "misnamed"]
    rows = [[*key, *stranger_figures(trials)] for key, trials in open_sets.items()]
    print_table([header, *rows], "Strangers, in percent of stills")
    pooled = [each for trials in open_sets.values() for trial in trials for each in trial]
    print_table(calibration_rows(calibration(pooled)), "Calibration, over all those galleries")


def _measure(data: Path, fold: int, twin: str, closed: Closed, open_sets: Open) -> float | None:
    """Everyone is enrolled for rank-1. Where there are strangers, only unseen people take part."""

    def unseen(samples: list[Sample], without: str = "") -> list[Sample]:
        half = sorted({each.person for each in samples})[fold::2]
        return [each for each in samples if each.person in half and each.person != without]

    changes = None, protocols.relit, protocols.dark
    plain, relit, dark = (read(OURS, data / "rap3df", change) for change in changes)
    infrared, bare = (read(OURS, data / "cao", change) for change in (None, protocols.no_color))
    closed["one frontal"] += split_trial(OURS, plain, unseen(plain), ["front"])
    for name, probes in ("pose out", plain), ("relit", relit), ("dark", dark):
        closed[name] += pose_out(OURS, plain, unseen(probes))
    for name, both in ("cao, depth alone", bare), ("cao, with infrared", infrared):
        closed[name] += split_trial(OURS, both, unseen(both), CAO_FRONTAL)

    for name, enrol, probes, poses, sizes in [
        ("rap3df", unseen(plain, twin), unseen(plain, twin), THREE_POSES, (1, 3, 15)),
        ("rap3df, dark", unseen(plain, twin), unseen(dark, twin), THREE_POSES, (1, 3, 15)),
        (f"rap3df with {twin}", unseen(plain), unseen(plain), THREE_POSES, (1, 3, 15)),
        ("cao, with infrared", unseen(infrared), unseen(infrared), CAO_FRONTAL, (1, 3)),
        ("cao, depth alone", unseen(bare), unseen(bare), CAO_FRONTAL, (1, 3)),
    ]:
        for size in sizes:
            trials = [
                split_trial(OURS, enrol, probes, poses, who) for who in galleries(enrol, size)
            ]
            open_sets[name, size] += trials
    return protocols.noses_found(unseen(infrared), data / "cao", 0.015)


if __name__ == "__main__":
    typer.run(main)
