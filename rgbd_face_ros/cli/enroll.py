"""`rgbd-face enroll`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rgbd_face_ros import limits, methods
from rgbd_face_ros.cli import options
from rgbd_face_ros.cli.options import ConfigOption, GalleryOption, TopicOption, counted, warn
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.enrolment import Enrolment, duplicate_warning
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Face
from rgbd_face_ros.pipeline import warm_up
from rgbd_face_ros.recognizer import Recognizer
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources import folder
from rgbd_face_ros.sources.inputs import is_bag, read_ahead, stills


def enroll(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            help="A folder with a subfolder a person. With --name: captures, PCD or PLY files, "
            "folders of them, or bags."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The one person whom the sources show.")] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Take faces from the running graph.")
    ] = False,
    namespace: Annotated[str, typer.Option(help="The graph's namespace, for --live.")] = "",
    timeout: Annotated[float, typer.Option(min=1, help="Seconds allowed for --live.")] = 60,
    gallery: GalleryOption = None,
    config: ConfigOption = None,
    topic: TopicOption = None,
) -> None:
    """Store people's faces. Enrolling a known name again adds to that person."""
    if live == bool(sources):
        raise InputError("Give either captures or a bag to enrol from, or --name NAME --live.")
    settings = options.load_settings(config)
    options.check_sources(sources or [])
    people = _people(sources or [], name)
    store = options.open_gallery(gallery, config)
    enrolled_before = Recognizer(store, settings)
    failed = False
    for person, paths in people.items():
        try:
            if live:
                faces = _live(settings, namespace, timeout)
            else:
                faces = _from_files(person, paths, settings, topic or [])
        except InputError as error:
            options.complain(f"{error} Nothing was stored for {person!r}.")
            failed = True
            continue
        if warning := duplicate_warning(enrolled_before, person, faces):
            warn(warning)
        added = store.add(person, faces)
        repeats = f", and {len(faces) - added} stored before" if added < len(faces) else ""
        print(f"Enrolled {person}: {counted(added, 'capture')}{repeats}.", flush=True)
    # Cached now, the features are ready when a recognizer starts.
    store.features(methods.feature_key(settings), partial(methods.features, settings=settings))
    if failed:
        raise typer.Exit(1)


def _people(sources: list[Path], name: str | None) -> dict[str, list[Path]]:
    if name is not None:
        return {limits.checked_name(name): sources}
    if not sources or any(is_bag(each) or not each.is_dir() for each in sources):
        raise InputError("Say who this is with --name, or give a folder with a subfolder a person.")
    people: dict[str, list[Path]] = {}
    for source in sources:
        for person, paths in folder.people(source).items():
            people.setdefault(person, []).extend(paths)
    return people


def _from_files(
    name: str, sources: list[Path], settings: Settings, topics: list[str]
) -> list[Face]:
    faces: list[Face] = []
    paths = [path for source in sources if not is_bag(source) for path in stills(source)]
    cropper = Cropper(settings)
    for path, frame in options.progress(read_ahead(paths), name, len(paths)):
        if isinstance(frame, InputError):
            raise frame
        found = cropper.crop(frame)
        if len(found) == 1:
            faces += found
        else:
            warn(f"{path} shows {len(found) or 'no'} faces, and is skipped.")
    for source in filter(is_bag, sources):
        enrolment, cropper = Enrolment(settings), Cropper(settings)
        for frame in options.bag_frames(source, topics):
            enrolment.offer(cropper.crop(frame))
        enrolment.check_recording()
        if enrolment.passed_over:
            frames = counted(enrolment.passed_over, "frame")
            warn(f"{source}: left out {frames} that may show someone else.")
        faces += enrolment.faces
    if not faces:
        raise InputError("No capture shows exactly one face. Capture them alone, at 0.5 to 1.5 m.")
    return faces


def _live(settings: Settings, namespace: str, timeout: float) -> list[Face]:
    try:
        from rgbd_face_ros.nodes.live import cropped_faces
    except ImportError as error:
        raise InputError(f"--live needs ROS 2 ({error}). Source the workspace first.") from None
    warm_up(settings)
    enrolment, shown = Enrolment(settings), ""
    deadline = time.monotonic() + timeout
    for faces, _ in cropped_faces(namespace):
        enrolment.offer(faces)
        status = f"[{'#' * round(10 * enrolment.progress):.<10}] {enrolment.hint}"
        if status != shown:
            warn(shown := status)
        if enrolment.done:
            return enrolment.faces
        if time.monotonic() > deadline:
            break
    raise InputError(f"Time ran out at {enrolment.progress:.0%}. Try again, or raise --timeout.")
