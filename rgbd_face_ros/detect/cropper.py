"""The first stage: find the faces of a frame, follow them, and cut them out."""

import math

from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.detect.search import follow_faces, search_faces
from rgbd_face_ros.detect.tracks import Tracker
from rgbd_face_ros.frame import Face, Frame
from rgbd_face_ros.settings.method import Settings

_SEARCH_EVERY = 0.12  # seconds between searches for newcomers, while faces are being followed


class Cropper:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._tracker = Tracker()
        self._searched = -math.inf

    def crop(self, frame: Frame) -> list[Face]:
        """The faces in order of quality. A frame without a stamp is a still, and is not tracked."""
        stamp, most = frame.stamp, self.settings.max_faces
        if stamp is None:
            found = search_faces(frame, self.settings.max_distance, [])[:most]
            ids = list(range(1, len(found) + 1))
        else:
            expected = self._tracker.expected(stamp)
            found = follow_faces(frame, self.settings.max_distance, expected)
            all_followed = 0 < len(found) == len(expected)
            if not (all_followed and 0 < stamp - self._searched < _SEARCH_EVERY):
                found = search_faces(frame, self.settings.max_distance, found)[:most]
                self._searched = stamp
            ids = self._tracker.assign([face.pose for face in found], stamp)
        return [
            crop_face(frame, face.pose, 1 / (1 + math.exp(-face.log_odds)), track_id)
            for face, track_id in zip(found, ids, strict=True)
        ]
