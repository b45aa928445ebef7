"""The report's pictures, as PNG files in memory. None of them holds a user's text."""

import io
from typing import Any

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.frame import Array, Frame

_COLORS = {"depth": "#0072b2", "texture": "#d55e00", "fused": "#111111"}
_TILE = 128  # pixels
_TILE_METRES = 0.3


def cmc_chart(curves: dict[str, list[float]]) -> bytes:
    axes = _axes("rank", "true person at this rank or better, %")
    for modality, rates in curves.items():
        axes.plot(range(1, len(rates) + 1), rates, ".-", label=modality, color=_COLORS[modality])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _png(axes)


def open_set_chart(curve: dict[str, list[float]], overall: dict[str, Any]) -> bytes:
    axes = _axes("strangers given a name, %", "enrolled people named rightly, %")
    rates = curve["strangers_named"], curve["named"]
    axes.step(*rates, where="post", color=_COLORS["fused"], label="any threshold")
    here = overall["strangers_named"], overall["named"]
    axes.plot(*here, "o", color=_COLORS["texture"], label="min_confidence", clip_on=False)
    axes.set_xscale("symlog", linthresh=1, linscale=0.5)
    axes.set_xticks([0, 1, 3, 10, 30, 100], ["0", "1", "3", "10", "30", "100"])
    axes.set(xlim=(-0.05, 100), ylim=(0, 102))
    return _png(axes)


def thumbnail(sample: Sample, frame: Frame) -> bytes:
    """Colour beside depth: round the face that was found, or else the whole frame."""
    rows, columns = frame.depth.shape
    measured = frame.depth[frame.depth > 0]
    u, v, side = columns / 2, rows / 2, float(max(rows, columns))
    nearest, span = (measured.min(), np.ptp(measured)) if measured.size else (0, 0)
    if sample.faces:
        (x, y, z), camera = sample.faces[0].pose[:3, 3], frame.camera
        u, v = camera.fx * x / z + camera.cx, camera.fy * y / z + camera.cy
        side, nearest, span = camera.fx * _TILE_METRES / z, z - 0.05, 0.25
    levels = np.clip(255 * (1 - (frame.depth - nearest) / (span + 1e-6)), 0, 255).astype(np.uint8)
    depth = cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS) * (frame.depth > 0)[..., None]
    color = np.zeros_like(depth) if frame.color is None else frame.color[..., ::-1]
    zoom = _TILE / side
    move: Array = np.array([[zoom, 0, _TILE / 2 - zoom * u], [0, zoom, _TILE / 2 - zoom * v]])
    tiles = [cv2.warpAffine(image, move, (_TILE, _TILE)) for image in (color, depth)]
    return bytes(cv2.imencode(".png", np.hstack(tiles))[1])


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(4.8, 3.4), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    return axes


def _png(axes: Axes) -> bytes:
    axes.legend(loc="lower right", frameon=False)
    file = io.BytesIO()
    figure: Any = axes.figure
    figure.savefig(file, format="png", dpi=180)
    return file.getvalue()
