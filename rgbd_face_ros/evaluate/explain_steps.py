"""One panel for each step from a frame to a canonical face."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from rgbd_face_ros.canonical import pca_svm
from rgbd_face_ros.canonical.median_filter import zero_elimination_median
from rgbd_face_ros.evaluate.explain import Cloud, Explanation
from rgbd_face_ros.frame import Array, Camera
from rgbd_face_ros.geometry.rigid import facing_camera, head_angles, transform
from rgbd_face_ros.recognize import cells
from rgbd_face_ros.recognize.color_space import DARK
from rgbd_face_ros.recognize.pca_svm import images

_DEPTH_COLORS = "viridis"
_AXIS_LENGTH = 0.08


def picture(axes: Axes, title: str, image: Array, **options: Any) -> None:
    axes.imshow(image, interpolation="nearest", **options)
    axes.set(title=title, xticks=[], yticks=[])


def note(axes: Axes, title: str, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", color="0.4", transform=axes.transAxes)
    axes.set(title=title, xticks=[], yticks=[])


def detection(axes: Axes, explanation: Explanation) -> None:
    frame, pose = explanation.frame, explanation.canonical.pose
    yaw, pitch, roll = np.degrees(head_angles(pose)).round().astype(int)
    title = f"Detection: yaw {yaw}°, pitch {pitch}°, roll {roll}°"
    if frame.color is not None and frame.color.mean() > DARK:
        picture(axes, title, frame.color)
    else:
        picture(axes, title, -np.ma.masked_equal(frame.depth, 0), cmap=_DEPTH_COLORS)
    axes.autoscale(False)
    for number, face in enumerate(explanation.detections, 1):
        pixels = _pixels(frame.camera, face.points)
        corner, size = pixels.min(axis=0), np.ptp(pixels, axis=0)
        axes.add_patch(Rectangle(tuple(corner), *size, fill=False, color="orange"))
        axes.text(corner[0], corner[1], f"{number}", va="bottom", color="orange", weight="bold")
    for axis, color in zip(np.eye(3), "rgb", strict=True):
        ends = transform(pose, np.array([np.zeros(3), axis * _AXIS_LENGTH]))
        axes.plot(*_pixels(frame.camera, ends).T, color=color)


def crop(axes: Axes, explanation: Explanation) -> None:
    points, colors = explanation.clouds()["crop"]
    nose = explanation.crop.pose[:3, 3]
    _scatter(
        axes,
        f"Crop: {len(points):,} points",
        ((points - nose) @ facing_camera(nose)[:3, :3], colors),
    )


def aligned(axes: Axes, explanation: Explanation) -> None:
    _scatter(axes, "Aligned to the reference", explanation.clouds()["aligned"])


def mirrored(axes: Axes, explanation: Explanation) -> None:
    clouds = explanation.clouds()
    if "mirrored" not in clouds:
        note(axes, "Mirrored points", "symmetric_filling is off")
        return
    added = clouds["mirrored"][0]
    _scatter(axes, f"Mirrored: {len(added):,} points", clouds["aligned"])
    axes.scatter(added[:, 1], added[:, 2], s=4, color="C0", linewidths=0)


def median_filter(before: Axes, after: Axes, explanation: Explanation) -> None:
    depth = pca_svm.face_image(explanation.crop).depth
    filled = zero_elimination_median(depth, pca_svm.MEDIAN_PASSES)
    picture(before, "Depth, with holes", -np.ma.masked_equal(depth, 0), cmap=_DEPTH_COLORS)
    picture(after, "Median filtered", -np.ma.masked_equal(filled, 0), cmap=_DEPTH_COLORS)


def canonical(depth: Axes, texture: Axes, explanation: Explanation) -> None:
    face, method = explanation.canonical, explanation.settings.method
    height = face.points[..., 0]
    if method == "pca_svm":
        height = images(face)[0]
    low, high = np.percentile(height[face.weight >= face.weight.mean()], [1, 100])
    size = "{} x {}".format(*height.shape)
    picture(depth, f"Canonical depth, {size}", height, cmap=_DEPTH_COLORS, vmin=low, vmax=high)
    if explanation.crop.colors is None:
        note(texture, "Canonical texture", "no colour")
    else:
        picture(texture, "Canonical texture", face.texture.clip(0, 255).astype(np.uint8))


def channels(panels: list[Axes], explanation: Explanation) -> None:
    """The gallery's DCS, or the default's planes, which its fitted networks mix in place of it."""
    titles = [f"DCS channel {number}" for number in (1, 2, 3)]
    match, planes = explanation.identity.match, np.zeros((3, 1, 1))
    if explanation.settings.method == "default":
        titles = ["Brightness", "Red against green", "Yellow against blue"]
        half = cells.cells(explanation.canonical)[cells.HALF]
        if cells.picture_quality(half, cells.trust(half)) > 0:
            planes = cells.texture_planes(half, cells.trust(half))[[0, 2, 3]]
            planes = np.dstack([planes[..., ::-1], planes])
    elif match is not None:
        planes = np.moveaxis(match.details["channels"], 2, 0)
    for axes, title, plane in zip(panels, titles, planes, strict=True):
        if plane.any():
            picture(axes, title, plane, cmap="gray")
        else:
            note(axes, title, "no colour to compare")


def _scatter(axes: Axes, title: str, cloud: Cloud) -> None:
    """Points as seen from +x, the nearest drawn last."""
    points, colors = cloud
    order = np.argsort(points[:, 0])
    x, y, z = points[order].T
    reach = 1.05 * max(float(np.abs(points[:, 1:]).max()), 0.08)
    if colors is None or colors.mean() <= DARK:
        axes.scatter(y, z, s=7, c=x, cmap="gray", linewidths=0)
    else:
        axes.scatter(y, z, s=7, c=colors[order] / 255, linewidths=0)
    axes.set(title=title, xticks=[], yticks=[], xlim=(-reach, reach), ylim=(-reach, reach))
    axes.set_aspect("equal")


def _pixels(camera: Camera, points: Array) -> Array:
    pixels: Array = points[:, :2] / points[:, 2:] * [camera.fx, camera.fy] + [camera.cx, camera.cy]
    return pixels
