"""Smooth curves of one variable. Knowing one at a few nodes saves a pass over the rows for each trial value."""

from collections.abc import Callable

import numpy as np

from regreport.stats.arrays import Floats

Curve = Callable[[Floats], Floats]


def lagrange_weights(nodes: Floats, at: Floats) -> Floats:
    """One row for each place in `at`. `nodes` is one set of nodes, or a set for each place."""
    own = np.eye(nodes.shape[-1], dtype=bool)
    gaps = np.where(own, 1, nodes[..., :, None] - nodes[..., None, :])
    offsets = np.where(own, 1, (at[:, None] - nodes)[:, None, :])
    return np.asarray((offsets / gaps).prod(axis=-1))


def chebyshev_nodes(centre: float, radius: float, count: int) -> Floats:
    return np.asarray(centre - radius * np.cos(np.linspace(0, np.pi, count)))


def through(nodes: Floats, values: Floats, order: int) -> Curve:
    """Piecewise polynomials, each through the nearest `order` nodes."""

    def curve(at: Floats) -> Floats:
        first = np.clip(np.searchsorted(nodes, at) - order // 2, 0, len(nodes) - order)
        nearest = first[:, None] + np.arange(order)
        return np.asarray((lagrange_weights(nodes[nearest], at) * values[nearest]).sum(axis=1))

    return curve


def lowest(curve: Curve, grid: Floats) -> float:
    """Where the curve is least, by zooming in on the best place of the grid."""
    step = (grid[1] - grid[0]) / 32
    for _ in range(7):
        best = int(np.argmin(curve(grid)))
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 17)
    # At a flat minimum, rounding picks the place. A Newton step from wide differences makes it repeatable elsewhere.
    around = curve(grid[8] + step * np.arange(-2, 3))
    slope, bend = around @ [1, -8, 0, 8, -1], around @ [-1, 16, -30, 16, -1]
    return float(grid[8] - step * slope / bend if abs(slope) < bend / 10 else grid[8])


def first_above(curve: Curve, limit: float, start: float, end: float) -> float | None:
    """The first place on the way from start to end at which the curve passes the limit."""
    for zoom in range(7):
        grid = np.linspace(start, end, 17 if zoom else 65)
        above = np.flatnonzero(curve(grid) > limit)
        if not len(above):
            return end if zoom else None
        start, end = float(grid[max(above[0] - 1, 0)]), float(grid[above[0]])
    return end
