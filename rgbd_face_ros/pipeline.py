"""The steps from a camera frame to names, in order. Each stage is also a node.

frame --crop--> faces --canonicalize--> canonical faces --recognize--> identities
"""

from collections.abc import Iterable

import numpy as np

from rgbd_face_ros import methods
from rgbd_face_ros.detect.crop import crop_face
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Camera, Frame, Identity
from rgbd_face_ros.gallery.store import Gallery
from rgbd_face_ros.geometry.rigid import head_pose
from rgbd_face_ros.recognizer import Recognizer
from rgbd_face_ros.settings.method import Settings


class Pipeline:
    """Enrols and identifies. Without a gallery, it keeps one in memory."""

    def __init__(self, settings: Settings | None = None, gallery: Gallery | None = None) -> None:
        self.settings = settings or Settings()
        self.gallery = Gallery(None) if gallery is None else gallery
        self.cropper = Cropper(self.settings)
        self.recognizer = Recognizer(self.gallery, self.settings)

    def identify(self, frame: Frame) -> list[Identity]:
        """Who is in the frame, in order of detection quality."""
        self.recognizer.refresh()
        # Find each nose tip, and crop around it.
        faces = self.cropper.crop(frame)
        # Correct the pose, fill by symmetry, and resample depth and colour.
        canonical = [methods.canonicalize(face, self.settings) for face in faces]
        # Discriminant colour, sparse coding of depth and of texture, and fusion.
        return self.recognizer.recognize(canonical, frame.stamp)

    def enroll(self, name: str, frames: Iterable[Frame]) -> int:
        """Store the face of each frame that shows one, and say how many were stored."""
        faces = []
        for number, frame in enumerate(frames, 1):
            found = Cropper(self.settings).crop(frame)
            if len(found) > 1:
                raise InputError(f"frame {number} shows {len(found)} faces; enrol {name!r} alone")
            faces += found
        if not faces:
            raise InputError(f"no face found for {name!r}; stand 0.5 to 1.5 m from the camera")
        self.gallery.add(name, faces)
        self.recognizer.refresh()
        return len(faces)


def warm_up(settings: Settings) -> None:
    """Compile or load every kernel, so that the first real frame is as quick as the rest."""
    rows, columns = np.indices((120, 160), np.float32)
    from_middle = np.hypot(rows - 60, columns - 80)
    depth = np.where(from_middle < 25, 1 + from_middle**2 / 8000, 0).astype(np.float32)
    color = np.dstack([rows, columns, from_middle]).astype(np.uint8)
    frame = Frame(depth, Camera(260.0, 260.0, 80.0, 60.0), color)
    Cropper(settings).crop(frame)
    features = methods.features(crop_face(frame, head_pose((0, 0, 1)), 1.0, 0), settings)
    methods.fit({"a": features[None], "b": features[None]}, settings).match(features)
