"""Least squares on the triangular factor R of [X y], which stands in for the rows: RᵀR = [X y]ᵀ[X y]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.stats.arrays import Floats

# A column is aliased when what the earlier ones leave of it is below this share of its own spread...
RANK_TOLERANCE = 1e-9
# ...or below this share of the terms that cancel to leave it, where rounding errors live.
NOISE_TOLERANCE = 1e-12
CACHED_ROWS = 256  # a tall matrix is factored in blocks that stay in the processor's cache


def triangular(matrix: Floats) -> Floats:
    """Householder's R, padded to a square when rows are few."""
    rows, width = matrix.shape
    height = max(CACHED_ROWS, 8 * width)
    if (blocks := rows // height) > 1:
        reduced = np.linalg.qr(matrix[: blocks * height].reshape(blocks, height, width), mode="r")
        matrix = np.vstack([*reduced, matrix[blocks * height :]])
    factor = np.zeros((width, width))
    factor[: len(matrix)] = np.linalg.qr(matrix, mode="r")
    return factor


def stacked(first: Floats, second: Floats) -> Floats:
    return triangular(np.vstack([first, second]))


def norms(matrix: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", matrix, matrix)))


def row_squares(matrix: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


def independent_columns(factor: Floats, intercept: bool, rows: int) -> list[int]:
    """The columns of [1 X] that are no combination of earlier ones, by Gram-Schmidt done twice."""
    width = len(factor) - 1
    sizes, spreads = norms(factor), norms(factor[int(intercept) :])
    basis, inverse = np.zeros((2, width, width))
    kept: list[int] = []
    for column in range(int(not intercept), width):
        rank = len(kept)
        earlier = basis[:rank, : column + 1]
        parts = earlier @ factor[: column + 1, column]
        rest = factor[: column + 1, column] - parts @ earlier
        rest -= (earlier @ rest) @ earlier
        pivot = np.sqrt(rest @ rest)
        recipe = inverse[:rank, :rank] @ parts
        noise = NOISE_TOLERANCE * (sizes[column] + np.abs(recipe) @ sizes[kept])
        if rank < rows and pivot > max(noise, RANK_TOLERANCE * spreads[column]):
            basis[rank, : column + 1] = rest / pivot
            inverse[: rank + 1, rank] = np.append(-recipe, 1) / pivot
            kept.append(column)
    return kept


@dataclass(frozen=True)
class Solution:
    """Rows of `beta` and `inverse` follow all the columns of X, and are zero for those left out."""

    beta: Floats
    inverse: Floats  # R⁻¹, so that X @ inverse is orthonormal and (XᵀX)⁻¹ = inverse @ inverse.T
    rss: float


def solve(factor: Floats, columns: Sequence[int]) -> Solution:
    """Regress the last column on the given ones, which must be independent."""
    chosen = list(columns)
    reduced = factor if len(chosen) == len(factor) - 1 else triangular(factor[:, [*chosen, -1]])
    beta, inverse = np.zeros(len(factor) - 1), np.zeros((len(factor) - 1, len(chosen)))
    beta[chosen] = np.linalg.solve(reduced[:-1, :-1], reduced[:-1, -1])
    inverse[chosen] = np.linalg.inv(reduced[:-1, :-1])
    return Solution(beta, inverse, float(reduced[-1, -1] ** 2))


def wald(estimates: Floats, root: Floats) -> Floats:
    """Each estimate's share, given those before it, of bᵀV⁻¹b with V = root @ root.T. NaN if V is singular."""
    factor = triangular(root.T) if np.isfinite(root).all() else np.zeros((len(root),) * 2)
    if not (np.abs(np.diag(factor)) > 1e-10 * norms(factor)).all():
        return np.full(len(estimates), np.nan)
    return np.asarray(np.linalg.solve(factor.T, estimates) ** 2, float)


def covariance_root(covariance: Floats) -> Floats:
    """B with BBᵀ = covariance, for a well-scaled matrix that may be singular."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(vectors * np.sqrt(np.where(values > 1e-14 * values[-1], values, 0)))


def generalised_inverse(gram: Floats) -> Floats:
    """For a well-scaled cross-product matrix."""
    return np.asarray(np.linalg.pinv(gram, rcond=1e-11, hermitian=True), float)


def log_volume(matrix: Floats) -> float:
    """log det(MᵀM)."""
    return float(2 * np.log(np.abs(np.diag(triangular(matrix)))).sum())
