"""Least squares on the triangular factor R of [X y], which stands in for the rows: RᵀR = [X y]ᵀ[X y]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.stats.arrays import Floats, Mask

# A column is aliased when what the earlier ones leave of it is below this share of its own spread...
RANK_TOLERANCE = 1e-9
# ...or below this share of the terms that cancel to leave it, where rounding errors live.
NOISE_TOLERANCE = 1e-12
CACHED_ROWS = 256  # a tall matrix is factored in blocks that stay in the processor's cache
DIRECT_COLUMNS = 128  # a wider triangle is solved in halves


def triangular(matrix: Floats) -> Floats:
    """Householder's R, padded to a square when rows are few."""
    rows, width = matrix.shape
    if rows == width and not np.tril(matrix, -1).any():
        return matrix
    height = max(CACHED_ROWS, 8 * width)
    if (blocks := rows // height) > 1:
        reduced = np.linalg.qr(matrix[: blocks * height].reshape(blocks, height, width), mode="r")
        matrix = np.vstack([*reduced, matrix[blocks * height :]])
    factor = np.zeros((width, width))
    factor[: len(matrix)] = np.linalg.qr(matrix, mode="r")
    return factor


def stacked(first: Floats, second: Floats) -> Floats:
    return triangular(np.vstack([first, second]))


def back_substituted(upper: Floats, right: Floats) -> Floats:
    """upper⁻¹ @ right. NumPy has no triangular solver, and importing SciPy's would slow every small run."""
    if len(upper) <= DIRECT_COLUMNS:
        return np.asarray(np.linalg.solve(upper, right), float)
    half = len(upper) // 2
    lower = back_substituted(upper[half:, half:], right[half:])
    return np.concatenate([back_substituted(upper[:half, :half], right[:half] - upper[:half, half:] @ lower), lower])


def upper_inverse(upper: Floats) -> Floats:
    if len(upper) <= DIRECT_COLUMNS:
        return np.asarray(np.linalg.inv(upper), float)
    half, inverse = len(upper) // 2, np.zeros(upper.shape)
    inverse[:half, :half], inverse[half:, half:] = (
        upper_inverse(upper[:half, :half]),
        upper_inverse(upper[half:, half:]),
    )
    inverse[:half, half:] = back_substituted(upper[:half, :half], -upper[:half, half:] @ inverse[half:, half:])
    return inverse


def norms(matrix: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", matrix, matrix)))


def row_squares(matrix: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


def independent_columns(factor: Floats, intercept: bool, rows: int) -> list[int]:
    """The columns of [1 X] that are no combination of earlier ones, by Gram-Schmidt done twice."""
    first = int(not intercept)
    sizes, spreads = norms(factor)[first:-1], norms(factor[int(intercept) :])[first:-1]
    factor, width = triangular(factor[:, first:]), len(sizes)

    def is_clear(pivots: Floats, cancelled: Floats, columns: int | slice) -> Mask:
        return np.asarray(pivots > np.maximum(NOISE_TOLERANCE * cancelled, RANK_TOLERANCE * spreads[columns]))

    # Up to the first column that is left out, the factor already is what Gram-Schmidt would make.
    pivots, (basis, inverse) = np.abs(np.diag(factor))[:width], np.zeros((2, width, width))
    start = min(_leading(is_clear(pivots, sizes, slice(width))), max(rows, 0))
    with np.errstate(all="ignore"):  # past that column it may overflow
        leading = upper_inverse(factor[:start, :start])
        start = _leading(is_clear(pivots[:start], pivots[:start] * (sizes[:start] @ np.abs(leading)), slice(start)))
    kept = list(range(start))
    if start < width:
        basis[kept, kept], inverse[:start, :start] = 1, leading[:start, :start]
    for column in range(start, width):
        rank = len(kept)
        earlier = basis[:rank, : column + 1]
        parts = earlier @ factor[: column + 1, column]
        rest = factor[: column + 1, column] - parts @ earlier
        rest -= (earlier @ rest) @ earlier
        pivot = np.sqrt(rest @ rest)
        recipe = inverse[:rank, :rank] @ parts
        if rank < rows and is_clear(pivot, sizes[column] + np.abs(recipe) @ sizes[kept], column):
            basis[rank, : column + 1] = rest / pivot
            inverse[: rank + 1, rank] = np.append(-recipe, 1) / pivot
            kept.append(column)
    return [first + column for column in kept]


def _leading(flags: Mask) -> int:
    """How many are true before the first that is not."""
    return int(np.argmin(np.append(flags, False)))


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
    beta[chosen] = back_substituted(reduced[:-1, :-1], reduced[:-1, -1])
    inverse[chosen] = upper_inverse(reduced[:-1, :-1])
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
