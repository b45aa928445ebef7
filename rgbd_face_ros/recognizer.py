"""The last stage: compare canonical faces with a gallery that may change meanwhile."""

from collections.abc import Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple

from rgbd_face_ros import methods
from rgbd_face_ros.frame import CanonicalFace, Identity
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.recognize.evidence import Evidence, decide
from rgbd_face_ros.settings.method import Settings

_KEEP_EVIDENCE = 1.0  # seconds after a track was last seen


class _Loaded(NamedTuple):
    """Replaced as a whole, so that `recognize` needs no lock."""

    settings: Settings
    names: tuple[str, ...]
    matcher: methods.Matcher | None
    evidence: dict[int, Evidence]


class Recognizer:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self._gallery = gallery
        self._refreshing = Lock()
        self._loaded = self._load(settings)

    @property
    def settings(self) -> Settings:
        return self._loaded.settings

    @property
    def names(self) -> tuple[str, ...]:
        return self._loaded.names

    def refresh(self, settings: Settings | None = None) -> bool:
        """Take up new settings or a changed gallery, if any. Another thread may call this."""
        with self._refreshing:
            settings = settings or self.settings
            if settings == self.settings and not self._gallery.changed():
                return False
            loaded = self._load(settings)
            # Names that still stand are kept. Other tracks start afresh: one may be the newcomer.
            tracks = self._loaded.evidence.copy().items()
            loaded.evidence.update((id, each) for id, each in tracks if each.name in loaded.names)
            self._loaded = loaded
            return True

    def recognize(self, faces: Sequence[CanonicalFace], stamp: float | None) -> list[Identity]:
        """Call this for every frame. With a stamp, evidence is gathered along each track."""
        settings, _, matcher, evidence = self._loaded
        if matcher is None:
            return [Identity(face.track_id, None, None, 0.0, face.pose) for face in faces]
        matches = [(face, matcher.match(methods.describe(face, settings))) for face in faces]
        if stamp is None:
            return [decide(face, match, settings.min_confidence) for face, match in matches]
        for track_id in list(evidence):
            if not 0 <= stamp - evidence[track_id].stamp <= _KEEP_EVIDENCE:
                del evidence[track_id]
        return [
            evidence.setdefault(face.track_id, Evidence(stamp)).decide(
                face, match, stamp, settings.min_confidence
            )
            for face, match in matches
        ]

    def _load(self, settings: Settings) -> _Loaded:
        compute = partial(methods.features, settings=settings)
        people = self._gallery.features(methods.feature_key(settings), compute)
        matcher = methods.fit(people, settings) if people else None
        return _Loaded(settings, tuple(people), matcher, {})
