"""Accuracy on real captures, and strangers on real and simulated ones.

    python benchmarks/accuracy.py DATA [--dlib] [--config FILE]

DATA holds the folders rap3df, cao, rooms and scenes that docs/accuracy.md describes. The packaged
weights were fitted on rap3df and cao, so figures on those people are not held out.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import radians
from pathlib import Path
from typing import Any

import numpy as np
import protocols
import typer
from peer import Dlib
from protocols import System, pose_out, read, split_trial

from rgbd_face_ros.cli.options import ConfigOption, load_settings, progress
from rgbd_face_ros.evaluate.metrics import calibration, rank_rate, summary
from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.evaluate.splits import by_condition
from rgbd_face_ros.evaluate.tables import calibration_rows, cell, print_table
from rgbd_face_ros.evaluate.trial import Outcome
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import CLOSE_UP, still

THREE_POSES = ("front", "left", "up")
CAO_FRONTAL = tuple(map(str, range(24, 30)))
CHOICES = 20  # of who is enrolled, where that is more than one person
SIMULATED_PEOPLE = range(100, 160)
SIMULATED_POSES: dict[str, dict[str, Any]] = {
    "front": {},
    "left": {"yaw": radians(45)},
    "right": {"yaw": radians(-45)},
    "up": {"pitch": radians(25)},
    "down": {"pitch": radians(-25)},
    "free": {"yaw": radians(-15), "roll": radians(15), "expression": "smile", "lighting": "side"},
}
TARGETS = {
    "one frontal": "88",
    "pose out": "93",
    "relit": "90",
    "dark": "78",
    "cao, depth alone": "95",
    "cao, with infrared": "98",
    "cao, nose within 15 mm": "99.5",
    "strangers given a name, every second person enrolled": "at most 1",
    "enrolled people named, at that threshold": "70",
    "faces found in rooms, a count": "0",
    "people in scenes found": "97",
    "people in scenes ranked first": "85",
    "extra faces in scenes, a count": "0",
}


@dataclass
class Measured:
    figures: list[Any] = field(default_factory=list)  # in the order of TARGETS
    closed: dict[str, list[Outcome]] = field(default_factory=dict)
    open: dict[tuple[str, int], list[list[Outcome]]] = field(default_factory=dict)


def simulated(system: System) -> list[Sample]:
    return [
        system.sample(still(person, sensor=CLOSE_UP, **fields)[0], person.name, pose)
        for person in progress([*map(Person, SIMULATED_PEOPLE)], f"{system.name}: simulated")
        for pose, fields in SIMULATED_POSES.items()
    ]


def galleries(samples: Sequence[Sample], size: int) -> Iterator[Collection[str]]:
    """Each person alone, or seeded choices of several."""
    names = sorted({each.person for each in samples})
    rng = np.random.default_rng(size)
    for index in range(len(names) if size == 1 else CHOICES):
        yield {names[index]} if size == 1 else set(rng.choice(names, size, replace=False))


def measure(system: System, data: Path) -> Measured:
    plain, relit, dark = (
        read(system, data / "rap3df", change) for change in (None, protocols.relit, protocols.dark)
    )
    infrared, bare = (read(system, data / "cao", change) for change in (None, protocols.no_color))
    closed = {
        "one frontal": split_trial(system, plain, plain, ["front"]),
        "pose out": pose_out(system, plain, plain),
        "relit": pose_out(system, plain, relit),
        "dark": pose_out(system, plain, dark),
        "cao, depth alone": split_trial(system, bare, bare, CAO_FRONTAL),
        "cao, with infrared": split_trial(system, infrared, infrared, CAO_FRONTAL),
    }
    every_second = sorted({each.person for each in plain})[::2]
    halves = summary(split_trial(system, plain, plain, THREE_POSES, every_second))
    has_noses = isinstance(system, protocols.Ours)
    figures = [
        *map(rank_rate, closed.values()),
        protocols.noses_found(infrared, data / "cao", 0.015) if has_noses else None,
        halves["strangers_named"],
        halves["named"],
        protocols.faces_in(system, data / "rooms"),
        *protocols.scenes(system, data / "scenes", by_condition(plain, ["front"])[0]),
    ]
    made = simulated(system)
    sets = [
        ("rap3df", plain, plain, THREE_POSES, 20),
        ("rap3df, probes in the dark", plain, dark, THREE_POSES, 20),
        ("cao, with infrared", infrared, infrared, CAO_FRONTAL, 6),  # it has only 11 people
        ("cao, depth alone", bare, bare, CAO_FRONTAL, 6),
        ("simulated", made, made, THREE_POSES, 20),
    ]
    open_sets = {
        (name, size): [
            split_trial(system, enrol, probes, poses, who) for who in galleries(enrol, size)
        ]
        for name, enrol, probes, poses, most in progress(sets, f"{system.name}: strangers")
        for size in (1, 3, most)
    }
    return Measured(figures, closed, open_sets)


def stranger_figures(trials: list[list[Outcome]]) -> list[Any]:
    pooled = summary([outcome for outcomes in trials for outcome in outcomes])
    worst = max(summary(outcomes)["strangers_named"] for outcomes in trials)
    return [f"{pooled['strangers_named']:.2f}", cell(worst), pooled["named"], pooled["misnamed"]]


def commonest_pair(trials: list[list[Outcome]]) -> str | None:
    """Tells one pair of lookalikes from errors that are spread over everyone."""
    named = [each for outcomes in trials for each in outcomes if each.stranger and each.name]
    pairs = Counter(" and ".join(sorted([each.probe.person, str(each.name)])) for each in named)
    return next((f"{pair}: {count} of {len(named)}" for pair, count in pairs.most_common()), None)


def main(data: Path, dlib: bool = False, config: ConfigOption = None) -> None:
    systems: list[System] = [protocols.Ours(load_settings(config))]
    systems += [Dlib(enlarge=2)] if dlib else []
    ours, *peers = measured = [measure(system, data) for system in systems]

    rows: list[Any] = [["protocol", "target", *(system.name for system in systems)]]
    rows += zip(TARGETS, TARGETS.values(), *(each.figures for each in measured), strict=True)
    print_table(rows, "Real captures, in percent")

    keys = ["found", "depth", "texture", "fused", "named", "misnamed"]
    rows = [[name, *map(summary(outcomes).get, keys)] for name, outcomes in ours.closed.items()]
    print_table([["protocol", *keys], *rows], "Each modality's rank-1, and names given, in percent")

    header = ["captures", "enrolled", "galleries", "strangers named", "in the worst gallery"]
    header += ["enrolled named", "misnamed", *("dlib: strangers", "dlib: enrolled") * len(peers)]
    rows = []
    for key, trials in ours.open.items():
        theirs = [figure for peer in peers for figure in stranger_figures(peer.open[key])[::2]]
        rows.append([*key, len(trials), *stranger_figures(trials), *theirs, commonest_pair(trials)])
    print_table([[*header, "commonest pair"], *rows], "Strangers, in percent of stills")

    for name, size in ("rap3df", 20), ("cao, with infrared", 6), ("simulated", 20):
        pooled = [outcome for outcomes in ours.open[name, size] for outcome in outcomes]
        title = f"Calibration: {name}, {size} enrolled and the rest strangers"
        print_table(calibration_rows(calibration(pooled)), title)


if __name__ == "__main__":
    typer.run(main)
