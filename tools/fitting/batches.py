"""Batches for the descriptors. Each person is reshaped into a new one, and each view relit."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

from rgbd_face_ros.canonical.default import SIZE
from rgbd_face_ros.frame import Array
from rgbd_face_ros.recognize.cells import COLUMNS, HALF, ROWS

_AXIS = (torch.arange(SIZE) + 0.5) * 2 / SIZE - 1
_GRID = torch.stack(torch.meshgrid(_AXIS, _AXIS, indexing="xy"))[HALF]


class Group(NamedTuple):
    """People from one source, so that the camera never tells them apart."""

    cells: Array  # (people, captures, crops of each capture, 5, SIZE, SIZE)
    share: float  # of the batches
    reshape: float  # how much each person is changed
    views: int = 4


def batches(groups: list[Group]) -> Iterator[Tensor]:
    shares = torch.tensor([group.share for group in groups])
    while True:
        group = groups[int(torch.multinomial(shares, 1))]
        people, captures, crops = group.cells.shape[:3]
        who = torch.randperm(people)[:24, None]
        which = torch.rand(len(who), captures).argsort(1)[:, : group.views]
        chosen = group.cells[who.numpy(), which.numpy(), torch.randint(crops, which.shape).numpy()]
        yield _vary(torch.from_numpy(chosen).float(), group.reshape)


def _vary(chosen: Tensor, reshape: float) -> Tensor:
    people, views = chosen.shape[:2]
    count = people * views

    def each_view(planes: int, knots: tuple[int, int] = (3, 2)) -> Tensor:
        noise = torch.randn(count, planes, *knots)
        return interpolate(noise, (ROWS, COLUMNS), mode="bilinear", align_corners=True)

    def each_person(planes: int, knots: tuple[int, int]) -> Tensor:
        return each_view(planes, knots)[:people].repeat_interleave(views, 0)

    def sample(planes: Tensor, shift: Tensor) -> Tensor:
        grid = (_GRID + shift * 2 / SIZE).permute(0, 2, 3, 1)
        return grid_sample(planes, grid, padding_mode="border", align_corners=False)

    flat = chosen.flatten(0, 1)
    shift = 0.5 * each_view(2) + reshape * each_person(2, (5, 3))
    shape = sample(flat[:, :2], shift)
    shape[:, 1:] += 1.5 * each_person(1, (7, 4)) + 0.7 * each_view(1)
    light = sample(flat[:, 2:], shift + 0.3 * torch.randn(count, 2, 1, 1)).log1p()
    light += 0.1 * each_person(1, (7, 4)) + 0.02 * each_person(3, (5, 3)) + 0.15 * each_view(1)
    light += 0.06 * torch.randn(count, 3, 1, 1) + 0.35 * torch.randn(count, 1, 1, 1)
    light -= (torch.rand(count, 1, 1, 1) < 0.08) * 2.5 * torch.rand(count, 1, 1, 1)
    color = (light.expm1() + 0.6 * torch.randn(light.shape)).clamp(0, 255)
    grey = (torch.rand(people, 1, 1, 1) < 0.1).repeat_interleave(views, 0)
    color = torch.where(grey, color.mean(1, keepdim=True), color)
    return torch.cat([shape, color], 1).unflatten(0, (people, views))
