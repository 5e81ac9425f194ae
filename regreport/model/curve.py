"""The fitted model as a curve in one input, with the others as each row gives them, and the way back along it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreport.data.frame import Frame
from regreport.design.syntax import Node
from regreport.model.forecaster import Forecaster
from regreport.stats.arrays import Floats, Mask
from regreport.stats.least_squares import row_squares

GRID_POINTS = 101
HALVINGS = 70  # narrow any step of the grid to the last digit


@dataclass(frozen=True)
class Curve:
    """One curve for each row of `frame`, on the modelled scale. The standards run from `low` to `high`."""

    forecaster: Forecaster
    unknown: Node
    frame: Frame
    low: float
    high: float

    def with_unknown(self, x: Floats | float) -> Frame:
        return Frame(self.frame.row, {**self.frame.columns, self.unknown.name: np.full(len(self.frame), x)})

    def rows(self, x: Floats | float) -> Floats:
        return self.forecaster.rows(self.with_unknown(x))

    def height(self, x: Floats | float) -> Floats:
        return self.rows(x) @ self.forecaster.beta

    def variance(self, x: Floats) -> Floats:
        """Of the height."""
        return row_squares(self.rows(x) @ self.forecaster.root)

    def slope(self, x: Floats | float) -> tuple[Floats, Floats]:
        """By a central difference, with its standard error."""
        span = self.high - self.low
        step = 1e-5 * np.minimum(np.maximum(np.abs(x), 1e-3 * (abs(self.low) or span)), span)
        rows = (self.rows(x + step) - self.rows(x - step)) / np.reshape((x + step) - (x - step), (-1, 1))
        return rows @ self.forecaster.beta, np.sqrt(row_squares(rows @ self.forecaster.root))

    @cached_property
    def grid(self) -> Floats:
        """Close among the standards, and ever wider beyond them. It also nears zero, where logs and roots end."""
        outward = (self.high - self.low) * 2.0 ** np.arange(-6, 20, 0.5)
        towards_zero = np.outer([self.low, self.high], 2.0 ** -np.arange(1, 40)).ravel()
        among = np.linspace(self.low, self.high, GRID_POINTS)
        return np.unique(np.concatenate([self.low - outward, among, self.high + outward, towards_zero, [0.0]]))

    @cached_property
    def _heights(self) -> Floats:
        """Grid points by rows."""
        return np.array([self.height(x) for x in self.grid.tolist()])

    @cached_property
    def _standards(self) -> slice:
        """The steps of the grid that lie among them."""
        return slice(*np.searchsorted(self.grid, [self.low, self.high]).tolist())

    @cached_property
    def _rise(self) -> Floats:
        return np.asarray(self._heights[self._standards.stop] - self._heights[self._standards.start])

    @cached_property
    def _keeps_its_way(self) -> Mask:
        """For each step of the grid, to within rounding."""
        return np.asarray((np.diff(self._heights, axis=0) / self._rise >= -1e-12) & (self._rise != 0))

    @property
    def is_known(self) -> Mask:
        """False for a row that lacks another input, or has a level that the fit never saw."""
        return np.isfinite(self._rise)

    @property
    def turns(self) -> Mask:
        """Whether it fails to only rise, or only fall, among the standards."""
        return self.is_known & ~self._keeps_its_way[self._standards].all(axis=0)

    def solve(self, heights: Floats) -> Floats:
        """Where each curve has its height, on the monotone stretch that holds the standards; else NaN."""
        start, way = self._standards.start, np.sign(self._rise)
        downward = np.logical_and.accumulate(self._keeps_its_way[:start][::-1])[::-1]
        upward = np.logical_and.accumulate(self._keeps_its_way[start:])
        gaps = way * (self._heights - heights)
        crosses = np.concatenate([downward, upward]) & (gaps[:-1] <= 0) & (gaps[1:] >= 0) & (gaps[:-1] < gaps[1:])
        step = crosses.argmax(axis=0)
        below, above = self.grid[step], self.grid[step + 1]
        for _ in range(HALVINGS):
            middle = (below + above) / 2
            is_short = way * (self.height(middle) - heights) < 0
            below, above = np.where(is_short, middle, below), np.where(is_short, above, middle)
        return np.where(crosses.any(axis=0) & ~self.turns, above, np.nan)
