"""dlib, the peer: its HOG detector, five landmarks and ResNet. For benchmarks only.

pip install dlib-bin face-recognition-models
"""

import importlib.util
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.evaluate.trial import MODALITIES, Outcome
from rgbd_face_ros.frame import Array, Frame

THRESHOLD = 0.5  # the distance up to which ROS4HRI gives a name


class Dlib:
    name = "dlib"

    def __init__(self, enlarge: int) -> None:
        # Importing the models' package would need pkg_resources, which is gone from setuptools.
        package = importlib.util.find_spec("face_recognition_models")
        if package is None or importlib.util.find_spec("dlib") is None:
            raise SystemExit("--dlib needs `pip install dlib-bin face-recognition-models`.")
        import dlib

        models = Path(str(package.origin)).with_name("models")
        self._enlarge = enlarge
        self._detect = dlib.get_frontal_face_detector()
        self._landmarks = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
        self._network = dlib.face_recognition_model_v1(
            str(models / "dlib_face_recognition_resnet_model_v1.dat")
        )

    def embeddings(self, frame: Frame) -> list[Array]:
        """One for each face, the surest first."""
        if frame.color is None:
            return []
        image = frame.color
        if self._enlarge > 1:
            zoom = {"fx": self._enlarge, "fy": self._enlarge}
            image = cv2.resize(image, None, interpolation=cv2.INTER_CUBIC, **zoom)
        shapes = [self._landmarks(image, box) for box in self._detect(image, 0)]
        return [np.array(self._network.compute_face_descriptor(image, shape)) for shape in shapes]

    def each_face(self, frame: Frame) -> list[Sample]:
        return [Sample("", "", "", [], embedding) for embedding in self.embeddings(frame)]

    def sample(self, frame: Frame, person: str, condition: str) -> Sample:
        return Sample(person, condition, "", [], next(iter(self.embeddings(frame)), None))

    def trial(self, enrol: Sequence[Sample], probes: Iterable[Sample]) -> list[Outcome]:
        """The nearest enrolled capture decides."""
        offered = {each.person for each in enrol}
        stored = [each for each in enrol if each.features is not None]
        gallery = np.array([each.features for each in stored])
        outcomes = []
        for probe in probes:
            stranger = probe.person not in offered
            if probe.features is None or not stored:
                outcomes.append(Outcome(probe, stranger))
                continue
            distances = np.linalg.norm(gallery - probe.features, axis=1)
            best = stored[distances.argmin()].person
            ranks = (1.0 if best == probe.person else np.inf,) * len(MODALITIES)
            name = best if distances.min() <= THRESHOLD else None
            outcomes.append(Outcome(probe, stranger, ranks, best, name))
        return outcomes
