"""`rgbd-face build-reference`."""

from pathlib import Path
from typing import Annotated

import typer

from rgbd_face_ros.cli.options import counted, progress, warn
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources import scans


def build_reference(
    sources: Annotated[
        list[Path], typer.Argument(help="PLY, PCD or OBJ scans, captures, or folders of them.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The reference face to write.")
    ] = Path("reference.npz"),
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Align scans of neutral faces, resample them on one grid, and average them.

    A scan may face any way, and be in metres, centimetres or millimetres.
    """
    if output.exists() and not force:
        raise InputError(f"{output} exists. Choose another --output, or add --force.")
    if not output.parent.is_dir():
        raise InputError(f"{output.parent}: No such folder. Make it, or choose another --output.")
    paths = [path for source in sources for path in scans.scans_in(source)]
    heads = []
    for path in progress(paths, "Aligning"):
        head = scans.read_scan(path)
        if head is None:
            warn(f"{path}: No face found, so it is left out.")
        else:
            heads.append(head)
    if not heads:
        raise InputError("No scan shows a face. Give life-size scans of a face or a head.")
    scans.average(heads).save(output)
    print(f"Averaged {counted(len(heads), 'scan')}. Set `reference: {output.resolve()}` to use it.")
