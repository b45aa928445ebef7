"""The surface fit against a sparse direct solve of the same least-squares problem."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from rgbd_face_ros.geometry.surface_fit import fit_surface


def direct_solve(cells, heights, shape, stiffness):
    down, across = (
        sparse.csr_matrix(np.maximum(1 - np.abs(cells[:, [axis]] - np.arange(nodes)), 0))
        for axis, nodes in enumerate(shape)
    )
    data = sparse.kron(down, np.ones((1, shape[1]))).multiply(
        sparse.kron(np.ones((1, shape[0])), across)
    )
    second = [sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (nodes - 2, nodes)) for nodes in shape]
    bending = sparse.vstack(
        [sparse.kron(second[0], sparse.eye(shape[1])), sparse.kron(sparse.eye(shape[0]), second[1])]
    )
    normal = data.T @ data + stiffness * bending.T @ bending
    return spsolve(normal.tocsc(), data.T @ heights).reshape(shape)


def noisy_dome(shape, count):
    """A disc of points with a hole in it, so that the fit has to bridge and to extrapolate."""
    random = np.random.default_rng(0)
    at = random.uniform(-1, 1, (count, 2))
    at = at[(np.hypot(*at.T) < 1) & (np.hypot(*(at - 0.3).T) > 0.25)]
    heights = 0.02 * np.exp(-30 * (at**2).sum(1)) - 0.04 * (at**2).sum(1)
    return (at + 1) / 2 * (np.array(shape) - 1), heights + random.normal(0, 0.002, len(at))


@pytest.mark.parametrize(
    ("shape", "count", "stiffness"),
    [((128, 128), 600, 5.0), ((32, 32), 3000, 0.5), ((21, 50), 500, 100.0), ((5, 7), 90, 1.0)],
)
def test_matches_a_direct_solve(shape, count, stiffness):
    cells, heights = noisy_dome(shape, count)
    expected = direct_solve(cells, heights, shape, stiffness)
    assert np.abs(fit_surface(cells, heights, shape, stiffness) - expected).max() < 1e-4
    assert np.abs(fit_surface(cells, heights, shape, stiffness, 1e-9) - expected).max() < 1e-5


def test_a_plane_is_kept_out_to_the_corners():
    cells, _ = noisy_dome((40, 40), 300)
    rows, columns = np.mgrid[:40, :40]
    surface = fit_surface(cells, cells @ [0.001, -0.002], (40, 40), 10.0, 1e-8)
    np.testing.assert_allclose(surface, 0.001 * rows - 0.002 * columns, atol=1e-5)


@pytest.mark.parametrize("count", [1, 2, 30])
def test_points_on_one_line_give_a_bounded_surface_through_them(count):
    along = np.arange(count, dtype=float)
    surface = fit_surface(np.c_[along, along], 0.001 * along, (32, 32), 1.0)
    np.testing.assert_allclose(np.diagonal(surface)[:count], 0.001 * along, atol=1e-4)
    assert np.abs(surface).max() < 0.5
