"""`rgbd-face forget`, `rename` and `merge`."""

from pathlib import Path
from typing import Annotated

import typer

from rgbd_face_ros.cli.options import ConfigOption, GalleryOption, counted, open_gallery

Name = Annotated[str, typer.Argument(help="As `rgbd-face list` shows it.")]


def forget(name: Name, gallery: GalleryOption = None, config: ConfigOption = None) -> None:
    """Erase a person's name, faces and features from the gallery, for good."""
    captures = open_gallery(gallery, config, must_exist=True).forget(name)
    print(f"Forgot {name} ({counted(captures, 'capture')}).")


def rename(
    name: Name, new_name: str, gallery: GalleryOption = None, config: ConfigOption = None
) -> None:
    """Change a person's name."""
    open_gallery(gallery, config, must_exist=True).rename(name, new_name)
    print(f"Renamed {name} to {new_name}.")


def merge(
    other: Annotated[Path, typer.Argument(help="The gallery to take people from.")],
    gallery: GalleryOption = None,
    config: ConfigOption = None,
    same_people: Annotated[
        bool, typer.Option("--same-people", help="A name in both galleries is the same person.")
    ] = False,
) -> None:
    """Add the people of another gallery. Merging into a new file makes a copy."""
    source = open_gallery(other, None, must_exist=True)
    target = open_gallery(gallery, config)
    gained = [count for count in target.merge(source, same_people).values() if count]
    people = counted(len(gained), "person", "people")
    print(f"Added {counted(sum(gained), 'capture')} of {people} to {target.path}.")
