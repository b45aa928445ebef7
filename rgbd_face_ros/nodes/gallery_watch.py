"""Keeps a recognizer in step with the gallery's file and the settings, off the stream's thread."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from rgbd_face_ros import methods
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import CanonicalFace, Face, Identity
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.reference import load_reference
from rgbd_face_ros.geometry.rigid import head_pose, transform
from rgbd_face_ros.nodes.health import Health
from rgbd_face_ros.recognizer import Recognizer
from rgbd_face_ros.settings.method import Settings

_POLL = 0.2  # seconds between looks at the file
_PATIENCE = 1.0  # seconds for which one frame waits for features under new settings


class GalleryWatch:
    def __init__(self, path: str | Path, settings: Settings, health: Health) -> None:
        self.path, self.settings, self._health = path, settings, health
        self._gallery: Gallery | None = None
        self.recognizer: Recognizer | None = None
        self._refreshing = threading.Lock()
        self._wake, self._refreshed, self._stopped = (threading.Event() for _ in range(3))

    def gallery(self) -> Gallery:
        """Raises `InputError` for as long as the file cannot be used."""
        if self._gallery is None:
            self._gallery = Gallery(self.path)
        return self._gallery

    def start(self) -> None:
        self.refresh()
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=[self._stopped], daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()

    def recognize(
        self, faces: Sequence[CanonicalFace], stamp: float | None, settings: Settings
    ) -> list[Identity]:
        """Everyone is unknown until the gallery has been made canonical as these faces were."""
        if settings != self.settings:
            self.settings = settings
            self._refreshed.clear()
            self._wake.set()
            self._refreshed.wait(_PATIENCE)
        recognizer = self.recognizer
        if recognizer and recognizer.settings.canonical() == settings.canonical():
            _check_grids(faces, settings)
            return recognizer.recognize(faces, stamp)
        if recognizer:
            self._health.warn("Nobody is named until the gallery has followed the new settings.")
        return [Identity(face.track_id, None, None, 0.0, face.pose) for face in faces]

    def refresh(self) -> None:
        with self._refreshing:
            settings, recognizer = self.settings, self.recognizer
            try:
                if recognizer and recognizer.settings.canonical() == settings.canonical():
                    recognizer.refresh(settings)
                else:  # a new one, so that no frame in progress meets other features
                    recognizer = self.recognizer = Recognizer(self.gallery(), settings)
                if not recognizer.names:
                    self._health.warn(
                        f"Nobody is enrolled in {self.path}. Face the camera, and run: "
                        f"rgbd-face enroll --live --name NAME --gallery '{self.path}'"
                    )
            except Exception as error:  # whoever is named might have been forgotten meanwhile
                self._gallery = self.recognizer = None
                self._health.refuse(error)
            if settings == self.settings:
                self._refreshed.set()

    def _run(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            self._wake.wait(_POLL if self.recognizer else 5 * _POLL)
            self._wake.clear()
            self.refresh()


def _check_grids(faces: Sequence[CanonicalFace], settings: Settings) -> None:
    """Kernels check no bounds, so a grid from another version must not reach them."""
    for rows, columns, _ in set(map(_sizes, faces)) - {_expected_sizes(settings)}:
        raise InputError(f"A face of {rows} x {columns} cells does not fit. Run one version.")


def _sizes(face: CanonicalFace) -> tuple[int, ...]:
    return *face.weight.shape, 0 if face.witness is None else len(face.witness)


@lru_cache(maxsize=1)
def _expected_sizes(settings: Settings) -> tuple[int, ...]:
    pose = head_pose((0, 0, 1))
    points = transform(pose, load_reference(settings.reference).points).astype("float32")
    return _sizes(methods.canonicalize(Face(points, None, pose), settings))
