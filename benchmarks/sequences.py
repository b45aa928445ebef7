"""Names over time, things that are not people, and the range of detection. All simulated.

python benchmarks/sequences.py [time] [pictures] [range] [--config FILE]
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from math import inf, radians
from typing import Annotated, Any

import numpy as np
import typer
from watching import ENROLLED, ROOMS, STRANGERS, Watcher, nose_error

from rgbd_face_ros.cli.options import ConfigOption, load_settings, progress
from rgbd_face_ros.evaluate.metrics import percent
from rgbd_face_ros.evaluate.tables import print_table
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.props import Ball, Fist, Picture
from rgbd_face_ros.simulate.scene import Scene, Thing, render
from rgbd_face_ros.simulate.subject import Position, Subject

Row = list[Any]
DISTANCES = (0.5, 1.0, 1.5)
NOSE_WITHIN = 0.02


def approaches(watcher: Watcher) -> Iterator[Row]:
    """The clock starts as the person appears, 1.5 m away and walking."""
    delays = []
    for person in progress(ENROLLED, "Approaches"):
        for seed in range(5):
            script = sequences.approach(person, start=1.5, seed=seed)
            delays.append(watcher.watch(script, 0.6).named_at(person))
    yield [
        f"named within 0.5 s, % of {len(delays)} approaches",
        99,
        percent(np.less_equal(delays, 0.5)),
    ]
    yield ["median time to the name, s", "", f"{np.median(delays):.2f}"]


def turning(watcher: Watcher) -> Iterator[Row]:
    changes = tracks = 0
    for person in progress(ENROLLED[:10], "Turning heads"):
        watched = watcher.watch(sequences.turning(person, turn=60), 5)
        names = watched.names(person, since=watched.named_at(person))
        changes += sum(before != after for before, after in pairwise(names))
        tracks += len(watched.tracks(person)) != 1
    yield ["changes of a name once given, 10 heads turning 60 degrees for 5 s", 0, changes]
    yield ["of those heads, with other than one track", 0, tracks]


def crossings(watcher: Watcher) -> Iterator[Row]:
    pairs = [*zip(ENROLLED[:6], ENROLLED[6:12], strict=True)]
    pairs += [*zip(ENROLLED[12:15], STRANGERS, strict=False)]
    pairs += [*zip(STRANGERS[3:], ENROLLED[15:18], strict=False)]
    wrong, shared, named = 0, 0, []
    for pair in progress(pairs, "Crossings"):
        watched = watcher.watch(sequences.crossing(*pair, seconds=3), 3)
        wrong += watched.counts["wrong names"]
        shared += bool(watched.tracks(pair[0]) & watched.tracks(pair[1]))
        named += [watched.names(who, 2.9)[-1:] == [who.name] for who in pair if who in ENROLLED]
    yield [f"wrong names in {len(pairs)} crossings, frames", 0, wrong]
    yield ["crossings in which a track jumped to the other person", 0, shared]
    yield ["enrolled people named after crossing, %", "", percent(named)]


def replacements(watcher: Watcher) -> Iterator[Row]:
    for gap in 0.0, 0.3:
        inherited = []
        for index, first in progress([*enumerate(ENROLLED)], "Replacements"):
            second = STRANGERS[index] if index % 2 else ENROLLED[index - 1]
            watched = watcher.watch(sequences.replacement(first, second, 0.8, gap), 1.3 + gap)
            inherited += [name == first.name for name in watched.names(second)]
        claim = f"frames with an inherited name, {len(ENROLLED)} replacements after {gap:g} s"
        yield [claim, 0, sum(inherited)]


def strangers(watcher: Watcher) -> Iterator[Row]:
    for people, seconds in (STRANGERS[:3], 60), (STRANGERS[3:43], 2):
        named = sum(
            any(watcher.watch(sequences.turning(person), seconds).names(person))
            for person in progress(people, "Strangers")
        )
        yield [f"strangers ever named, of {len(people)} who stay for {seconds} s", 0, named]


def over_time(watcher: Watcher) -> None:
    rows: list[Row] = [["claim", "target", "measured"]]
    for claims in approaches, turning, crossings, replacements, strangers:
        rows += claims(watcher)
    for fault in "wrong names", "people found twice", "faces on nobody":
        rows.append(
            [f"{fault}, in all {watcher.totals['frames']:,} frames", 0, watcher.totals[fault]]
        )
    print_table(rows, f"Over time, with {len(ENROLLED)} people enrolled (simulated)")


def _worn(person: Person, at: Position, yaw: float) -> list[Thing]:
    wearer = Subject(STRANGERS[0], (at[0], at[1], at[2] + 0.02), yaw=yaw)
    return [Picture(person, at, 0.1, yaw=yaw), wearer]


NOT_PEOPLE: dict[str, Callable[[Person, Position, float], list[Thing]]] = {
    "photo, flat": lambda who, at, yaw: [Picture(who, at, inf, yaw=yaw)],
    "photo, bent to 15 cm": lambda who, at, yaw: [Picture(who, at, 0.15, yaw=yaw)],
    "photo, bent to 8 cm": lambda who, at, yaw: [Picture(who, at, 0.08, yaw=yaw)],
    "photo, bent round a stranger's face": _worn,
    "screen, flat": lambda who, at, yaw: [Picture(who, at, inf, True, yaw)],
    "screen, bent to 10 cm": lambda who, at, yaw: [Picture(who, at, 0.1, True, yaw)],
    "ball, 7 to 13 cm in radius": lambda who, at, yaw: [Ball(at, 0.1 + 0.06 * yaw)],
    "fist": lambda who, at, yaw: [Fist(at, 6 * yaw)],
    "back of a head": lambda who, at, yaw: [Subject(who, (*at[:2], at[2] + 0.2), np.pi + yaw)],
}


def pictures(watcher: Watcher) -> None:
    rows: list[Row] = [["thing", "stills", "faces found", "names given"]]
    for name, things in progress([*NOT_PEOPLE.items()], "Pictures"):
        rng, found = np.random.default_rng(0), []
        for seed, person in enumerate(people := sorted(ENROLLED * 5, key=ENROLLED.index)):
            x, y, z, yaw = rng.uniform([-0.1, -0.05, 0.5, -0.5], [0.1, 0.05, 1.5, 0.5])
            scene = Scene(things(person, (x, y, z), yaw), room=seed % ROOMS)
            found += watcher.pipeline.identify(render(scene, seed=seed))
        rows.append([name, len(people), len(found), sum(bool(each.name) for each in found)])
    print_table(rows, "Pictures of enrolled people, and other things (simulated)")


def _conditions() -> dict[str, dict[str, Any]]:
    angles = {"yaw": (0, 30, 60, 75, 90), "pitch": (-60, -45, -30, 30, 45, 60), "roll": (15, 30)}
    poses = {f"{axis} {each}": {axis: radians(each)} for axis in angles for each in angles[axis]}
    return poses | {
        "yaw 45, pitch 30, roll 20": {
            "yaw": radians(45),
            "pitch": radians(30),
            "roll": radians(20),
        },
        "open mouth": {"expression": "open_mouth"},
        "glasses": {"glasses": "clear"},
        "sunglasses": {"glasses": "sun"},
        "a hand": {"cover": "hand"},
        "paper": {"cover": "paper"},
    }


def detection_range(watcher: Watcher) -> None:
    """Each person turns and tilts both ways."""
    rows: list[Row] = [
        ["pose, degrees", *(f"{each} m" for each in DISTANCES), "ranked first", "named"]
    ]
    rng = np.random.default_rng(0)
    for name, fields in progress([*_conditions().items()], "Range"):
        found: dict[float, list[bool]] = {distance: [] for distance in DISTANCES}
        first, named = [], []
        for index, person in enumerate(ENROLLED):
            for distance, side in ((each, side) for each in DISTANCES for side in (1, -1)):
                x, y = rng.uniform(-0.1, 0.1, 2) * distance
                subject = Subject(person, (x, y, distance), **fields)
                subject = replace(subject, yaw=side * subject.yaw, roll=side * subject.roll)
                frame = render(Scene([subject], room=index % ROOMS), seed=int(rng.integers(2**31)))
                answers = watcher.pipeline.identify(frame)[:1]
                found[distance].append(
                    any(nose_error(each, subject) < NOSE_WITHIN for each in answers)
                )
                first.append(any(each.best_match == person.name for each in answers))
                named.append(any(each.name == person.name for each in answers))
        rows.append([name, *map(percent, found.values()), percent(first), percent(named)])
    print_table(rows, "Noses found within 20 mm at each distance, in percent of stills (simulated)")


PARTS = {"time": over_time, "pictures": pictures, "range": detection_range}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}.")] = None,
    config: ConfigOption = None,
) -> None:
    if unknown := set(parts or ()) - PARTS.keys():
        raise typer.BadParameter(f"{', '.join(unknown)} is not one of {', '.join(PARTS)}")
    watcher = Watcher(load_settings(config))
    for part in parts or PARTS:
        PARTS[part](watcher)


if __name__ == "__main__":
    typer.run(main)
