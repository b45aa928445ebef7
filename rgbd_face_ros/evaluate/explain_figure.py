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
        codes = []
        depth, texture, scores, fused = rows[1].subplots(1, 4, width_ratios=[3, 3, 3, 2])
        steps.median_filter(left, right, explanation)
    else:
        depth, texture, *channels = rows[1].subplots(1, 5)
        *codes, scores, fused = rows[2].subplots(1, 4, width_ratios=[3, 3, 2, 2])
        steps.aligned(left, explanation)
        steps.mirrored(right, explanation)
        steps.channels(channels, explanation)
    steps.canonical(depth, texture, explanation)
    if match is None:
        for axes in (*codes, scores, fused):
            steps.note(axes, "", "nobody is enrolled")
        return figure
    for axes, modality in zip(codes, ("depth", "texture"), strict=False):
        _code(axes, match, modality)
    _scores(scores, fused, match)
    return figure


def _code(axes: Axes, match: Match, modality: str) -> None:
    code, owners = match.details[f"{modality}_code"], match.details["owners"]
    best = owners == np.argmax(match.fused)
    for chosen, color in ((~best, "0.6"), (best, "C3")):
        atoms = np.flatnonzero(chosen & (code != 0))
        axes.vlines(atoms, 0, code[atoms], color=color, linewidth=2)
    axes.axhline(0, color="black", linewidth=0.5)
    axes.set(title=f"Sparse code of {modality}", xlabel="captures compared", xlim=(-1, len(code)))
    axes.locator_params("x", integer=True)
    axes.legend(axes.collections, ["others", _label(match.best)])


def _scores(modalities: Axes, fused: Axes, match: Match) -> None:
    order = np.argsort(-match.fused, kind="stable")[:_MOST_PEOPLE]
    rows = np.arange(len(order))
    modalities.plot(match.depth[order], rows, "s", label="depth")
    modalities.plot(match.texture[order], rows, "^", label="texture")
    modalities.legend()
    fused.plot(match.fused[order], rows, "o", color="black")
    modalities.set_yticks(rows, [_label(match.names[person]) for person in order])
    fused.set_yticks(rows, [""] * len(rows))
    for axes, title in ((modalities, "Scores"), (fused, "Fused")):
        axes.set(title=title, xlabel="higher is nearer", ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="y", color="0.9")


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
