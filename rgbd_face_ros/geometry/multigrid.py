"""A multigrid preconditioner for a stiff sheet that is held by a spring at each node."""

from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.jit import kernel

_DIRECT_SIDE = 8  # a grid this small is solved outright


class Sheet:
    """The matrix diag(springs) + stiffness * (squared second differences along both axes)."""

    def __init__(self, springs: Array, stiffness: tuple[float, float]) -> None:
        rows, columns = springs.shape
        self.springs = springs
        self.down, self.across = stiffness[0] * _bands(rows), stiffness[1] * _bands(columns)
        self.coarse: Sheet | None = None
        if max(rows, columns) <= _DIRECT_SIDE:
            matrix = np.kron(stiffness[0] * _bending(rows), np.eye(columns))
            matrix += np.kron(np.eye(rows), stiffness[1] * _bending(columns))
            self.inverse = np.linalg.inv(matrix + np.diag(springs.ravel()))
            return
        self.give = 1 / (springs + self.down[2][:, None] + self.across[2])
        self.rows, self.columns = _refinement(rows), _refinement(columns)
        tall, wide = ((fine - 1) / (few - 1) for fine, few in (self.rows.shape, self.columns.shape))
        coarse_stiffness = (stiffness[0] * wide / tall**3, stiffness[1] * tall / wide**3)
        self.coarse = Sheet(self.rows.T @ springs @ self.columns, coarse_stiffness)

    def bend(self, heights: Array) -> Array:
        """The force of the stiffness alone."""
        padded = np.zeros((heights.shape[0] + 4, heights.shape[1] + 4))
        padded[2:-2, 2:-2] = heights
        return _bend(padded, self.down, self.across)

    def approximate(self, force: Array) -> Array:
        """Roughly the heights under `force`: one V-cycle, symmetric so that CG can use it."""
        if self.coarse is None:
            solved: Array = self.inverse @ force.ravel()
            return solved.reshape(force.shape)
        padded = np.zeros((force.shape[0] + 4, force.shape[1] + 4))
        heights = padded[2:-2, 2:-2]
        _relax(padded, force, self.give, self.down, self.across, (0, 1, 2))
        left = force - self.springs * heights - _bend(padded, self.down, self.across)
        correction = self.coarse.approximate(self.rows.T @ left @ self.columns)
        heights += self.rows @ correction @ self.columns.T
        _relax(padded, force, self.give, self.down, self.across, (2, 1, 0))
        return np.ascontiguousarray(heights)


@lru_cache
def _bending(nodes: int) -> Array:
    second = np.diff(np.eye(nodes), 2, axis=0)
    return second.T @ second


@lru_cache
def _bands(nodes: int) -> Array:
    """(5, nodes): each node's coefficients for its neighbours from -2 to +2."""
    padded = np.pad(_bending(nodes), ((0, 0), (2, 2)))
    return np.array([np.diagonal(padded, offset) for offset in range(5)])


@lru_cache
def _refinement(nodes: int) -> Array:
    """Linear interpolation from about half as many nodes over the same span."""
    few = max((nodes + 1) // 2, min(nodes, 4))
    distances = np.abs(np.linspace(0, few - 1, nodes)[:, None] - np.arange(few))
    weights: Array = np.maximum(1 - distances, 0)
    return weights


@kernel
def _bend(z: Array, down: Array, across: Array) -> Array:
    force = np.empty((down.shape[1], across.shape[1]))
    for i in range(down.shape[1]):
        a, b, c, d, e = down[0, i], down[1, i], down[2, i], down[3, i], down[4, i]
        for j in range(across.shape[1]):
            force[i, j] = (
                (a * z[i, j + 2] + b * z[i + 1, j + 2] + d * z[i + 3, j + 2] + e * z[i + 4, j + 2])
                + (across[0, j] * z[i + 2, j] + across[1, j] * z[i + 2, j + 1])
                + (across[3, j] * z[i + 2, j + 3] + across[4, j] * z[i + 2, j + 4])
                + (c + across[2, j]) * z[i + 2, j + 2]
            )
    return force


@kernel
def _relax(
    z: Array, force: Array, give: Array, down: Array, across: Array, order: tuple[int, int, int]
) -> None:
    """Gauss-Seidel in three diagonal colours: nodes of one colour do not touch each other."""
    for color in order:
        for i in range(down.shape[1]):
            a, b, d, e = down[0, i], down[1, i], down[3, i], down[4, i]
            start = (color + i) % 3
            for step in range((across.shape[1] - start + 2) // 3):
                j = max(start + 3 * step, 0)  # so the compiler drops its negative-index checks
                z[i + 2, j + 2] = give[i, j] * (
                    force[i, j]
                    - (a * z[i, j + 2] + b * z[i + 1, j + 2])
                    - (d * z[i + 3, j + 2] + e * z[i + 4, j + 2])
                    - (across[0, j] * z[i + 2, j] + across[1, j] * z[i + 2, j + 1])
                    - (across[3, j] * z[i + 2, j + 3] + across[4, j] * z[i + 2, j + 4])
                )
