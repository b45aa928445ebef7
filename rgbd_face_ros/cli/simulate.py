"""`rgbd-face simulate`."""

import csv
import math
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from rgbd_face_ros import limits
from rgbd_face_ros.cli.options import counted, progress, warn
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Frame
from rgbd_face_ros.simulate import sequences
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.sensor import Sensor
from rgbd_face_ros.simulate.stills import views
from rgbd_face_ros.simulate.subject import Subject
from rgbd_face_ros.sources.folder import write_camera, write_capture

_TRUTH = ["frame", "person", "x", "y", "z", "yaw", "pitch", "roll"]


class Story(str, Enum):
    visits = "visits"
    turning = "turning"
    approach = "approach"
    crossing = "crossing"
    replacement = "replacement"


class Storage(str, Enum):
    mcap = "mcap"
    sqlite3 = "sqlite3"


def simulate(
    output: Annotated[Path, typer.Argument(help="A new folder for the captures or the bag.")],
    people: Annotated[int, typer.Option(min=1, max=10_000, help="How many people.")] = 3,
    seed: Annotated[int, typer.Option(min=0, max=10**9, help="The first person's number.")] = 1,
    captures: Annotated[
        int, typer.Option(min=1, max=limits.MAX_CAPTURES, help="Stills of each person.")
    ] = 9,
    bag: Annotated[
        bool, typer.Option("--bag", help="Write a rosbag2 at 30 Hz, not stills.")
    ] = False,
    scene: Annotated[Story, typer.Option(help="What happens in the bag.")] = Story.visits,
    seconds: Annotated[
        float | None, typer.Option(help="The bag's length; by default, that of its scene.")
    ] = None,
    storage: Annotated[Storage, typer.Option(help="The bag's format.")] = Storage.mcap,
    clouds: Annotated[bool, typer.Option("--clouds", help="Bag clouds, not images.")] = False,
    width: Annotated[int, typer.Option(min=32, help="In pixels.")] = 640,
    height: Annotated[int, typer.Option(min=32, help="In pixels.")] = 480,
) -> None:
    """Write captures or a bag of simulated people, with the true poses in truth.csv."""
    limits.check_image_size(height, width)
    if not bag and (clouds or seconds is not None or (scene, storage) != ("visits", "mcap")):
        raise InputError("--scene, --seconds, --storage and --clouds describe a bag. Add --bag.")
    if seconds is not None and not 0 < seconds <= 3600:
        raise InputError(f"--seconds {seconds:g} is out of range. Give more than 0, up to 3600.")
    if output.is_file() or (output.is_dir() and any(output.iterdir())):
        raise InputError(f"{output} exists already. Remove it, or name a new folder.")
    cast, sensor = [Person(seed + index) for index in range(people)], Sensor(width, height)
    truth = [_TRUTH]
    if bag:
        from rgbd_face_ros.sources.bag_writer import write_bag

        if output.is_dir():
            output.rmdir()  # it is empty, and a bag makes its own folder
        script, usual = _script(scene, cast, stranger=Person(seed + people))
        frames = _film(script, seconds or usual, sensor, truth)
        count = write_bag(output, frames, storage.value, clouds)
    else:
        count = people * captures
        shots = (shot for person in cast for shot in views(person, captures, sensor))
        for view, frame, subject in progress(shots, "Rendering", count):
            write_capture(output / subject.person.name / view, frame)
            truth.append(_truth(f"{subject.person.name}/{view}", subject))
        write_camera(output, frame)
    with open(output / "truth.csv", "w", newline="") as file:
        csv.writer(file).writerows(truth)
    warn(f"Wrote {counted(count, 'simulated frame')} to {output}.")


def _script(story: Story, cast: list[Person], stranger: Person) -> tuple[sequences.Script, float]:
    """The script, and the seconds that it takes. The stranger comes after the last person."""
    everyone = [*cast, stranger]
    return {
        Story.visits: (sequences.visits(everyone), sequences.VISIT_SECONDS * len(everyone)),
        Story.turning: (sequences.turning(cast[0]), 4.0),
        Story.approach: (sequences.approach(cast[0]), 3.0),
        Story.crossing: (sequences.crossing(cast[0], everyone[1]), 4.0),
        Story.replacement: (sequences.replacement(cast[0], stranger), 4.0),
    }[story]


def _film(
    script: sequences.Script, seconds: float, sensor: Sensor, truth: list[list[Any]]
) -> Iterator[Frame]:
    shots = sequences.play(script, seconds, sensor)
    total = math.ceil(seconds * sequences.RATE)
    for index, (frame, scene) in enumerate(progress(shots, "Rendering", total)):
        truth += [_truth(index, subject) for subject in scene.subjects]
        yield frame


def _truth(frame: str | int, subject: Subject) -> list[Any]:
    pose = *subject.nose, subject.yaw, subject.pitch, subject.roll
    return [frame, subject.person.name, *(f"{value:.4f}" for value in pose)]
