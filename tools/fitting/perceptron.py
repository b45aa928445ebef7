"""Fit one perceptron to a lesson by gradient descent."""

from itertools import pairwise

import numpy as np
import torch
from lessons import Lesson

from rgbd_face_ros.detect.networks import Network

_BATCH = 256


def learn(lesson: Lesson, hidden: tuple[int, int], epochs: int, pose_weight: float) -> Network:
    torch.manual_seed(0)
    inputs = torch.from_numpy(lesson.inputs)
    is_face, answers = (torch.from_numpy(part).float() for part in lesson[1:])
    mean = inputs[::20].float().mean(0)
    sizes = inputs.shape[1], *hidden, 1 + answers.shape[1]
    first, second, last = (torch.nn.Linear(*pair) for pair in pairwise(sizes))
    model = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.ReLU(), last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    batches = len(inputs) // _BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, epochs * batches, pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs))[: batches * _BATCH].view(batches, -1):
            outputs = model(inputs[batch].float() - mean)
            judged, placed = ~is_face[batch].isnan(), ~answers[batch, 0].isnan()
            doubt = torch.nn.functional.binary_cross_entropy_with_logits(
                outputs[judged, 0], is_face[batch][judged]
            )
            miss = (outputs[placed, 1:] - answers[batch][placed]).norm(dim=1).mean()
            optimiser.zero_grad()
            (doubt + pose_weight * miss).backward()
            optimiser.step()
            schedule.step()
    print(f"{len(inputs)} cases: cross-entropy {doubt.item():.3f}, pose error {miss.item():.3f}")
    with torch.no_grad():
        first.bias -= first.weight @ mean
        layers = [torch.vstack([layer.weight.T, layer.bias]) for layer in (first, second, last)]
    return Network([layer.numpy().astype(np.float16).astype(np.float32) for layer in layers])
