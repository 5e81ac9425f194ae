"""Checks that need the rows' order in time. A file's own order proves nothing, so they run only under `time`."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import Reducer, among, in_sequence, together
from regreport.design.evaluate import numbers
from regreport.design.syntax import Node
from regreport.diagnostics.check import Check, Test
from regreport.model.fit import Fit, least_squares
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.distributions import binomial_at_most, chi_squared_above, normal_below

DURBIN_WATSON = Test("durbin_watson", "Positive autocorrelation", "Durbin-Watson", "lag-1 correlation", 0.1, 0.3)
BREUSCH_GODFREY = Test("breusch_godfrey", "Autocorrelation", "Breusch-Godfrey", "lag-1 correlation", 0.1, 0.3)
FORECAST = Test("forecast", "Forecast coverage", "Coverage of the last fifth", "shortfall in coverage", 0.05, 0.25)
MOST_TIES = 0.1
PAST_SHARE = 0.8
MIN_FORECAST_ROWS = 25


@dataclass(frozen=True)
class Serial:
    checks: list[Check]
    forecast: Score | None = None


async def measure(study: Study) -> Serial:
    fit, time = study.fit, study.plan.time
    if time is None or fit.obstacle or fit.df < 3:
        reason = "no `time` is declared" if time is None else fit.obstacle or "too few residual degrees of freedom"
        return Serial([test.skipped(reason) for test in (DURBIN_WATSON, BREUSCH_GODFREY, FORECAST)])
    if fit.design.factors:
        biased = [test.skipped("absorbed effects correlate the residuals") for test in (DURBIN_WATSON, BREUSCH_GODFREY)]
        return Serial([*biased, FORECAST.skipped("a model with absorbed effects does not forecast")])
    checks, score = await together(autocorrelation(fit, time), _forecast(study, time))
    if score is None:
        return Serial([*checks, FORECAST.skipped("too few rows or periods")])
    confidence = study.config.confidence
    p = binomial_at_most(round(score.coverage * score.rows), score.rows, confidence)
    return Serial([*checks, FORECAST.graded(score.coverage, p, max(confidence - score.coverage, 0))], score)


async def autocorrelation(fit: Fit, time: Node) -> list[Check]:
    def series(frame: Frame) -> Floats:
        rows = fit.on(frame)
        return np.column_stack([rows.q, rows.e / np.sqrt(fit.rss), numbers(time, frame)])

    def sums(rows: Floats) -> tuple[Floats, float, Floats, int]:
        steps = np.diff(rows[:, :-1], axis=0)
        bends = np.diff(steps[:, :-1], axis=0)
        return steps.T @ steps, (bends**2).sum(), rows[:-1, -2] @ rows[1:, :-1], int((np.diff(rows[:, -1]) == 0).sum())

    (steps, bends, lagged, ties), head, tail = await in_sequence(series, sums, 2)
    ends = sum((np.diff(end[:, :-2], axis=0) ** 2).sum() for end in (head, tail))
    d, correlation = steps[-1, -1], lagged[-1]
    # n·R² of the residuals, scaled to unit length, on the predictors and the residual before.
    lag_squares = 1 - tail[-1, -2] ** 2
    lag_unexplained = lag_squares - lagged[:-1] @ lagged[:-1]
    lagrange = fit.n * correlation**2 / lag_unexplained
    checks = [
        DURBIN_WATSON.graded(d, _durbin_watson_p(d, steps[:-1, :-1], bends + ends, fit), abs(correlation)),
        BREUSCH_GODFREY.graded(lagrange, chi_squared_above(lagrange, 1), abs(correlation)),
    ]
    checks = [replace(check, lag=1) for check in checks]
    if ties > MOST_TIES * fit.n:
        return [check.test.skipped("many rows share a time", check.statistic, check.p) for check in checks]
    return checks


def _durbin_watson_p(d: float, steps: Floats, bends: float, fit: Fit) -> float:
    """Normal, with the exact mean and variance for this design (Durbin and Watson 1971)."""
    first = 2 * (fit.n - 1) - np.trace(steps)
    second = 2 * (3 * fit.n - 4) - 2 * bends + (steps**2).sum()
    mean = first / fit.df
    return normal_below((d - mean) / np.sqrt(2 * (second - first * mean) / (fit.df * (fit.df + 2))))


async def _forecast(study: Study, time: Node) -> Score | None:
    """Fit on the earlier rows, and score on the rest."""
    times = numbers(time, study.sample)
    cut = np.quantile(times, PAST_SHARE, method="inverted_cdf")
    if study.fit.n < MIN_FORECAST_ROWS or cut == times.max():
        return None
    inputs = list(study.forecaster(study.fit).ranges)

    def extremes(frame: Frame) -> Floats:
        return np.array([[-numbers(node, frame).min(), numbers(node, frame).max()] for node in inputs])

    past, ranges = await among(
        lambda frame: numbers(time, frame) <= cut,
        together(least_squares(study.fit.design), Reducer[Floats](extremes, np.maximum)),
    )
    if past.obstacle or past.aliased != study.fit.aliased:
        return None
    known = {node: (-low, high) for node, (low, high) in zip(inputs, ranges, strict=True)}
    score = await replace(study.forecaster(past), ranges=known).score(lambda frame: numbers(time, frame) > cut)
    return score if score.rows else None
