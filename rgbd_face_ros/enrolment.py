"""Enrolment from a stream: good and varied views of one person, and of nobody else."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rgbd_face_ros import methods
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Face
from rgbd_face_ros.geometry.rigid import head_angles
from rgbd_face_ros.recognize.evidence import probability
from rgbd_face_ros.recognizer import Recognizer
from rgbd_face_ros.settings.method import Settings

MAX_VIEWS = 18
_CELL = 12.0  # degrees; the best view in each cell of yaw and pitch is kept
# Each hint, with the ranges of yaw and pitch that satisfy it, in degrees.
_WANTED = {
    "Look straight at the camera.": ((-12, 12), (-12, 12)),
    "Turn your head slowly to your left.": ((25, 120), (-90, 90)),
    "Turn your head slowly to your right.": ((-120, -25), (-90, 90)),
    "Tilt your head slowly up.": ((-120, 120), (12, 90)),
    "Tilt your head slowly down.": ((-120, 120), (-90, -12)),
}
_NEAR = 1.1  # metres; farther off, one frame is often too noisy to confirm a face
# Counts of frames.
_SETTLED = 10  # alone for this long, a face is taken to be the one that is meant
_CROWD = 3  # fewer with a second face may be a false detection
_CONFIRMED = 3  # in a row that match the views so far, before any of them is kept
_RECONFIRMED = 10  # the same after the track was lost or in doubt
_DOUBT = 10  # in a row that do not match
_SAME_PERSON = 0.95  # not `min_confidence`: lowering that must not let a stranger in here


class _View(NamedTuple):
    face: Face
    features: Array
    angles: tuple[float, float]  # yaw and pitch, in degrees


class Enrolment:
    """Offer it each frame's faces until `done`, show `hint`, then store `faces`.

    The first face that is alone in view is the person. A track id does not prove that a later
    face is still theirs, so each must also be recognised from the views so far.
    """

    def __init__(self, settings: Settings) -> None:
        self.hint = "Stand 0.5 to 1 m from the camera, and look at it."
        self.passed_over = 0  # frames with a face that was not surely this person's
        # Only the default method is calibrated for a gallery of one.
        self._settings = Settings(reference=settings.reference)
        self._views: dict[tuple[int, ...], _View] = {}
        self._matcher: methods.Matcher | None = None
        self._run: list[_View] = []
        self._needed = _CONFIRMED
        self._frames_alone: Counter[int] = Counter()  # by track
        self._own_tracks: set[int] = set()
        self._track_id = self._crowded = self._unmatched = 0

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return 1 - len(self._missing()) / len(_WANTED)

    @property
    def done(self) -> bool:
        return not self._missing()

    @property
    def faces(self) -> list[Face]:
        """At most `MAX_VIEWS`: the most frontal, then always the one least like those before."""
        left = sorted(self._views.values(), key=lambda view: math.hypot(*view.angles))
        chosen = left[:1]
        while len(chosen) < min(len(left), MAX_VIEWS):
            gaps = [min(math.dist(one.angles, other.angles) for other in chosen) for one in left]
            chosen.append(left[int(np.argmax(gaps))])
        return [view.face for view in chosen]

    def offer(self, faces: Sequence[Face]) -> None:
        """Take one frame's faces. Raises `InputError` if it is unclear who is meant."""
        if len(faces) > 1:
            self._crowded += 1
            if self._frames_alone.total() < _SETTLED and self._crowded >= _CROWD:
                self._views.clear()
                raise InputError(
                    f"{len(faces)} faces are in view, so it is unclear who is meant. "
                    "Start again with one person alone."
                )
            self._pass_over("Someone else is in view. Waiting until you are alone.", doubt=True)
        elif faces:
            self._frames_alone[faces[0].track_id] += 1
            self._consider(faces[0])
        elif self._views:
            self.hint = "No face is in view. Look at the camera again."

    def check_recording(self) -> None:
        """In a recording nobody follows the hints, so its first face may be a passer-by's."""
        own = sum(self._frames_alone[track] for track in self._own_tracks)
        if self._frames_alone.total() > 2 * own:
            raise InputError(
                "Most of the recording may show someone other than the first face in it. Record "
                "one person alone, turning their head slowly."
            )

    def _consider(self, face: Face) -> None:
        canonical = methods.canonicalize(face, self._settings)
        yaw, pitch, _ = map(math.degrees, head_angles(canonical.pose))
        view = _View(face, methods.describe(canonical, self._settings), (yaw, pitch))
        if self._matcher is None:
            self._track_id = face.track_id
            self._keep([view])
            return
        if face.track_id != self._track_id:
            self._track_id, self._run, self._needed = face.track_id, [], _RECONFIRMED
        if probability(self._matcher.match(view.features).log_odds) < _SAME_PERSON:
            self._unmatched += 1
            doubt = self._unmatched >= _DOUBT
            cure = "Come closer." if face.pose[2, 3] > _NEAR else "Look at the camera."
            self._pass_over(f"Is that still you? {cure}" if doubt else self.hint, doubt)
            return
        self._unmatched = 0
        self._run.append(view)
        if len(self._run) >= self._needed:
            self._keep(self._run)
            self._run, self._needed = [], _CONFIRMED

    def _pass_over(self, hint: str, doubt: bool) -> None:
        self.hint, self._run = hint, []
        self.passed_over += 1
        if doubt:
            self._needed = _RECONFIRMED

    def _keep(self, views: list[_View]) -> None:
        self._own_tracks.add(self._track_id)
        for view in views:
            # A cell is split where a hint's range ends, so that a better view undoes no progress.
            cell = (*(round(angle / _CELL) for angle in view.angles), *_satisfied(view))
            if cell not in self._views or view.face.quality > self._views[cell].face.quality:
                self._views[cell] = view
        features = np.array([view.features for view in self._views.values()])
        self._matcher = methods.fit({"": features}, self._settings)
        self.hint = next(iter(self._missing()), "That is all. Thank you.")

    def _missing(self) -> list[str]:
        seen = [_satisfied(view) for view in self._views.values()]
        return [hint for index, hint in enumerate(_WANTED) if not any(s[index] for s in seen)]


def _satisfied(view: _View) -> list[bool]:
    yaw, pitch = view.angles
    return [a <= yaw <= b and c <= pitch <= d for (a, b), (c, d) in _WANTED.values()]


def duplicate_warning(recognizer: Recognizer, name: str, faces: Sequence[Face]) -> str:
    """A warning if the faces are enrolled under another name, or else "". Ask before storing."""
    if not set(recognizer.names) - {name}:
        return ""
    sample = faces[:: len(faces) // 7 + 1]
    stills = ([methods.canonicalize(face, recognizer.settings)] for face in sample)
    names = Counter(recognizer.recognize(still, None)[0].name for still in stills)
    for other, count in names.most_common():
        if other not in (None, name) and count >= len(sample) / 3:
            return (
                f"{name!r} looks like {other!r}, who is enrolled already. One person under two "
                "names may get neither: if it is the same person, forget one of them."
            )
    return ""
