"""Predictions and their intervals, from today's fit or from an earlier run's files."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame
from regreport.design.evaluate import labels_of, numbers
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

    def has_weights(self, frame: Frame) -> bool:
        """Whether these rows give their own weights. Any others have weight 1."""
        return self.design.weights is not None and set(self.design.weights.columns()) <= set(frame.columns)

    def _bands(self, frame: Frame) -> tuple[Floats, Floats, Floats]:
        """The prediction, and the half-widths of the intervals for one row and for the mean."""
        x = self.design.predictors(frame)
        variance = row_squares(x @ self.root)
        own = self.sigma**2 / (self.design.weights_of(frame) if self.has_weights(frame) else 1)
        return x @ self.beta, self.critical * np.sqrt(variance + own), self.critical * np.sqrt(variance)

    def predict(self, frame: Frame) -> Forecast:
        centre, single, mean = self._bands(frame)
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

    async def score(self, which: RowFilter) -> Score:
        def predict(frame: Frame) -> Predicted:
            centre, reach, _ = self._bands(frame)
            covered = np.abs(numbers(self.design.formula.response.node, frame) - centre) <= reach
            outside = np.any([np.zeros(len(frame), bool), *self.outside(frame).values()], axis=0)
            return Predicted(centre, covered if self.sigma > 0 else np.nan, outside)

        return await score(predict, self.scale, self.design.weights_of, which)
