"""Scans of heads in any orientation and unit, aligned with Open3D and averaged into a reference."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from rgbd_face_ros import limits
from rgbd_face_ros.canonical.median_filter import zero_elimination_median
from rgbd_face_ros.detect.cropper import Cropper
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.frame import Array, Camera, Frame
from rgbd_face_ros.geometry.reference import Reference, load_reference
from rgbd_face_ros.geometry.rigid import compose, invert, transform
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources.cloud_files import import_open3d, read_cloud
from rgbd_face_ros.sources.folder import read_capture

SCAN_SUFFIXES = (".ply", ".pcd", ".obj")
_SPACING = 0.002
_MESH_SAMPLES = 300_000
_FACE_RADIUS, _HEAD_RADIUS = 0.09, 0.25  # about the nose tip
_PAIRING_DISTANCE = 0.01
_LEAST_OVERLAP = 0.8  # of the scan's face with the packaged reference
_VIEWING_DISTANCE = 0.9
_CAMERA = Camera(250.0, 250.0, 250.5, 250.5)
_ROUNDS = 2


def scans_in(source: Path) -> list[Path]:
    """The file itself, or the scans and captures in and below a folder."""
    if not source.is_dir():
        return [source]
    endings = ("_depth.png", *SCAN_SUFFIXES)
    files = (path for path in source.rglob("[!.]*") if path.name.lower().endswith(endings))
    if found := sorted(files):
        return found
    raise InputError(f"{source} holds no scans. They are PLY, PCD, OBJ or NAME_depth.png files.")


def read_scan(path: Path) -> Array | None:
    """The head in a capture, point cloud or mesh, in the face frame. None if there is no face."""
    if path.suffix.lower() in SCAN_SUFFIXES:
        candidates = list(_faces_from_all_sides(_read_points(path)))
    else:
        faces = Cropper(Settings()).crop(read_capture(path))[:1]
        candidates = [transform(invert(face.pose), face.points) for face in faces]
    fits = [(_register(points, load_reference()), points) for points in candidates]
    fits = [(fit, points) for fit, points in fits if fit.fitness >= _LEAST_OVERLAP]
    if not fits:
        return None
    fit, points = min(fits, key=lambda each: each[0].inlier_rmse / each[0].fitness ** 4)
    return transform(fit.transformation, points)


def average(scans: Sequence[Array]) -> Reference:
    """Average, align each scan to that average, and average again."""
    reference = Reference.from_scans(scans)
    for _ in range(_ROUNDS):
        scans = [transform(_register(scan, reference).transformation, scan) for scan in scans]
        reference = Reference.from_scans(scans)
    return reference


def _read_points(path: Path) -> Array:
    """Metres, evenly spaced."""
    limits.check_file(path, limits.MAX_CLOUD_BYTES)
    open3d, suffix = import_open3d(), path.suffix.lower()
    points = np.zeros((0, 3)) if suffix == ".obj" else read_cloud(path)[0].reshape(-1, 3)
    mesh = open3d.geometry.TriangleMesh()
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        if suffix == ".ply":
            mesh = open3d.io.read_triangle_mesh(str(path))
        elif suffix == ".obj":  # as a model, since the mesh reader drops quadrilaterals
            mesh = sum(
                (part.mesh for part in open3d.io.read_triangle_model(str(path)).meshes), mesh
            )
    triangles = np.asarray(mesh.triangles)
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(mesh.vertices):
        raise InputError(f"{path} has triangles without vertices. Export it again.")
    if 0 < mesh.get_surface_area() < np.inf:  # a mesh's vertices alone may lie far apart
        open3d.utility.random.seed(0)
        points = np.array(mesh.sample_points_uniformly(_MESH_SAMPLES).points)
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]  # both mark holes
    if len(points) < 100:
        raise InputError(f"{path} holds no scan that Open3D can read. Export it again as PLY.")
    # A face spreads over 0.05 m and a room over 2, so the unit shows in the numbers.
    offsets = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    spread = float(np.median(offsets))
    scale = 1.0 if spread < 3 else 0.01 if spread < 30 else 0.001
    near = points[offsets * scale < limits.MAX_DEPTH] * scale
    if len(near) < 100 or spread * scale < 0.01:
        raise InputError(
            f"{path} is not life size. Scale it to metres, centimetres or millimetres."
        )
    return np.array(_cloud(near).voxel_down_sample(_SPACING).points)


def _faces_from_all_sides(points: Array) -> Iterator[Array]:
    """Show the scan to the detector from each side, each way up, and as its own camera saw it."""
    middle = np.median(points, axis=0)
    views = [np.eye(4)] if middle[2] > max(0.3, *np.abs(middle[:2])) else []
    square = Rotation.create_group("O")
    for turn in [*square.as_matrix(), *(Rotation.from_euler("z", np.pi / 4) * square).as_matrix()]:
        views.append(compose(turn, np.array([0, 0, _VIEWING_DISTANCE]) - turn @ middle))
    for view in views:
        seen = transform(view, points)
        for face in Cropper(Settings()).crop(_picture(seen))[:1]:
            head = transform(invert(face.pose), seen)
            yield head[np.linalg.norm(head, axis=1) < _HEAD_RADIUS]


def _picture(points: Array) -> Frame:
    """A depth image so coarse that the back of a head does not show between the points."""
    side = int(2 * _CAMERA.cx + 1)
    points = points[points[:, 2] > np.abs(points[:, :2]).max(axis=1)]
    columns, rows = (points[:, :2] / points[:, 2:] * _CAMERA.fx + side / 2).astype(int).T
    depth = np.full((side, side), np.inf, np.float32)
    np.minimum.at(depth, (rows, columns), points[:, 2].astype(np.float32))
    depth[np.isinf(depth)] = 0
    return Frame(zero_elimination_median(depth, 1), _CAMERA)


def _register(scan: Array, reference: Reference) -> Any:
    open3d = import_open3d()
    registration = open3d.pipelines.registration
    target = _cloud(reference.points)
    target.normals = open3d.utility.Vector3dVector(reference.normals.astype(np.float64))
    face = _cloud(scan[np.linalg.norm(scan, axis=1) < _FACE_RADIUS])
    method = registration.TransformationEstimationPointToPlane()
    return registration.registration_icp(face, target, _PAIRING_DISTANCE, np.eye(4), method)


def _cloud(points: Array) -> Any:
    open3d = import_open3d()
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(np.float64)))
