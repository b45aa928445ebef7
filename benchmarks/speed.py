"""The speed of the library and the command line, on one thread.

    python benchmarks/speed.py [--dlib] [--data DATA] [--quick]

It needs about 3 GB in the temporary folder. DATA, as for accuracy.py, adds real frames.
"""

import platform
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from peer import Dlib
from speed_commands import command_table, source_table
from speed_frames import ONE, frame_table, stills
from speed_gallery import enrol_one_more, gallery_table, grow, relative
from stopwatch import use_one_thread

from rgbd_face_ros.cli.options import progress
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.pipeline import Pipeline, warm_up
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import VIEWS, still
from rgbd_face_ros.sources.folder import write_camera, write_capture

PEOPLE, CAPTURES = 52, 18
FILES = 1000


def enrol(gallery: Gallery, folder: Path | None) -> None:
    """Store 52 people x 18 faces. With a folder, also write 1,000 captures there."""
    poses = list(VIEWS.values())[:12]
    cropper = Cropper(Settings())
    for seed in progress(range(PEOPLE if folder is None else FILES // CAPTURES + 1), "Enrolling"):
        person = Person(seed)
        frames = [still(person, each, **poses[each % len(poses)])[0] for each in range(CAPTURES)]
        if seed < PEOPLE:
            gallery.add(person.name, [face for each in frames for face in cropper.crop(each)[:1]])
        if folder is not None:
            write_camera(folder, frames[0])
            for index, frame in enumerate(frames[: FILES - seed * CAPTURES]):
                write_capture(folder / person.name / str(index), frame)


def main(
    dlib: Annotated[bool, typer.Option(help="Time dlib on the same frames.")] = False,
    data: Annotated[Path | None, typer.Option(help="The folder of real captures.")] = None,
    quick: Annotated[bool, typer.Option(help="Only the default method's frames.")] = False,
) -> None:
    peer = Dlib(enlarge=1) if dlib else None
    warm_up(Settings())
    use_one_thread()
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{next(iter(models), platform.machine())}, Python {platform.python_version()}.")
    with TemporaryDirectory() as name:
        work = Path(name)
        folder, small, large = work / "captures", work / "small.db", work / "large.db"
        gallery = Gallery(small)
        enrol(gallery, None if quick else folder)
        print(f"{sum(gallery.people().values())} captures of {PEOPLE} people are enrolled.")
        frame_table(Pipeline(Settings(), gallery), peer, data, papers=not quick)
        if quick:
            return
        frames = stills(ONE, count=12)
        grow(gallery, large)
        gallery_table(small, large, frames, dlib)
        command_table(work, folder, small, large)
        source_table(work, folder, frames)
        enrol_one_more(large, relative(gallery.faces(Person(0).name), 0), frames)


if __name__ == "__main__":
    typer.run(main)
