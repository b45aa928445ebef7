"""What the commands share: options, settings, progress and warnings."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.gallery.database import default_path
from rgbd_face_ros.settings import yaml_file
from rgbd_face_ros.settings.method import Settings

if TYPE_CHECKING:
    from rgbd_face_ros.frame import Frame
    from rgbd_face_ros.gallery.store import Gallery

Item = TypeVar("Item")

GalleryOption = Annotated[
    Path | None,
    typer.Option(
        "--gallery",
        metavar="FILE",
        help="The gallery. By default that of --config, or else "
        "~/.local/share/rgbd_face_ros/gallery.db.",
    ),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="A ROS parameter file, or a packaged one: default, sparse_paper or pca_svm.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TopicOption = Annotated[
    list[str] | None,
    typer.Option(
        "--topic",
        metavar="TOPIC",
        help="Where a bag has several cameras, a topic or namespace to read. May be repeated.",
    ),
]


def load_settings(config: Path | None) -> Settings:
    return Settings() if config is None else yaml_file.load(config)


def gallery_path(gallery: Path | None, config: Path | None, must_exist: bool = False) -> Path:
    """The file to use. With `must_exist`, one that the user named has to be there."""
    configured = "" if config is None else yaml_file.load_all(config)[1].gallery
    if gallery is None and not configured:
        return default_path()
    path = Path(gallery or configured).expanduser()
    if must_exist and not path.exists():
        raise InputError(f"{path}: No such gallery. Check the path, or enrol someone into it.")
    return path


def open_gallery(gallery: Path | None, config: Path | None, must_exist: bool = False) -> "Gallery":
    from rgbd_face_ros.gallery.store import Gallery  # `list` is quicker without NumPy

    return Gallery(gallery_path(gallery, config, must_exist))


def warn(message: str) -> None:
    print(message, file=sys.stderr)


def complain(error: object) -> None:
    """An error, on one line."""
    print("rgbd-face:", *str(error).splitlines(), file=sys.stderr)


def check_sources(sources: Iterable[Path]) -> None:
    """A mistyped path is refused before any work is done."""
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: No such file or directory. Check the path.")


def bag_frames(path: Path, topics: list[str]) -> Iterator["Frame"]:
    from rgbd_face_ros.sources.bag import Bag

    bag = Bag(path, topics, warn)
    return progress(bag.frames(), path.name, bag.count)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    # Results must reach a redirected standard output, and only share a terminal with the bar.
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, total, description=escape(description))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
