"""Who goes into each batch of the descriptors' training."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from traits import add_errors, likeness_order
from vary import vary

from rgbd_face_ros.frame import Array

_PEOPLE = 24
# Strangers are named at the far tail of likeness, which people drawn at random seldom reach.
_LOOKALIKE_SHARE, _FAMILY, _NEIGHBOURS = 0.6, 4, 12
_ERROR_SHARE = 0.5


class Group(NamedTuple):
    """People from one source, so that the camera never tells them apart."""

    cells: Array  # (people, captures, crops of each capture, 5, SIZE, SIZE)
    share: float  # of the batches
    reshape: float  # how much each person is changed
    views: int = 4


def batches(simulated: Group, real: list[Group], errors: Tensor) -> Iterator[Tensor]:
    """Simulated people come in families of lookalikes, and with the `errors` of real captures."""
    groups, neighbours = [simulated, *real], likeness_order(simulated.cells)[:, :_NEIGHBOURS]
    shares = torch.tensor([group.share for group in groups])
    while True:
        group = groups[int(torch.multinomial(shares, 1))]
        people, captures, crops = group.cells.shape[:3]
        who, family = torch.randperm(people)[:_PEOPLE], 1
        if group is simulated and torch.rand(1) < _LOOKALIKE_SHARE:
            picks = torch.rand(_PEOPLE // _FAMILY, _NEIGHBOURS).argsort(1)[:, :_FAMILY]
            who, family = neighbours[who[: len(picks), None], picks].flatten(), _FAMILY
            if len(who.unique()) < len(who):
                continue
        which = torch.rand(len(who), captures).argsort(1)[:, : group.views]
        index = who[:, None].numpy(), which.numpy(), torch.randint(crops, which.shape).numpy()
        chosen = torch.from_numpy(group.cells[index]).float()
        if group is simulated and torch.rand(1) < _ERROR_SHARE:
            amounts = torch.rand(*which.shape, 1, 1, 1)
            add_errors(chosen, amounts * errors[torch.randint(len(errors), which.shape)])
        yield vary(chosen, group.reshape, family)
