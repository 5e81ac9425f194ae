"""Calibration: unknowns from their measured responses, the standards calculated back, and the limits."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from regreport.data.frame import Frame, Labels
from regreport.data.scan import chosen
from regreport.design.evaluate import numbers
from regreport.design.readings import Readings
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.model.curve import Curve
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.distributions import f_above

DETECTION, QUANTITATION = 3.3, 10
SCATTER_P = 0.001  # that an unknown's replicates vary as the standards do
MOST_LOWEST_ROWS = 1000
ROUNDING = 1e-9  # of the standards' span

Flag = Literal[
    "no reading", "no curve", "off the curve", "below the standards", "above the standards", "no interval",
    "below detection", "below quantitation", "readings disagree",
]  # fmt: skip


@dataclass(frozen=True)
class Solved:
    id: str
    estimate: float
    std_error: float
    lower: float
    upper: float
    replicates: int  # the readings that have a value
    response: float  # their mean on the modelled scale, in the response's own units
    flags: list[Flag]
    readings: list[dict[str, float | str | None]]  # as they were given

    @property
    def is_outside(self) -> bool:
        return bool({"below the standards", "above the standards", "off the curve"}.intersection(self.flags))


@dataclass(frozen=True)
class Limits:
    detection: float
    quantitation: float


@dataclass(frozen=True)
class Standard:
    id: str
    nominal: float
    response: float
    calculated: float
    error: float  # as a share of the nominal value
    is_lowest: bool = field(metadata=INTERNAL)  # of those above zero


@dataclass(frozen=True)
class Calibration:
    unknown: Node
    low: float
    high: float
    turns: bool  # the curve is not monotone among the standards
    solved: list[Solved]
    standards: list[Standard]  # those of the sample, the lowest first
    limits: Limits
    curve: Curve  # of the standards, in their order


async def measure(study: Study, readings: Readings | None) -> Calibration | None:
    if readings is None:
        return None
    unknown = readings.unknown

    def at_the_ends(frame: Frame) -> Ints:
        x = numbers(unknown, frame)
        return np.union1d(np.flatnonzero(x == x.min())[:MOST_LOWEST_ROWS], [x.argmax()])

    ends = await chosen(at_the_ends)
    x = numbers(unknown, ends)
    low, high = float(x.min()), float(x.max())
    if low == high:
        raise Refusal(f"{study.plan.file.place('solve', 'for')}: every standard has the same '{unknown.name}'.")
    standards = study.sample.take(np.argsort(numbers(unknown, study.sample), kind="stable"))
    curve = Curve(study.forecaster(study.fit), unknown, standards, low, high)
    limits = _limits(replace(curve, frame=ends.take(x == low)))
    solved = _solved(study, curve, _of_own_group(study, readings), limits)
    return Calibration(unknown, low, high, bool(curve.turns.any()), solved, _standards(study, curve), limits, curve)


def _of_own_group(study: Study, readings: Readings) -> Readings:
    own = (study.group, None)
    rows = np.flatnonzero([name in own for name in study.plan.groups_named(readings.frame)])
    return replace(readings, frame=readings.frame.take(rows), ids=[readings.ids[row] for row in rows.tolist()])


def _limits(lowest: Curve) -> Limits:
    """3.3 and 10 times σ over the slope, both taken at the lowest standard."""
    forecaster = lowest.forecaster
    sigmas = forecaster.sigma / np.sqrt(forecaster.design.weights_of(lowest.frame))
    spread = float(np.sqrt(np.mean((sigmas / lowest.slope(lowest.low)[0]) ** 2)))
    if lowest.turns.any() or not 0 < spread < np.inf:
        return Limits(np.nan, np.nan)
    return Limits(DETECTION * spread, QUANTITATION * spread)


def _standards(study: Study, curve: Curve) -> list[Standard]:
    frame = curve.frame
    nominal, response = numbers(curve.unknown, frame), numbers(study.scale.base, frame)
    calculated = curve.solve(numbers(study.response.node, frame))
    # A per cent means nothing for a blank, or on a scale that runs through zero.
    errors = np.where((nominal > 0) & (curve.low >= 0), calculated / nominal - 1, np.nan)
    is_lowest = nominal == nominal[nominal > 0].min(initial=np.inf)
    columns = (own.tolist() for own in (nominal, response, calculated, errors, is_lowest))
    return [Standard(*own) for own in zip(study.row_names(frame), *columns, strict=True)]


def _solved(study: Study, standards: Curve, readings: Readings, limits: Limits) -> list[Solved]:
    """x̂ solves f(x) = ȳ, and by the delta method its variance is (Var ȳ + Var f̂(x̂)) / f′(x̂)²."""
    if not readings.ids:
        return []
    samples, forecaster = Labels.of(readings.ids), standards.forecaster
    y = numbers(study.response.node, readings.frame)
    is_read = np.isfinite(y)
    replicates = np.bincount(samples.codes, is_read)

    def mean(of_readings: Floats) -> Floats:
        return np.asarray(np.bincount(samples.codes, np.where(is_read, of_readings, 0)) / replicates)

    curve = replace(standards, frame=readings.frame.take(np.unique(samples.codes, return_index=True)[1]))
    x = curve.solve(mean(y))
    weights = forecaster.design.weights_of(replace(curve, frame=readings.frame).with_unknown(x[samples.codes]))
    weights = np.where((weights > 0) & np.isfinite(weights), weights, np.nan)
    slope, slope_error = curve.slope(x)
    errors = np.sqrt(forecaster.sigma**2 * mean(1 / weights) / replicates + curve.variance(x)) / np.abs(slope)
    # Where the slope could be zero, the exact interval has no ends (Fieller).
    reach = np.where(np.abs(slope) > forecaster.critical * slope_error, forecaster.critical * errors, np.nan)
    flags = _flags(curve, x, reach, replicates > 0, limits)
    scatter = mean((y - mean(y)[samples.codes]) ** 2 * weights) * replicates / (replicates - 1) / forecaster.sigma**2
    for at in np.flatnonzero((replicates > 1) & np.isfinite(scatter)):
        if f_above(scatter[at], int(replicates[at]) - 1, study.fit.df) < SCATTER_P:
            flags[at].append("readings disagree")
    response, given = study.scale.back(mean(y)), _as_given(readings)
    return [
        Solved(
            name, x[at], errors[at], x[at] - reach[at], x[at] + reach[at], int(replicates[at]), response[at],
            flags[at], given[name],
        )
        for at, name in enumerate(samples.levels)
    ]  # fmt: skip


def _flags(curve: Curve, x: Floats, reach: Floats, is_read: Mask, limits: Limits) -> list[list[Flag]]:
    has_curve, slack = curve.is_known & ~curve.turns, ROUNDING * (curve.high - curve.low)
    is_amount = curve.low >= 0
    rows: dict[Flag, Mask] = {
        "no reading": ~is_read,
        "no curve": is_read & ~has_curve,
        "off the curve": is_read & has_curve & np.isnan(x),
        "below the standards": x < curve.low - slack,
        "above the standards": x > curve.high + slack,
        "no interval": np.isfinite(x) & ~np.isfinite(reach),
        "below detection": is_amount & (x < limits.detection),
        "below quantitation": is_amount & (x >= limits.detection) & (x < limits.quantitation),
    }
    return [[flag for flag, holds in rows.items() if holds[at]] for at in range(len(x))]


def _as_given(readings: Readings) -> dict[str, list[dict[str, float | str | None]]]:
    columns = {
        name: own.texts() if isinstance(own, Labels) else own.tolist() for name, own in readings.frame.columns.items()
    }
    given: dict[str, list[dict[str, float | str | None]]] = {}
    for row, sample in enumerate(readings.ids):
        given.setdefault(sample, []).append({name: column[row] for name, column in columns.items()})
    return given
