"""`rgbd-face identify`."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from rgbd_face_ros.cli import options
from rgbd_face_ros.cli.options import ConfigOption, GalleryOption, JsonOption, TopicOption
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Frame, Identity
from rgbd_face_ros.geometry.rigid import quaternion
from rgbd_face_ros.pipeline import Pipeline, warm_up
from rgbd_face_ros.sources.inputs import is_bag, read_ahead, stills


def identify(
    sources: Annotated[
        list[Path], typer.Argument(help="Captures, PCD or PLY files, folders of them, or bags.")
    ],
    gallery: GalleryOption = None,
    config: ConfigOption = None,
    topic: TopicOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the faces in each frame. Files are separate stills; a bag's frames are tracked."""
    settings = options.load_settings(config)
    people = options.open_gallery(gallery, config, must_exist=True)
    options.check_sources(sources)
    pipeline = Pipeline(settings, people)
    if not pipeline.recognizer.names:
        options.warn(f"Nobody is enrolled in {people.path}. Add someone with `rgbd-face enroll`.")
    warm_up(settings)
    failed = False
    for index, source in enumerate(sources):
        if index and is_bag(source):
            pipeline = Pipeline(settings, people)  # no track or evidence passes between bags
        for label, frame in _frames(source, topic or []):
            if isinstance(frame, InputError):
                options.complain(frame)
                failed = True
                continue
            start = time.perf_counter()
            faces = pipeline.identify(frame)
            milliseconds = 1000 * (time.perf_counter() - start)
            line = _json(label, milliseconds, faces) if as_json else _text(label, frame, faces)
            print(line, flush=True)
    if failed:
        raise typer.Exit(1)


def _frames(source: Path, topics: list[str]) -> Iterator[tuple[str, Frame | InputError]]:
    """One unreadable still does not cost the results of the others."""
    if is_bag(source):
        for frame in options.bag_frames(source, topics):
            yield str(source), frame
        return
    paths = stills(source)
    for path, still in options.progress(read_ahead(paths), source.name, len(paths)):
        yield str(path), still


def _json(source: str, milliseconds: float, faces: list[Identity]) -> str:
    def described(face: Identity) -> dict[str, Any]:
        return {
            "track_id": int(face.track_id),
            "name": face.name,
            "best_match": face.best_match,
            "confidence": round(float(face.confidence), 4),
            "position": face.pose[:3, 3].round(5).tolist(),
            "orientation": quaternion(face.pose).round(6).tolist(),
        }

    record = {"source": source, "milliseconds": round(milliseconds, 2)}
    return json.dumps(record | {"faces": [described(face) for face in faces]})


def _text(source: str, frame: Frame, faces: list[Identity]) -> str:
    def described(face: Identity) -> str:
        if face.name is not None:
            return f"{face.name} ({face.confidence:.2f})"
        if face.best_match is None:
            return "unknown"
        return f"unknown (nearest {face.best_match}, {face.confidence:.2f})"

    when = "" if frame.stamp is None else f" at {frame.stamp:.3f} s"
    return f"{source}{when}: {', '.join(map(described, faces)) or 'no face'}"
