"""An explanation as one picture: the steps, then the codes and the scores."""

import textwrap

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rgbd_face_ros.evaluate import explain_steps as steps
from rgbd_face_ros.evaluate.explain import Explanation
from rgbd_face_ros.frame import Match

_MOST_PEOPLE = 10
_LONGEST_LABEL = 24
_NOBODY = "nobody is enrolled"


@rc_context({"text.parse_math": False, "font.size": 10})  # a name may hold `$`
def draw(explanation: Explanation) -> Figure:
    method, match = explanation.settings.method, explanation.identity.match
    heights = [1.1, 1] if method == "pca_svm" else [1.1, 1, 1.15]
    figure = Figure(figsize=(14, 0.7 + 2.7 * sum(heights)), layout="constrained")
    figure.suptitle(f"{textwrap.fill(explanation.verdict(), 130)}\nmethod: {method}", size=13)
    rows = figure.subfigures(len(heights), 1, False, height_ratios=heights)[:, 0]

    detection, crop, left, right = rows[0].subplots(1, 4, width_ratios=[4, 3, 3, 3])
    steps.detection(detection, explanation)
    steps.crop(crop, explanation)
    if method == "pca_svm":
        depth, texture, scores = rows[1].subplots(1, 3, width_ratios=[1, 1, 2])
        steps.median_filter(left, right, explanation)
    else:
        depth, texture, *channels = rows[1].subplots(1, 5)
        *codes, scores = rows[2].subplots(1, 3)
        steps.aligned(left, explanation)
        steps.mirrored(right, explanation)
        _sparse_coding(channels, codes, match)
    steps.canonical(depth, texture, explanation)
    if match is None:
        steps.note(scores, "Scores", _NOBODY)
    else:
        _scores(scores, match)
    return figure


def _sparse_coding(channels: list[Axes], codes: list[Axes], match: Match | None) -> None:
    details = {} if match is None else match.details
    absent = _NOBODY if match is None else "not a step of this method"
    for index, axes in enumerate(channels):
        title = f"DCS channel {index + 1}"
        if "channels" not in details:
            steps.note(axes, title, absent)
        elif not details["channels"].any():
            steps.note(axes, title, "no usable colour")
        else:
            steps.picture(axes, title, details["channels"][..., index], cmap="gray")
    for axes, modality in zip(codes, ("depth", "texture"), strict=True):
        if match is not None and f"{modality}_code" in details:
            _code(axes, match, modality)
        else:
            steps.note(axes, f"Sparse code of {modality}", absent)


def _code(axes: Axes, match: Match, modality: str) -> None:
    code, owners = match.details[f"{modality}_code"], match.details["owners"]
    best = owners == np.argmax(match.fused)
    for chosen, color in ((~best, "0.6"), (best, "C3")):
        atoms = np.flatnonzero(chosen & (code != 0))
        axes.vlines(atoms, 0, code[atoms], color=color, linewidth=2)
    axes.axhline(0, color="black", linewidth=0.5)
    axes.set(title=f"Sparse code of {modality}", xlabel="enrolled capture", xlim=(-1, len(code)))
    axes.locator_params("x", integer=True)
    axes.legend(axes.collections, ["others", _label(match.best)])


def _scores(axes: Axes, match: Match) -> None:
    order = np.argsort(-match.fused, kind="stable")[:_MOST_PEOPLE]
    rows = np.arange(len(order))
    series = {"depth": ("s", "C0"), "texture": ("^", "C1"), "fused": ("o", "black")}
    for name, (marker, color) in series.items():
        axes.plot(getattr(match, name)[order], rows, marker, color=color, label=name)
    axes.set_yticks(rows, [_label(match.names[person]) for person in order])
    axes.set(
        title="Scores of the nearest people",
        xlabel="higher is nearer",
        ylim=(len(rows) - 0.5, -0.5),
    )
    axes.grid(axis="y", color="0.9")
    axes.legend()


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
