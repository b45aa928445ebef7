"""A stiff surface through scattered, noisy points: the model of D'Errico's gridfit."""

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.geometry.multigrid import Sheet
from rgbd_face_ros.jit import kernel

_MOST_ITERATIONS = 200
# A faint pull to the mean height, so that even points on one line have one solution.
_ANCHOR = 1e-11


def fit_surface(
    cells: Array, heights: Array, shape: tuple[int, int], stiffness: float, tolerance: float = 2e-5
) -> Array:
    """The height at each node of a grid, from one or more points.

    `cells` holds each point's fractional (row, column), which is clipped to the grid. The result
    minimises the squared error of its bilinear interpolation at the points, plus `stiffness`
    times its squared second differences along rows and along columns. It bridges holes and runs
    straight on past the data. Iteration ends when no node moves by more than `tolerance`.
    """
    cells = np.clip(np.asarray(cells, np.float64), 0, np.array(shape) - 1 - 1e-9, order="C")
    mean = float(np.mean(heights, dtype=np.float64))
    anchor = _ANCHOR * stiffness
    sheet = Sheet(_spread(cells, np.ones(len(cells)), shape) + anchor, (stiffness, stiffness))

    # Conjugate gradients on the normal equations. SciPy's stops on the residual, which says
    # little about the error inside a hole.
    surface, direction, previous = np.zeros(shape), np.zeros(shape), 1.0
    residual = _spread(cells, heights.astype(np.float64) - mean, shape)
    for _ in range(_MOST_ITERATIONS):
        guess = sheet.approximate(residual)
        energy = float(np.vdot(residual, guess))
        if energy <= 1e-30:
            break
        direction = guess + energy / previous * direction
        force = sheet.bend(direction) + anchor * direction
        force += _spread(cells, _sample(cells, direction), shape)
        step = energy / float(np.vdot(direction, force))
        surface += step * direction
        residual -= step * force
        previous = energy
        if step * np.abs(direction).max() < tolerance:
            break
    return (surface + mean).astype(np.float32)


@kernel
def _sample(cells: Array, grid: Array) -> Array:
    values = np.empty(len(cells))
    for k in range(len(cells)):
        i, j = int(cells[k, 0]), int(cells[k, 1])
        down, across = cells[k, 0] - i, cells[k, 1] - j
        upper = grid[i, j] + across * (grid[i, j + 1] - grid[i, j])
        lower = grid[i + 1, j] + across * (grid[i + 1, j + 1] - grid[i + 1, j])
        values[k] = upper + down * (lower - upper)
    return values


@kernel
def _spread(cells: Array, values: Array, shape: tuple[int, int]) -> Array:
    """The transpose of `_sample`."""
    grid = np.zeros(shape)
    for k in range(len(cells)):
        i, j = int(cells[k, 0]), int(cells[k, 1])
        down, across = cells[k, 0] - i, cells[k, 1] - j
        grid[i, j] += values[k] * (1 - down) * (1 - across)
        grid[i, j + 1] += values[k] * (1 - down) * across
        grid[i + 1, j] += values[k] * down * (1 - across)
        grid[i + 1, j + 1] += values[k] * down * across
    return grid
