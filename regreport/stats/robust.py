"""Fits that some rows cannot pull: least trimmed squares, and Student's t errors.

Both take an orthonormal basis of the model's columns and its least-squares residuals, and give their own residuals.
"""

import numpy as np
from scipy import special

from regreport.stats.arrays import Floats, Ints

KEPT_SHARE = 0.7
STARTS = 500
START_ROWS = 300
FINALISTS = 5
WORK = 3e7  # rows × columns² × starts
T_DEGREES = (3, 5, 9)
T_STEPS = 25
_NUDGE = 1e-9  # holds at least squares whatever some rows cannot tell, such as a level that they lack


def trimmed_residuals(basis: Floats, residuals: Floats, seed: int) -> Floats:
    """Of the fit with the least sum of squares on its best 70% of the rows (Rousseeuw and Van Driessen 2006)."""
    (rows, width), rng = basis.shape, np.random.default_rng(seed)
    few = rng.permutation(rows)[: max(START_ROWS, 5 * width)]
    starts = int(min(STARTS, WORK // (len(few) * width**2)))
    elemental = np.argsort(rng.random((starts, len(few))), axis=1)[:, :width]
    shifts = np.vstack([np.zeros(width), _fits(basis[few], residuals[few], elemental)])
    shifts = _concentrated(basis[few], residuals[few], shifts, 2)[: FINALISTS if starts else 1]
    return np.asarray(residuals - basis @ _concentrated(basis, residuals, shifts, 10 if starts > 20 else 3)[0])


def _fits(basis: Floats, residuals: Floats, subsets: Ints) -> Floats:
    """Least squares on each subset of rows."""
    x = basis[subsets]
    across = x.transpose(0, 2, 1)
    nudge = _NUDGE / len(basis) * np.eye(basis.shape[1])
    return np.asarray(np.linalg.solve(across @ x + nudge, across @ residuals[subsets][:, :, None])[:, :, 0])


def _concentrated(basis: Floats, residuals: Floats, shifts: Floats, steps: int) -> Floats:
    """Each fit refitted, so many times, to the rows that it fits best; then the best fit first."""
    rows, width = basis.shape
    kept = min(max(int(np.ceil(KEPT_SHARE * rows)), (rows + width + 1) // 2), rows)
    for _ in range(steps):
        best = np.argpartition((residuals - shifts @ basis.T) ** 2, kept - 1, axis=1)[:, :kept]
        shifts, previous = _fits(basis, residuals, best), shifts
        if np.allclose(shifts, previous, rtol=1e-6, atol=0):
            break
    sums = np.partition((residuals - shifts @ basis.T) ** 2, kept - 1, axis=1)[:, :kept].sum(axis=1)
    return shifts[np.argsort(sums, kind="stable")]


def student_fit(basis: Floats, residuals: Floats) -> tuple[Floats, float, int]:
    """The residuals, the scale and the degrees of freedom of the likeliest fit with t errors."""
    degrees = np.array(T_DEGREES, float)[:, None]
    own = np.tile(residuals, (len(degrees), 1))
    variance = np.full((len(degrees), 1), residuals @ residuals / len(residuals))
    for _ in range(T_STEPS):
        weights = (degrees + 1) / (degrees + own**2 / variance)
        # No weight passes (ν + 1)/ν, so this step raises the likelihood with no matrix to invert.
        own = own - (weights * own * degrees / (degrees + 1)) @ basis @ basis.T
        variance = (weights * own**2).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    scales = np.sqrt(variance[:, 0])
    best = int(np.argmin([student_deviance(*trio) for trio in zip(own, scales, T_DEGREES, strict=True)]))
    return own[best], float(scales[best]), T_DEGREES[best]


def student_deviance(residuals: Floats, scale: float, degrees: int) -> float:
    """−2 log-likelihood."""
    constant = special.betaln(degrees / 2, 0.5) + np.log(np.sqrt(degrees) * scale)
    return float(2 * len(residuals) * constant + (degrees + 1) * np.log1p((residuals / scale) ** 2 / degrees).sum())


def robust_spread(values: Floats) -> float:
    """The median absolute deviation, scaled to be a normal's standard deviation."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))))
