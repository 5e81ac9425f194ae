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
LONG_GAP = 4.5  # usual gaps: more than a long weekend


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
    is_uneven = study.plan.step is not None and study.plan.step.unit == "irregular"
    wandering = [own.term for own in series.stationarity if own.wanders]
    lead = sentences(
        f"The fitted rows run from {time_axis.span(study, *series.span)}, with {each}.",
        "The times have no regular step, so the period before is the time before." if is_uneven else None,
        f"{count(series.absent, 'period has', 'periods have')} no fitted row." if series.absent else None,
        f"A unit root is not ruled out in {listing(wandering)}." if wandering else None,
        "A unit root is ruled out in every series tested." if series.stationarity and not wandering else None,
    )
    blocks: list[Block] = [over_time(found), *_unit_roots(series)]
    return Section("time", TITLE, lead, blocks)


def _by_time(times: Floats, *columns: Floats) -> list[Floats]:
    """The mean time and the mean of each column, in each period or run of periods."""
    distinct, places = np.unique(times, return_inverse=True)
    places = places * min(MOST_POINTS, len(distinct)) // max(len(distinct), 1)
    return [np.bincount(places, own) / np.bincount(places) for own in (times, *columns)]


def _broken(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """So that no line is drawn across a long stretch with no rows."""
    apart = np.diff(x)
    breaks = np.flatnonzero(apart > LONG_GAP * np.median(apart)) + 1 if len(apart) else np.zeros(0, int)
    return np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)


def _held_out(found: Measures) -> Floats:
    """The time, the actual, the prediction and its two ends, of each held-out row that has them."""
    study, time = found.study, found.study.plan.time
    if found.holdout is None or time is None:
        return np.empty((5, 0))
    held = found.holdout.listed
    forecast, times = study.forecaster(study.fit).predict(held), time_axis.drawn(study, numbers(time, held))
    table = np.array([times, numbers(study.scale.base, held), forecast.fit, forecast.lower, forecast.upper])
    return table[:, np.isfinite(table[:3]).all(axis=0)]


def over_time(found: Measures) -> Figure:
    """Actual and fitted, then the held-out rows and their predictions."""
    study, time = found.study, found.study.plan.time
    assert time is not None
    frame, base, held = study.sample, study.scale.base, _held_out(found)
    times = time_axis.drawn(study, numbers(time, frame))
    table = np.array([times, numbers(base, frame), study.scale.back(study.fit.on(frame).fitted)])
    is_later = held.size > 0 and held[0].min() > times.max()
    table = table if is_later else np.hstack([table, held[:3]])
    x, actual, fitted = _by_time(*table)
    layers: list[Layer] = [Line(*_broken(x, fitted), "main", None if is_later else "fitted"), Points(x, actual)]
    is_averaged = len(x) < table.shape[1]
    later = "The held-out rows are drawn with the others, and there the line is a prediction." if held.size else None
    if is_later:
        x, actual, fitted, lower, upper = _by_time(*held)
        is_single = len(x) == held.shape[1]
        is_averaged |= not is_single
        if len(x) == 1:  # a line or a band needs a width
            half = np.median(np.diff(np.unique(np.append(times, x)))) / 2
            along, (fitted, lower, upper) = x + np.array([-half, half]), np.repeat([fitted, lower, upper], 2, axis=1)
        else:
            along = x
        band: list[Layer] = [Band(along, lower, upper)] if is_single else []
        rule = Rule("x", (times.max() + held[0].min()) / 2)
        layers = [*band, rule, *layers, Line(*_broken(along, fitted), "smooth"), Points(x, actual)]
        later = "Right of the rule, the rows are held out and the dashed line is a prediction" + (
            f", with its {level(study.config.confidence)} interval." if is_single else "."
        )
    is_cut = found.holdout is not None and len(found.holdout.listed) < found.holdout.rows
    caption = sentences(
        f"Actual {phrases.own_response(study)} (points) and fitted (line) over time.",
        later,
        "Each point is a mean of the rows at about that time." if is_averaged else None,
        f"From a seeded sample of {len(frame):,} rows." if study.is_sampled else None,
        f"The first {held.shape[1]:,} held-out rows are drawn." if is_cut else None,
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
    named = listing((time_axis.gap(study, time) for time in series.gaps[:6]), 6)
    return f"{'among them ' if series.absent > len(series.gaps[:6]) else ''}{named}"
