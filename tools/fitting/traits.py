"""Split people's canonical faces into what all their views share, and each view's own error."""

import torch
from torch import Tensor

from rgbd_face_ros.frame import Array
from rgbd_face_ros.recognize.cells import WELL_SEEN

_FACE = ..., slice(10, 54), slice(32, 52)
_NOTABLE = torch.tensor([3.0, 0.25, 0.25, 0.25])[:, None, None]  # millimetres, then log colour


def likeness_order(people: Array) -> Tensor:
    """For each person, everyone in order of likeness, beginning with themselves."""
    each = [_mean(*_planes(own[:, 0][_FACE]), dim=0) for own in people]
    faces, seen = map(torch.stack, zip(*each, strict=True))
    traits = _centred(faces - _mean(faces, seen, dim=0)[0], seen) * seen
    rows = (traits / _NOTABLE).clamp(-2, 2).flatten(1)
    return torch.cdist(rows, rows).argsort(1)


def view_errors(people: Array) -> Tensor:
    """How each capture differs from the same person's others, in relief and log colour."""
    errors = []
    for own in people:
        values, weights = _planes(own[:, 0])
        for others in ~torch.eye(len(own), dtype=torch.bool):
            usual, seen = _mean(values[others], weights[others], dim=0)
            seen = seen * (5 * weights[~others]).clamp(max=1)
            errors.append(_centred(values[~others] - usual, seen) * seen)
    return torch.cat(errors)


def add_errors(cells: Tensor, errors: Tensor) -> None:
    cells[:, :, 1] += errors[:, :, 0]
    cells[:, :, 2:] = (cells[:, :, 2:].log1p() + errors[:, :, 1:]).expm1().clamp(0, 255)


def _planes(views: Array) -> tuple[Tensor, Tensor]:
    """Relief and log colour, and how well each cell was seen."""
    cells = torch.tensor(views).float()
    values = torch.cat([cells[:, 1:2].clamp(-25, 25), cells[:, 2:].log1p()], 1)
    return values, (cells[:, :1] / WELL_SEEN).clamp(0, 1)


def _mean(values: Tensor, weights: Tensor, dim: int | tuple[int, int]) -> tuple[Tensor, Tensor]:
    """The weighted mean, and its own weight."""
    total = weights.sum(dim)
    return (values * weights).sum(dim) / (total + 1e-3), total.clamp(max=1)


def _centred(values: Tensor, weights: Tensor) -> Tensor:
    return values - _mean(values, weights, dim=(-2, -1))[0][..., None, None]
