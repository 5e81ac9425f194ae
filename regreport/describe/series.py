"""The rows over time: actual and fitted, and the tests for unit roots."""

from collections.abc import Iterator

import numpy as np

from regreport import cells
from regreport.describe import phrases, time_axis
from regreport.design.evaluate import numbers
from regreport.diagnostics.series import Cointegration, Series
from regreport.document import Axis, Band, Block, Cell, Figure, Layer, Line, Panel, Points, Rule, Section, Table
from regreport.measures import Measures
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.unit_roots import KPSS_LIMIT
from regreport.wording import count, fixed, level, listing, sentences

TITLE = "Over time"
MOST_POINTS = 400  # past this, neighbouring periods are averaged


def period_covered(found: Measures) -> str | None:
    """Of the rows that were fitted, and of any held out."""
    study, series = found.study, found.checks.series
    if series is None or study.plan.time is None or not np.isfinite(series.span).all():
        return None
    fitted = time_axis.span(study, *series.span)
    if found.holdout is None or not np.isfinite(found.holdout.span).all():
        return fitted
    return f"{fitted}; held out, {time_axis.span(study, *found.holdout.span)}"


def describe(found: Measures) -> Section:
    study, series = found.study, found.checks.series
    if series is None or study.fit.obstacle:
        return Section("time", TITLE, "There is no series to examine." if series else "The config declares no `time`.")
    step = time_axis.step_name(study)
    each = f"one row for each {step}" if series.is_single else f"several rows for each {step}"
    wandering = [own.term for own in series.stationarity if own.wanders]
    lead = sentences(
        f"The fitted rows run from {time_axis.span(study, *series.span)}, with {each}.",
        f"{count(series.absent, 'period has', 'periods have')} no row." if series.absent else None,
        f"A unit root is not ruled out in {listing(wandering)}." if wandering else None,
        "No series tested has a unit root." if series.stationarity and not wandering else None,
    )
    blocks: list[Block] = [over_time(found), *_unit_roots(series)]
    return Section("time", TITLE, lead, blocks)


def _by_time(times: Floats, *columns: Floats) -> list[Floats]:
    """The mean time and the mean of each column, in each period or run of periods."""
    distinct, places = np.unique(times, return_inverse=True)
    places = places * min(MOST_POINTS, len(distinct)) // max(len(distinct), 1)
    return [np.bincount(places, own) / np.bincount(places) for own in (times, *columns)]


def over_time(found: Measures) -> Figure:
    """Actual and fitted, then the held-out rows and their predictions."""
    study, series, time = found.study, found.checks.series, found.study.plan.time
    assert series is not None and time is not None
    frame = study.sample
    rows, base = study.fit.on(frame), study.scale.base
    x, actual, fitted = _by_time(numbers(time, frame), numbers(base, frame), study.scale.back(rows.fitted))
    layers: list[Layer] = [Line(x, fitted, "main", None if found.holdout else "fitted"), Points(x, actual)]
    is_averaged, later = len(x) < len(frame), None
    if found.holdout:
        held = found.holdout.listed
        forecast = study.forecaster(study.fit).predict(held)
        table = np.array([numbers(time, held), numbers(base, held), forecast.fit, forecast.lower, forecast.upper])
        x, actual, fitted, lower, upper = _by_time(*table[:, np.isfinite(table).all(axis=0)])
        if len(x):
            is_single = len(x) == np.isfinite(table).all(axis=0).sum()
            band: list[Layer] = [Band(x, lower, upper)] if is_single else []
            layers = [*band, Rule("x", x[0]), *layers, Line(x, fitted, "smooth", "predicted"), Points(x, actual)]
            later = "Right of the rule, the rows are held out and the line is a prediction" + (
                f", with its {level(study.config.confidence)} interval." if is_single else "."
            )
    caption = sentences(
        f"Actual {phrases.own_response(study)} (points) and fitted (line) over time.",
        later,
        "Each point is a mean of the rows at about that time." if is_averaged else None,
        f"From a seeded sample of {len(frame):,} rows." if study.is_sampled else None,
    )
    y = Axis(phrases.titled(study, base, phrases.own_response(study)))
    return Figure(caption, [Panel("", time_axis.axis(study, time), y, layers)], columns=1, key="over-time")


def _unit_roots(series: Series) -> Iterator[Block]:
    if not series.stationarity:
        yield "The tests for unit roots need a single series of 16 periods or more."
        return
    first = series.stationarity[0]
    caption = (
        "Augmented Dickey-Fuller (ADF) tests with a constant and "
        f"{count(first.adf_lags, 'lag')}, which rule out a unit "
        f"root below {fixed(first.adf_limit, 2)}. KPSS tests with {count(first.kpss_lags, 'lag')}, which rule out a "
        f"steady level above {KPSS_LIMIT}. Both at 5%."
    )
    rows: list[list[Cell]] = [
        [own.term, cells.fixed(own.adf), own.adf_verdict, cells.fixed(own.kpss, 3), own.kpss_verdict]
        for own in series.stationarity
    ]
    yield Table("stationarity", caption, ["Series", "ADF", "By ADF", "KPSS", "By KPSS"], rows)
    if series.cointegration and np.isfinite(series.cointegration.statistic):
        yield residual_test(series.cointegration)


def residual_test(test: Cointegration) -> str:
    result = "have no unit root" if test.is_steady else "may have a unit root"
    return (
        f"The residuals {result}: the Engle-Granger statistic is {fixed(test.statistic, 2)} with "
        f"{count(test.lags, 'lag')}, against a 5% limit of {fixed(test.limit, 2)} "
        f"for {count(test.series, 'series', 'series')}."
    )


def gaps(series: Series, study: Study) -> str:
    named = listing((time_axis.period(study, time) for time in series.gaps[:6]), 6)
    return f"{'among them ' if series.absent > 6 else ''}{named}"
