"""Natural cubic splines, in the basis of R's splines::ns."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from regreport.stats.arrays import Floats

ORDER = 4


def quantile_knots(x: Floats, df: int) -> tuple[float, ...]:
    """The two ends, and df − 1 knots at equal shares of the values between them."""
    return tuple(np.quantile(x, np.linspace(0, 1, df + 1)).tolist())


def natural_spline(x: Floats, knots: Sequence[float]) -> Floats:
    """One column fewer than knots: cubic between them, a straight line beyond them, and zero at the first."""
    starts, polynomials = _pieces(tuple(knots))
    piece = np.searchsorted(knots, x, "right")
    offset = x - starts.take(piece)
    basis = polynomials[-1].take(piece, axis=1)
    for coefficients in polynomials[-2::-1]:
        basis *= offset
        basis += coefficients.take(piece, axis=1)
    return np.asarray(basis.T)


@lru_cache(maxsize=256)
def _pieces(knots: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Where each piece starts, and its Taylor coefficients there: by power, column and piece."""
    starts = np.array([knots[0], *knots])
    padded = np.concatenate([[knots[0]] * (ORDER - 1), knots, [knots[-1]] * (ORDER - 1)])
    derivatives = np.array([_b_splines(starts, padded, order)[:, 1:] / math.factorial(order) for order in range(ORDER)])
    straight_at_the_ends = np.linalg.qr(2 * derivatives[2, [0, -1]].T, mode="complete")[0][:, 2:]
    polynomials = (derivatives @ straight_at_the_ends).transpose(0, 2, 1).copy()
    polynomials[2:, :, [0, -1]] = 0
    return starts, polynomials


def _b_splines(x: Floats, padded: Floats, derivative: int) -> Floats:
    """By the recurrence of Cox and de Boor."""
    piece = np.clip(np.searchsorted(padded, x, "right") - 1, ORDER - 1, len(padded) - ORDER - 1)
    basis = (piece[:, None] == np.arange(len(padded) - 1)).astype(float)
    for degree in range(1, ORDER):
        widths = padded[degree:] - padded[:-degree]
        basis = basis / np.where(widths > 0, widths, np.inf)
        if degree >= ORDER - derivative:
            basis = degree * (basis[:, :-1] - basis[:, 1:])
        else:
            rising, falling = x[:, None] - padded[: -degree - 1], padded[degree + 1 :] - x[:, None]
            basis = rising * basis[:, :-1] + falling * basis[:, 1:]
    return np.asarray(basis)
