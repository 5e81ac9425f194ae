"""Predictions and their intervals, from today's fit or from an earlier run's files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame, Labels, is_missing
from regreport.design.evaluate import labels_of, numbers, values
from regreport.design.inverse import Scale
from regreport.design.matrix import Design
from regreport.design.syntax import Node
from regreport.model.scoring import Predicted, RowFilter, Score, score
from regreport.stats.arrays import Floats, Mask
from regreport.stats.least_squares import row_squares


@dataclass(frozen=True)
class Forecast:
    """In the response's own units. An end is NaN where no response lies that far out."""

    fit: Floats
    lower: Floats
    upper: Floats
    mean_lower: Floats
    mean_upper: Floats


@dataclass(frozen=True)
class Forecaster:
    design: Design
    scale: Scale
    beta: Floats
    root: Floats
    sigma: float
    critical: float
    ranges: Mapping[Node, tuple[float, float]]
    estimable: Callable[[Floats], Mask] | None = None  # of rows of [1 X], where some columns are aliased

    def has_weights(self, frame: Frame) -> bool:
        """Whether these rows give their own weights. Any others have weight 1."""
        return self.design.weights is not None and set(self.design.weights.columns()) <= set(frame.columns)

    def rows(self, frame: Frame) -> Floats:
        """Of [1 X], with NaN for a missing or undefined value, a level that the fit never saw, or an empty cell."""
        x = self.design.predictors(frame)
        is_known = np.asarray(np.isfinite(x).all(axis=1))
        for node in self.design.formula.variables():
            if node.name in self.design.levels:
                is_known &= labels_of(node, frame).places_in(self.design.levels[node.name]) >= 0
        if self.estimable:
            is_known[is_known] = self.estimable(x[is_known])
        x[~is_known] = np.nan
        return x

    def notes(self, frame: Frame) -> Labels:
        """For each row, why it has no prediction, or in what it is an extrapolation."""
        variables = self.design.formula.variables()
        flags = {f"no value for {node.name}": is_missing(values(node, frame)) for node in variables}
        for name, is_outside in self.outside(frame).items():
            words = f"the fit never saw this {name}" if name in self.design.levels else f"{name} out of range"
            flags[words] = is_outside & ~flags.get(f"no value for {name}", np.zeros(len(frame), bool))
        flags = {words: rows for words, rows in flags.items() if rows.any()}
        is_undefined = np.isnan(self.rows(frame)[:, 0]) & ~np.any([np.zeros(len(frame), bool), *flags.values()], axis=0)
        flags["undefined, or no such rows in the data"] = is_undefined
        codes, notes = np.zeros(len(frame), np.int64), [""]
        for words, rows in flags.items():
            earlier, places = np.unique(codes[rows], return_inverse=True)
            codes[rows] = len(notes) + places
            notes += [f"{notes[code]}; {words}".removeprefix("; ") for code in earlier.tolist()]
        return Labels(codes - 1, notes[1:])

    def bands(self, frame: Frame) -> tuple[Floats, Floats, Floats]:
        """The prediction, and the half-widths of the intervals for one row and for the mean.

        All are NaN on a row that the model cannot predict.
        """
        x = self.rows(frame)
        variance = row_squares(x @ self.root)
        own = self.sigma**2 / (self.design.weights_of(frame) if self.has_weights(frame) else 1)
        return x @ self.beta, self.critical * np.sqrt(variance + own), self.critical * np.sqrt(variance)

    def predict(self, frame: Frame) -> Forecast:
        return self.forecast(*self.bands(frame))

    def forecast(self, centre: Floats, single: Floats, mean: Floats) -> Forecast:
        return Forecast(self.scale.back(centre), *self.scale.band(centre, single), *self.scale.band(centre, mean))

    def outside(self, frame: Frame) -> dict[str, Mask]:
        """For each input, the rows beyond its range or its levels."""
        beyond = {
            node.name: (numbers(node, frame) < low) | (numbers(node, frame) > high)
            for node, (low, high) in self.ranges.items()
        }
        for node in self.design.formula.variables():
            if node.name in self.design.levels:
                beyond[node.name] = labels_of(node, frame).places_in(self.design.levels[node.name]) < 0
        return beyond

    def predicted(self, frame: Frame) -> Predicted:
        """Of rows that have the response too. One with an unseen level is taken at the reference level's prediction."""
        x = self.design.predictors(frame)
        reach = self.critical * np.sqrt(row_squares(x @ self.root) + self.sigma**2 / self.design.weights_of(frame))
        covered = np.abs(numbers(self.design.formula.response.node, frame) - x @ self.beta) <= reach
        outside = np.any([np.zeros(len(frame), bool), *self.outside(frame).values()], axis=0)
        return Predicted(x @ self.beta, covered if self.sigma > 0 else np.nan, outside)

    async def score(self, which: RowFilter) -> Score:
        return await score(self.predicted, self.scale, self.design.weights_of, which)
