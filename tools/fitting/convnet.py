"""Fit the two descriptor networks, so that a person's views agree and other people's do not."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from rgbd_face_ros.frame import Array
from rgbd_face_ros.recognize import cells
from rgbd_face_ros.recognize.descriptor import LAYERS, PATCH, PER_PATCH, patches_seen

_WIDTHS = 24, 48, 48, PER_PATCH + 1
_SHARPNESS = 22.0


class Descriptor(nn.Module):
    """`recognize.descriptor`, with gradients."""

    def __init__(self, planes: int) -> None:
        super().__init__()
        shapes = zip((planes, *_WIDTHS), _WIDTHS, LAYERS, strict=False)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(inputs, outputs, size, stride, 1, bias=False)
            for inputs, outputs, (size, stride) in shapes
        )
        self.norms = nn.ModuleList(map(nn.BatchNorm2d, _WIDTHS[:-1]))
        self.offset = nn.Parameter(
            torch.zeros(_WIDTHS[-1], cells.ROWS // PATCH, cells.COLUMNS // PATCH)
        )

    def forward(self, planes: Tensor, seen: Tensor) -> Tensor:
        values = planes.contiguous(memory_format=torch.channels_last)
        for convolution, norm in zip(self.convolutions, self.norms, strict=False):
            values = norm(convolution(values)).relu()
        values = self.convolutions[-1](values) + 3 * self.offset
        return normalize((normalize(values[:, 1:]) * values[:, :1].sigmoid() * seen).flatten(1))


def fresh() -> nn.ModuleDict:
    torch.manual_seed(0)
    nets = nn.ModuleDict({"depth": Descriptor(5), "texture": Descriptor(7)})
    return nets.to(memory_format=torch.channels_last)


def learn(nets: nn.ModuleDict, batches: Iterator[Tensor], steps: int) -> None:
    """Each batch is (people, views, 5, rows, columns)."""
    optimiser = torch.optim.AdamW(nets.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    for _, batch in zip(range(steps), batches, strict=False):
        half = batch.flatten(0, 1).numpy()
        weight = cells.trust(half)
        seen = torch.from_numpy(patches_seen(weight))
        optimiser.zero_grad()
        for name, planes in ("depth", cells.depth_planes), ("texture", cells.texture_planes):
            descriptors = nets[name](torch.from_numpy(planes(half, weight)), seen)
            _loss(descriptors, batch.shape[1]).backward()
        optimiser.step()
        schedule.step()


def _loss(descriptors: Tensor, views: int) -> Tensor:
    """A person's own views must beat this view's rivals, and also the rivals of all views."""
    person = torch.arange(len(descriptors)) // views
    same = person[:, None] == person
    pairs = same & ~torch.eye(len(person), dtype=torch.bool)
    likeness = _SHARPNESS * descriptors @ descriptors.T
    rivals = likeness.masked_fill(same, -1e4).logsumexp(1, keepdim=True)
    all_rivals = rivals.logsumexp(0) - math.log(len(person))
    ranking = 0.7 * softplus(rivals - likeness) + 0.3 * softplus(all_rivals - likeness)
    return ranking[pairs].mean()


@torch.no_grad()
def export(nets: nn.ModuleDict) -> dict[str, Array]:
    """The weights as `recognize.descriptor` reads them, with the batch norms folded in."""
    arrays = {}
    for name, net in nets.items():
        for layer, convolution in enumerate(net.convolutions):
            weights = convolution.weight.permute(2, 3, 1, 0).flatten(0, 2)
            bias = 3 * net.offset.flatten(1).T
            if layer < len(net.norms):
                norm = net.norms[layer]
                scale = norm.weight / (norm.running_var + norm.eps).sqrt()
                weights, bias = weights * scale, norm.bias - norm.running_mean * scale
            arrays[f"{name}{layer}"] = np.ascontiguousarray(weights)
            arrays[f"{name}{layer}_bias"] = np.ascontiguousarray(bias)
    return arrays
