"""Make the packaged reference face from the `cao` captures and their nose landmarks."""

import csv
from itertools import product
from pathlib import Path

import numpy as np
import typer
from scipy.spatial import KDTree

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.reference import PACKAGED, Reference
from rgbd_face_ros.geometry.registration import register
from rgbd_face_ros.geometry.rigid import head_pose, invert, transform
from rgbd_face_ros.sources.folder import read_capture

Scan = tuple[Array, Array]  # points and their pose
_FRONTAL = range(24, 30)


def main(data: Path, output: Path = PACKAGED) -> None:
    """DATA holds cao. If the packaged face changes, the networks must be fitted again."""
    with open(data / "cao" / "noses.csv") as file:
        scans = {row["capture"]: _scan(data / "cao", row) for row in csv.DictReader(file)}
    frontal = [scan for name, scan in scans.items() if int(name[-2:]) in _FRONTAL]
    first, _ = _settle(frontal, 4, 15)
    tree = KDTree(first.points)
    _, aligned = _settle([_from_many_angles(scan, first, tree) for scan in scans.values()], 3, 10)
    Reference.from_scans([_towards_everyone(_in_face_frame(scan)) for scan in aligned]).save(output)


def _scan(folder: Path, landmark: dict[str, str]) -> Scan:
    frame = read_capture(folder / f"{landmark['capture']}_depth.png")
    across, down = frame.camera.rays(*frame.depth.shape)
    cloud = np.dstack([frame.depth * across, frame.depth * down[:, None], frame.depth])
    row, column = int(landmark["row"]), int(landmark["column"])
    around = cloud[row - 1 : row + 2, column - 1 : column + 2].reshape(-1, 3)
    nose = np.median(around[around[:, 2] > 0], axis=0)
    return cloud[np.linalg.norm(cloud - nose, axis=2) < 0.16], head_pose(nose)


def _in_face_frame(scan: Scan) -> Array:
    return transform(invert(scan[1]), scan[0])


def _settle(scans: list[Scan], rounds: int, iterations: int) -> tuple[Reference, list[Scan]]:
    """Average, put the average's nose tip at the origin, align to it, and repeat."""
    for _ in range(rounds):
        surface = Reference.from_scans(list(map(_in_face_frame, scans))).points
        foremost = surface[:, 0].max()
        tip = np.array([foremost, 0, surface[surface[:, 0] > foremost - 0.001, 2].mean()])
        average = Reference.from_scans([_in_face_frame(scan) - tip for scan in scans])
        scans = [(points, register(points, pose, average, iterations)) for points, pose in scans]
    return average, scans


def _from_many_angles(scan: Scan, reference: Reference, tree: KDTree) -> Scan:
    points, start = scan

    def misfit(pose: Array) -> float:
        near = _in_face_frame((points[::4], pose))
        near = near[np.linalg.norm(near, axis=1) < 0.08]
        return float(np.minimum(tree.query(near)[0], 0.008).mean()) if len(near) > 50 else 1.0

    angles = product((-0.5, 0, 0.5), (-0.35, 0, 0.35))
    poses = [
        register(points[::3], head_pose(start[:3, 3], *turn), reference, 12) for turn in angles
    ]
    return points, min(poses, key=misfit)


def _towards_everyone(points: Array) -> Array:
    """A narrower head, with more nose, brow and chin.

    The eleven people of `cao` are alike, and their mouths are often open. These few amounts take
    their average about half way to the faces of `rap3df`.
    """
    x, y, z = points.T

    def bell(values: Array | float, centre: float, width: float) -> Array:
        return np.asarray(np.exp(-0.5 * ((values - centre) / width) ** 2))

    nose = 0.005 * bell(y, 0, 0.010) * bell(z, 0.02, 0.028)
    brow, chin = 0.004 * bell(z, 0.075, 0.022), 0.008 * bell(z, -0.068, 0.016)
    eyes = 0.002 * bell(abs(y), 0.035, 0.015) * bell(z, 0.035, 0.012)
    forward = (nose + bell(y, 0, 0.035) * (brow + chin) - eyes) * (x > -0.06)
    return np.column_stack([x + forward - 0.005 * bell(0, 0.02, 0.028), 0.92 * y, z])


if __name__ == "__main__":
    typer.run(main)
