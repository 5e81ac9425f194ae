"""A robust local line, as car draws it: loess with span 2/3, degree 1 and four bisquare iterations."""

import numpy as np

from regreport.stats.arrays import Floats

SPAN = 2 / 3
ITERATIONS = 4
KNOTS = 40


def loess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The curve at up to 2 × KNOTS places: half evenly spaced, half where the points are."""
    usable = np.isfinite(x) & np.isfinite(y)
    x, y = x[usable], y[usable]
    knots = np.unique(x)
    if len(knots) < 5 or len(x) < 8:
        return np.empty(0), np.empty(0)
    if len(knots) > KNOTS:
        crowded = knots[np.linspace(0, len(knots) - 1, KNOTS // 2).astype(int)]
        knots = np.union1d(crowded, np.linspace(knots[0], knots[-1], KNOTS // 2))
    offsets = (x - knots[:, None]) / np.ptp(x)
    distances = np.abs(offsets)
    neighbours = int(SPAN * len(x)) - 1
    reach = np.maximum(np.partition(distances, neighbours, axis=1)[:, neighbours, None], 1e-12)
    ratio = np.minimum(distances / reach, 1)
    closeness = 1 - ratio * ratio * ratio
    closeness *= closeness * closeness
    moments = np.stack([closeness, closeness * offsets, closeness * offsets * offsets])
    trust = np.ones(len(x))
    for _ in range(ITERATIONS):
        (s0, s1, s2), (t0, t1) = moments @ trust, moments[:2] @ (trust * y)
        determinant = s0 * s2 - s1 * s1
        with np.errstate(invalid="ignore", divide="ignore"):
            curve = np.where(determinant > 1e-10 * s0 * s2, (s2 * t0 - s1 * t1) / determinant, t0 / s0)
        misses = np.abs(y - np.interp(x, knots, curve))
        scale = 6 * np.median(misses)
        if not scale > 0:
            break
        trust = (1 - np.minimum(misses / scale, 1) ** 2) ** 2
    return knots, curve
