"""`rgbd-face list`."""

import json

from rgbd_face_ros.cli.options import (
    ConfigOption,
    GalleryOption,
    JsonOption,
    counted,
    gallery_path,
    warn,
)
from rgbd_face_ros.gallery.database import Database


def list_people(
    gallery: GalleryOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show who is enrolled, with the number of their captures."""
    path = gallery_path(gallery, config, must_exist=True)
    people = Database(path).people()
    if as_json:
        print(json.dumps([{"name": name, "captures": count} for name, count in people.items()]))
    elif people:
        print("\n".join(f"{name}\t{counted(count, 'capture')}" for name, count in people.items()))
    if not people:
        warn(f"Nobody is enrolled in {path}. Add someone with `rgbd-face enroll`.")
