"""Reshape each person of a batch into a new one, and relight and partly hide each view."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

from rgbd_face_ros.canonical.default import SIZE
from rgbd_face_ros.recognize.cells import COLUMNS, HALF, ROWS

_AXIS = (torch.arange(SIZE) + 0.5) * 2 / SIZE - 1
_GRID = torch.stack(torch.meshgrid(_AXIS, _AXIS, indexing="xy"))[HALF]


def vary(chosen: Tensor, reshape: float, family: int) -> Tensor:
    """Each run of `family` people is changed in the same way, so that they stay lookalikes."""
    people, views = chosen.shape[:2]
    count = people * views

    def each_view(planes: int, knots: tuple[int, int] = (3, 2)) -> Tensor:
        return _smooth_noise(count, planes, knots)

    def each_family(planes: int, knots: tuple[int, int]) -> Tensor:
        return _smooth_noise(people // family, planes, knots).repeat_interleave(family * views, 0)

    def sample(planes: Tensor, shift: Tensor) -> Tensor:
        grid = (_GRID + shift * 2 / SIZE).permute(0, 2, 3, 1)
        return grid_sample(planes, grid, padding_mode="border", align_corners=False)

    flat = chosen.flatten(0, 1)
    shift = 0.65 * each_view(2) + reshape * each_family(2, (5, 3))
    shape = sample(flat[:, :2], shift)
    shape[:, 1:] += 1.5 * each_family(1, (7, 4)) + 0.7 * each_view(1)
    # With parts hidden, no patch can lean on the others.
    shape[:, :1] *= (1.6 * (1 - each_view(1, (5, 3)))).clamp(0, 1) ** 2
    light = sample(flat[:, 2:], shift + 0.4 * torch.randn(count, 2, 1, 1)).log1p()
    light += 0.1 * each_family(1, (7, 4)) + 0.02 * each_family(3, (5, 3)) + 0.15 * each_view(1)
    light += 0.06 * torch.randn(count, 3, 1, 1) + 0.35 * torch.randn(count, 1, 1, 1)
    light -= (torch.rand(count, 1, 1, 1) < 0.08) * 2.5 * torch.rand(count, 1, 1, 1)
    color = (light.expm1() + 0.6 * torch.randn(light.shape)).clamp(0, 255)
    grey = (torch.rand(people, 1, 1, 1) < 0.1).repeat_interleave(views, 0)
    color = torch.where(grey, color.mean(1, keepdim=True), color)
    return torch.cat([shape, color], 1).unflatten(0, (people, views))


def _smooth_noise(count: int, planes: int, knots: tuple[int, int]) -> Tensor:
    noise = torch.randn(count, planes, *knots)
    return interpolate(noise, (ROWS, COLUMNS), mode="bilinear", align_corners=True)
