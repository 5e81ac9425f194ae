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


async def score(
    predict: Callable[[Frame], Predicted],
    scale: Scale,
    weights_of: Callable[[Frame], Floats],
    which: RowFilter | None = None,
) -> Score:
    """The weighted root mean square and mean of the misses, and the shares of rows covered and extrapolated."""

    def sums(frame: Frame) -> tuple[Floats, Floats, int]:
        wanted = np.ones(len(frame), bool) if which is None else which(frame)
        predicted, actual = predict(frame), numbers(scale.base, frame)
        misses = actual - scale.back(predicted.centre)
        scored = wanted & np.isfinite(misses)
        weights, misses = weights_of(frame)[scored], misses[scored]
        weighted = [weights.sum(), weights @ misses**2, weights @ misses, weights @ np.abs(actual[scored])]
        counts = [
            np.broadcast_to(flags, len(frame))[scored].sum() for flags in (predicted.covered, predicted.extrapolated)
        ]
        return np.array(weighted), np.array([len(misses), *counts]), int(wanted.sum()) - len(misses)

    (weight, *weighted), (rows, covered, extrapolated), unscored = await total(sums)
    square, bias, size = np.divide(weighted, weight)
    rmse = float(np.sqrt(square))
    return Score(int(rows), rmse, bias, rmse / size, covered / rows, extrapolated / rows, unscored)
