"""How well a model predicts rows that it was not fitted on, in the response's own units."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import total
from regreport.design.evaluate import numbers
from regreport.design.inverse import Scale
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats, Mask

RowFilter = Callable[[Frame], Mask]


@dataclass(frozen=True)
class Predicted:
    """What a model that never saw these rows says of them."""

    centre: Floats  # on the modelled scale; NaN for a row that it cannot predict
    covered: Floats | Mask | float = np.nan  # by its interval, if it has one
    extrapolated: Mask | float = np.nan


@dataclass(frozen=True)
class Score:
    rows: int
    rmse: float
    bias: float  # the mean of actual − predicted
    relative_error: float  # the error as a share of the response's mean size
    coverage: float
    extrapolated: float
    unscored: int = field(metadata=INTERNAL)

    @property
    def complete_rmse(self) -> float:
        """NaN unless every row could be scored."""
        return np.nan if self.unscored else self.rmse


def misses_of(predicted: Predicted, scale: Scale, frame: Frame) -> Floats:
    """A row for each of: actual − predicted, actual, covered and extrapolated. The first is NaN if it cannot be had."""
    actual = numbers(scale.base, frame)
    return np.array(
        np.broadcast_arrays(actual - scale.back(predicted.centre), actual, predicted.covered, predicted.extrapolated)
    )


def _sums(table: Floats, weights: Floats) -> Floats:
    scored = np.isfinite(table[0])
    (misses, actual, covered, extrapolated), weights = (
        (table, weights) if scored.all() else (table[:, scored], weights[scored])
    )
    weighted = [weights.sum(), weights @ misses**2, weights @ misses, weights @ np.abs(actual)]
    return np.array([*weighted, len(misses), covered.sum(), extrapolated.sum(), len(scored) - len(misses)])


def _of_sums(sums: Floats) -> Score:
    square, bias, size = sums[1:4] / sums[0]
    rows, covered, extrapolated, unscored = sums[4:]
    rmse = float(np.sqrt(square))
    return Score(int(rows), rmse, bias, rmse / size, covered / rows, extrapolated / rows, int(unscored))


def score_of(table: Floats) -> Score:
    """Of the rows in a table of misses, each with the same weight."""
    return _of_sums(_sums(table, np.ones(table.shape[1])))


async def score(
    predict: Callable[[Frame], Predicted],
    scale: Scale,
    weights_of: Callable[[Frame], Floats],
    which: RowFilter | None = None,
) -> Score:
    """The weighted root mean square and mean of the misses, and the shares of rows covered and extrapolated."""

    def sums(frame: Frame) -> Floats:
        table, weights = misses_of(predict(frame), scale, frame), weights_of(frame)
        wanted = None if which is None else which(frame)
        return _sums(table, weights) if wanted is None or wanted.all() else _sums(table[:, wanted], weights[wanted])

    return _of_sums(await total(sums))
