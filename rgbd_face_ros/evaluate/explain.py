"""What each step made of one capture, and why the face was named or not."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rgbd_face_ros import methods
from rgbd_face_ros.canonical import pca_svm, sparse_paper
from rgbd_face_ros.canonical.symmetry import fill_by_symmetry
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, CanonicalFace, Face, Frame, Identity
from rgbd_face_ros.geometry.rigid import invert, transform
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources.cloud_files import import_open3d

Cloud = tuple[Array, Array | None]  # points and their uint8 colours
_RADII = {"sparse_paper": sparse_paper.RADIUS, "pca_svm": pca_svm.RADIUS}


@dataclass(frozen=True, eq=False)
class Explanation:
    frame: Frame
    settings: Settings
    detections: list[Face]
    crop: Face  # of the face that is explained, as the method cuts it
    canonical: CanonicalFace
    identity: Identity

    def clouds(self) -> dict[str, Cloud]:
        """The crop in the camera frame, and the later steps in the face frame."""
        clouds = {"crop": (self.crop.points, self.crop.colors)}
        if self.settings.method != "pca_svm":
            points = transform(invert(self.canonical.pose), self.crop.points)
            clouds["aligned"] = (points, self.crop.colors)
            if self.settings.symmetric_filling:
                filled, colors = fill_by_symmetry(points, self.crop.colors, self.settings.delta)
                added = slice(len(points), None)
                clouds["mirrored"] = (filled[added], None if colors is None else colors[added])
        texture = self.canonical.texture.reshape(-1, 3).clip(0, 255).astype(np.uint8)
        surface = self.canonical.points.reshape(-1, 3)
        return {**clouds, "canonical": (surface, None if self.crop.colors is None else texture)}

    def write_clouds(self, folder: Path) -> list[Path]:
        """A PLY file for each cloud that has points."""
        open3d = import_open3d()
        folder.mkdir(parents=True, exist_ok=True)
        paths = []
        for name, (points, colors) in self.clouds().items():
            if len(points) == 0:
                continue
            cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float)))
            if colors is not None:
                cloud.colors = open3d.utility.Vector3dVector(colors / 255)
            paths.append(folder / f"{name}.ply")
            if not open3d.io.write_point_cloud(str(paths[-1]), cloud):
                raise InputError(f"{paths[-1]} cannot be written. Choose another folder.")
        return paths

    def verdict(self) -> str:
        identity, needed = self.identity, self.settings.min_confidence
        if identity.match is None:
            return "Unknown: nobody is enrolled. Add someone with `rgbd-face enroll`."
        # Rounded down, so that a near miss never reads as the threshold itself.
        confidence = f"confidence {int(identity.confidence * 1000) / 1000:.3f}"
        if identity.name is not None:
            return f"Named {identity.name}: {confidence} reaches min_confidence {needed:g}."
        return (
            f"Unknown: {identity.best_match} is the nearest, but {confidence} is below "
            f"min_confidence {needed:g}."
        )


def explain(pipeline: Pipeline, frame: Frame, detections: list[Face], index: int) -> Explanation:
    """Take one of a still's detections through the rest of the pipeline."""
    settings, face = pipeline.settings, detections[index]
    canonical = methods.canonicalize(face, settings)
    [identity] = pipeline.recognizer.recognize([canonical], None)
    if settings.method in _RADII:
        face = sparse_paper.crop_sphere(face, _RADII[settings.method])
    return Explanation(frame, settings, detections, face, canonical, identity)
