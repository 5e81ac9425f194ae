"""How well a model predicts rows that it was not fitted on, in the response's own units."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame, Labels
from regreport.data.scan import total
from regreport.design.evaluate import numbers
from regreport.design.inverse import Scale
from regreport.design.matrix import Design
from regreport.design.syntax import Node
from regreport.model.fit import Fit
from regreport.stats.arrays import Floats, Mask
from regreport.stats.least_squares import row_squares


@dataclass(frozen=True)
class HeldOut:
    rmse: float  # over the rows that could be scored
    unscored: int

    @property
    def complete(self) -> float:
        return np.nan if self.unscored else self.rmse

    @classmethod
    def of(cls, sums: Floats) -> "HeldOut":
        return cls(float(np.sqrt(sums[0] / sums[1])), int(sums[2]))


def squared_misses(design: Design, scale: Scale, frame: Frame, predicted: Floats) -> Floats:
    """The sums behind a HeldOut."""
    misses = numbers(scale.base, frame) - scale.back(predicted)
    scored = np.isfinite(misses)
    weights = design.weights_of(frame)[scored]
    return np.array([weights @ misses[scored] ** 2, weights.sum(), (~scored).sum()])


async def leave_one_out(fit: Fit, scale: Scale) -> HeldOut:
    return HeldOut.of(await total(lambda frame: squared_misses(fit.design, scale, frame, fit.on(frame).left_out)))


@dataclass(frozen=True)
class Forecast:
    """In the response's own units. An end is NaN where no response lies that far out."""

    fit: Floats
    lower: Floats
    upper: Floats
    mean_lower: Floats
    mean_upper: Floats


@dataclass(frozen=True)
class Score:
    rows: int
    rmse: float
    bias: float  # the mean of actual − predicted
    relative_error: float  # the error as a share of the response's mean size
    coverage: float
    extrapolated: float


@dataclass(frozen=True)
class Forecaster:
    """All that predicting needs, whether from today's fit or from an earlier run's files."""

    design: Design
    scale: Scale
    beta: Floats
    root: Floats
    sigma: float
    critical: float
    ranges: Mapping[Node, tuple[float, float]]

    def _bands(self, frame: Frame) -> tuple[Floats, Floats, Floats]:
        x = self.design.predictors(frame)
        has_weights = self.design.weights and set(self.design.weights.columns()) <= set(frame.columns)
        variance = row_squares(x @ self.root)
        own = self.sigma**2 / (self.design.weights_of(frame) if has_weights else 1)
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
        for name, levels in self.design.levels.items():
            if isinstance(labels := frame.columns.get(name), Labels):
                beyond[name] = labels.places_in(levels) < 0
        return beyond

    async def score(self, which: Callable[[Frame], Mask]) -> Score:
        def sums(batch: Frame) -> Floats:
            frame = batch.where(which(batch))
            centre, reach, _ = self._bands(frame)
            actual = numbers(self.scale.base, frame)
            misses = actual - self.scale.back(centre)
            covered = np.abs(numbers(self.design.formula.response.node, frame) - centre) <= reach
            outside = np.any([np.zeros(len(frame), bool), *self.outside(frame).values()], axis=0)
            facts = np.array([np.ones(len(frame)), misses**2, misses, np.abs(actual), covered, outside])
            return np.asarray(facts[:, np.isfinite(misses)].sum(axis=1))

        totals = await total(sums)
        square, bias, size, coverage, extrapolated = totals[1:] / totals[0]
        coverage = coverage if self.sigma > 0 else np.nan
        return Score(int(totals[0]), np.sqrt(square), bias, np.sqrt(square) / size, coverage, extrapolated)
