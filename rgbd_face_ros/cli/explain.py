"""`rgbd-face explain`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from rgbd_face_ros.cli.options import (
    ConfigOption,
    GalleryOption,
    counted,
    load_settings,
    open_gallery,
)
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.evaluate import explain as explaining
from rgbd_face_ros.evaluate.explain_figure import draw
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.sources.folder import read_capture

_FORMATS = (".png", ".jpg", ".svg", ".pdf")


def explain(
    capture: Annotated[Path, typer.Argument(help="NAME_depth.png, or a PCD or PLY file.")],
    gallery: GalleryOption = None,
    config: ConfigOption = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="PNG, JPG, SVG or PDF.")
    ] = Path("explanation.png"),
    ply: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write each step's cloud there.")
    ] = None,
    face: Annotated[int, typer.Option(min=1, help="Which face, in order of quality.")] = 1,
) -> None:
    """Draw one picture of what each step made of a capture, and why it was named or not."""
    if output.suffix.lower() not in _FORMATS:
        raise InputError(f"{output} is not a picture's name. End it in {', '.join(_FORMATS)}.")
    if output.stem.lower().endswith(("_depth", "_color", "_colour")):
        raise InputError(f"{output} is named like a capture. Choose another --output.")
    frame = read_capture(capture)
    pipeline = Pipeline(load_settings(config), open_gallery(gallery, config, must_exist=True))
    detections = pipeline.cropper.crop(frame)
    if not detections:
        raise InputError(
            f"{capture}: No face found. Its depth must show a head within "
            f"{pipeline.settings.max_distance:g} m."
        )
    if face > len(detections):
        raise InputError(f"{capture} shows {counted(len(detections), 'face')}. Lower --face.")

    explanation = explaining.explain(pipeline, frame, detections, face - 1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # a name in another script
        draw(explanation).savefig(output)
    print(explanation.verdict(), f"Wrote {output}.", sep="\n")
    if ply is not None:
        for path in explanation.write_clouds(ply):
            print(f"Wrote {path}.")
