"""A response that no line suits: counts, proportions, or many rows at a bound."""

from dataclasses import dataclass

import numpy as np

from regreport.design.evaluate import numbers
from regreport.model.study import Study


@dataclass(frozen=True)
class Response:
    """In its own units, on the sample."""

    values: int  # distinct ones
    is_whole: bool
    low: float
    median: float
    high: float
    bound: float  # the end at which more rows lie
    share_at_bound: float
    share_beside_bound: float  # at the next value
    ceiling: float | None  # 1 or 100, if the values could be proportions or percentages
    share_impossible: float  # of the fitted values: below zero, or above the ceiling


def measure(study: Study) -> Response:
    y = numbers(study.scale.base, study.sample)
    distinct, counts = np.unique(y, return_counts=True)
    low, high = float(distinct[0]), float(distinct[-1])
    end, inward = (0, 1) if counts[0] >= counts[-1] else (-1, -1)
    ceiling = next((top for top in (1.0, 100.0) if low >= 0 and 0.9 * top <= high <= top), None)
    fitted = study.scale.back(study.fit.on(study.sample).fitted)
    impossible = ((fitted < 0) & (low >= 0)) | (fitted > (ceiling or np.inf))
    return Response(
        values=len(distinct),
        is_whole=bool((y % 1 == 0).all()),
        low=low,
        median=float(np.median(y)),
        high=high,
        bound=float(distinct[end]),
        share_at_bound=counts[end] / len(y),
        share_beside_bound=counts[(end + inward) % len(counts)] / len(y),
        ceiling=ceiling,
        share_impossible=float(impossible.mean()),
    )
