"""From values to positions along an axis, and the ticks that label it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from regreport import wording
from regreport.document import Axis, Values
from regreport.render.figures import dates

Tick = tuple[float, str]
_MARGIN = 0.05
_REACH_OF_ONE_TIME = {"days": 1.5, "quarters": 100.0, "years": 1.0}
_FAR = 1e6  # in axis lengths; keeps the arithmetic of clipping finite


@dataclass(frozen=True)
class Span:
    """The range that an axis shows. On a log axis, `low` and `high` are logarithms."""

    low: float
    high: float
    log: bool = False
    time: Literal["days", "quarters", "quarter ends", "years"] | None = None

    @property
    def limits(self) -> tuple[float, float]:
        return (10**self.low, 10**self.high) if self.log else (self.low, self.high)

    def ticks(self, most: int) -> list[Tick]:
        if self.log and self.high - self.low > 0.8:
            return _log_ticks(self.low, self.high, most)
        return self._dates(most) or _even_ticks(*self.limits, most)

    def _dates(self, most: int) -> list[Tick]:
        match self.time:
            case "days":
                return dates.day_ticks(*self.limits, most)
            case "quarters" | "quarter ends":
                return dates.quarter_ticks(*self.limits, most, at_ends=self.time == "quarter ends")
            case "years":
                return dates.year_ticks(*self.limits, most)
        return []


@dataclass(frozen=True)
class Scale:
    """Lays a span between two positions on the canvas."""

    span: Span
    start: float
    end: float

    def __call__(self, values: ArrayLike) -> Values:
        """NaN for a value that has no position."""
        span = self.span
        with np.errstate(all="ignore"):
            shares = (_straightened(values, span.log) - span.low) / (span.high - span.low)
        positions: Values = self.start + np.minimum(np.maximum(shares, -_FAR), _FAR) * (self.end - self.start)
        return positions

    def clamped(self, values: ArrayLike) -> Values:
        return np.clip(self(values), min(self.start, self.end), max(self.start, self.end))


def span_of(axis: Axis, values: Sequence[ArrayLike]) -> Span:
    if axis.names:
        return Span(-0.5, len(axis.names) - 0.5)
    known = _finite([axis.limits], axis.log) if axis.limits else np.empty(0)
    margin = 0.0
    if len(known) < 2:
        known, margin = _finite(values, axis.log), _MARGIN
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    size = max(abs(low), abs(high))
    if high - low <= max(1e-12 * size, 1e-200):
        reach = 0.1 * size if size > 1e-200 and not axis.log else 1.0
        reach = _REACH_OF_ONE_TIME[axis.time] if axis.time else reach
    else:
        reach = margin * (high - low)
    at_ends = axis.time == "quarters" and dates.are_quarter_ends(_finite(values, axis.log))
    return Span(low - reach, high + reach, axis.log, "quarter ends" if at_ends else axis.time)


def _straightened(values: ArrayLike, log: bool) -> Values:
    array = np.asarray(values, dtype=np.float64)
    return np.log10(array) if log else array


def _finite(values: Sequence[ArrayLike], log: bool) -> Values:
    with np.errstate(all="ignore"):
        joined = _straightened(np.concatenate([np.empty(0), *map(np.ravel, values)]), log)
    return joined[np.abs(joined) < 1e300]


@cache
def _locator(most: int) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=2)


def _even_ticks(low: float, high: float, most: int) -> list[Tick]:
    # matplotlib takes a range below 1e-13 for no range at all, so it is asked in units of the range's own size.
    unit = 10.0 ** math.floor(math.log10(high - low))
    candidates = np.asarray(_locator(most).tick_values(low / unit, high / unit)) * unit
    step = float(candidates[1] - candidates[0])
    slack = 1e-6 * step
    values = [
        0.0 if abs(value) < slack else value for value in candidates.tolist() if low - slack <= value <= high + slack
    ]
    places = -math.floor(math.log10(step * 1.01))
    largest = max(map(abs, values), default=0.0)
    if largest and not 1e-4 <= largest < 1e7:
        digits = math.floor(math.log10(largest * 1.01)) + places + 1
        if digits <= 5 or not 1 <= largest < 1e13:
            return [(value, _scientific(value, digits)) for value in values]
    # No comma in a year.
    comma = "," if largest >= 10_000 else ""
    return [(value, wording.fixed(value, places).replace(",", comma)) for value in values]


def _log_ticks(low: float, high: float, most: int) -> list[Tick]:
    stride = math.ceil((high - low) / most)
    decades = [decade for decade in range(math.floor(low), math.floor(high) + 1) if decade % stride == 0]
    multiples = next((group for group in ((1, 2, 5), (1, 3)) if len(group) * (high - low) <= most + 1), (1,))
    values = [multiple * 10.0**decade for decade in decades for multiple in multiples]
    values = [value for value in values if low - 1e-9 <= math.log10(value) <= high + 1e-9]
    plain = all(1e-4 <= value <= 1e6 for value in values)
    return [(value, wording.short(value) if plain else _scientific(value, 1).removeprefix("1×")) for value in values]


def _scientific(value: float, digits: int) -> str:
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{max(digits - 1, 1)}e}".split("e")
    raised = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{mantissa.rstrip('0').rstrip('.').replace('-', '−')}×10{raised}"
