"""Natural cubic splines, in the basis of R's splines::ns."""

from collections.abc import Sequence

import numpy as np

from regreport.stats.arrays import Floats

ORDER = 4


def quantile_knots(x: Floats, df: int) -> tuple[float, ...]:
    """The two ends, and df − 1 knots at equal shares of the values between them."""
    return tuple(np.quantile(x, np.linspace(0, 1, df + 1)).tolist())


def natural_spline(x: Floats, knots: Sequence[float]) -> Floats:
    """One column fewer than knots: cubic between them, a straight line beyond them, and zero at the first."""
    ends = np.array([knots[0], knots[-1]])
    padded = np.concatenate([[knots[0]] * (ORDER - 1), knots, [knots[-1]] * (ORDER - 1)])
    inside = np.clip(x, *ends)
    slopes = _b_splines(ends, padded, 1)[(x > inside).astype(int)]
    basis = _b_splines(inside, padded, 0) + (x - inside)[:, None] * slopes
    straight_at_the_ends = np.linalg.qr(_b_splines(ends, padded, 2)[:, 1:].T, mode="complete")[0][:, 2:]
    return np.asarray(basis[:, 1:] @ straight_at_the_ends)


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
