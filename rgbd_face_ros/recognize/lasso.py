"""Sparse coding: a face as a mix of a few enrolled captures, and who explains it best."""

import numpy as np
import spams

from rgbd_face_ros.frame import Array

_MOST_GRAM_ATOMS = 2000  # the Gram matrix then takes 32 MB
_WORKING_SET_STEP = 200
# A capture that is enrolled twice makes the Gram matrix singular and ties two atoms, and SPAMS
# then returns nonsense. A slight ridge cures the first and a slighter ramp the second.
_RIDGE = 1e-6
_RAMP = 1e-11


def unit(vectors: Array) -> Array:
    """Each row at length 1, as float32. A row of zeros stays zero."""
    vectors = np.asarray(vectors, np.float32)
    scaled: Array = vectors / np.maximum(_lengths(vectors), np.float32(1e-12))[..., None]
    return scaled


def solve_lasso(gram: Array, correlations: Array, penalty: float) -> Array:
    """The x that minimises |A x - y|^2 / 2 + penalty |x|_1, from A'A and A'y."""
    if np.abs(correlations).max() <= penalty:
        return np.zeros(len(gram))
    # SPAMS reads only the length of y, which caps the number of atoms, and its norm.
    query = np.ones((len(gram), 1), order="F")
    code = spams.lasso(
        query,
        Q=np.asfortranarray(gram.T, np.float64),
        q=np.asfortranarray((correlations + _RAMP * np.arange(len(gram)))[:, None]),
        lambda1=float(penalty),
        lambda2=_RIDGE,
        numThreads=1,
    )
    dense = np.zeros(len(gram))
    dense[code.indices] = code.data  # `toarray` takes longer than a small lasso
    return dense


class Dictionary:
    """Enrolled captures as atoms (one a row, of unit length), and the person who owns each."""

    def __init__(self, atoms: Array, owners: Array) -> None:
        self.atoms, self.owners = atoms, owners
        self._gram = _gram(atoms) if len(atoms) <= _MOST_GRAM_ATOMS else None

    def code(self, query: Array, penalty: float) -> Array:
        """The lasso's coefficient for each atom."""
        correlations = self.atoms @ query
        if self._gram is not None:
            return solve_lasso(self._gram, correlations, penalty)

        # The same optimum with no Gram matrix: solve on a few atoms, then add those that break
        # the optimality condition, until none does.
        code = np.zeros(len(self.atoms))
        working, pull = np.zeros(0, int), np.abs(correlations)
        while pull.max() > penalty:
            strongest = np.argsort(-pull)[:_WORKING_SET_STEP]
            working = np.union1d(working, strongest)
            atoms = self.atoms[working]
            code[working] = solve_lasso(_gram(atoms), correlations[working], penalty)
            pull = np.abs(self.atoms @ (query - code[working] @ atoms).astype(atoms.dtype))
            pull[working] = 0
        return code

    def residuals(self, query: Array, code: Array) -> Array:
        """For each person, the error of rebuilding `query` from their share of `code` alone."""
        used = np.flatnonzero(code)
        people = np.flatnonzero(np.bincount(self.owners[used]))
        shares = (people[:, None] == self.owners[used]) * code[used]
        residuals = np.full(self.owners.max() + 1, np.linalg.norm(query), np.float64)
        rebuilt = shares.astype(self.atoms.dtype) @ self.atoms[used]
        residuals[people] = _lengths(query - rebuilt)
        return residuals


def _lengths(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    return lengths


def _gram(atoms: Array) -> Array:
    # Faces are so alike that single precision would lose what tells their atoms apart.
    precise = atoms.astype(np.float64)
    return precise @ precise.T
