"""Tells apart what a user may give as a source: captures, folders of them, and bags."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Frame
from rgbd_face_ros.sources.folder import captures, read_capture

_BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".active")


def is_bag(path: Path) -> bool:
    if path.is_dir():
        parts = (each for suffix in ("mcap", "db3") for each in path.glob(f"*.{suffix}*"))
        return any(parts)
    return path.suffix.lower() in _BAG_SUFFIXES or path.name == "metadata.yaml"


def stills(path: Path) -> list[Path]:
    return captures(path) if path.is_dir() else [path]


def read_ahead(paths: Iterable[Path]) -> Iterator[tuple[Path, Frame | InputError]]:
    """Each still, or why it is unreadable. Decoding takes longer than finding a face in it."""

    def read(path: Path) -> tuple[Path, Frame | InputError]:
        try:
            return path, read_capture(path)
        except InputError as error:
            return path, error

    with ThreadPoolExecutor(2) as pool:
        ahead: deque[Future[tuple[Path, Frame | InputError]]] = deque()
        for path in paths:
            ahead.append(pool.submit(read, path))
            if len(ahead) > 4:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
