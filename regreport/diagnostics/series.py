"""The rows as series over time: gaps, unit roots, the errors at the seasonal lag, and the fit in differences."""

from dataclasses import dataclass, field, replace

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import chosen, together
from regreport.design.evaluate import numbers
from regreport.design.lags import rows_before, series_keys
from regreport.design.matrix import make_design
from regreport.design.syntax import Term, spelt
from regreport.diagnostics.check import Check, Test
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import solved
from regreport.model.holdout import time_span
from regreport.model.offers import Offer, completed
from regreport.model.study import Study
from regreport.stats import unit_roots
from regreport.stats.arrays import Floats, Ints
from regreport.stats.distributions import chi_squared_above
from regreport.stats.least_squares import triangular

SEASONAL = Test("seasonal", "Seasonal autocorrelation", "Breusch-Godfrey", "correlation at that lag", 0.2, 0.4)
MOST_ROWS = 20_000  # the latest
MIN_ROWS = 15
MOST_TERMS = 20
MOST_GAPS = 20


@dataclass(frozen=True)
class Stationarity:
    term: str
    adf: float
    adf_lags: int
    adf_limit: float
    adf_verdict: str
    kpss: float
    kpss_lags: int
    kpss_verdict: str

    @property
    def wanders(self) -> bool:
        """Unless Dickey-Fuller rules it out. So does time itself."""
        return not self.adf < self.adf_limit


@dataclass(frozen=True)
class Cointegration:
    """Engle and Granger's test of the residuals for a unit root."""

    statistic: float
    lags: int
    series: int  # that wander, the response included
    limit: float
    is_steady: bool


@dataclass(frozen=True)
class Differences:
    estimates: list[Estimate]
    changes: list[Change]
    offer: Offer


@dataclass(frozen=True)
class Series:
    span: Floats  # the first and the last time
    is_single: bool  # one row for each time
    absent: int  # periods with no row, between the first and the last
    gaps: Floats  # the times of the first of them
    stationarity: list[Stationarity] = field(default_factory=list)
    cointegration: Cointegration | None = None
    differences: Differences | None = None
    within_panel: tuple[float, float] | None = None  # the errors' correlation at lag 1, and its χ²
    seasonal: Check | None = None


async def measure(conclusions: Conclusions) -> Series | None:
    study = conclusions.study
    step = study.plan.step
    if step is None:
        return None
    latest = chosen(lambda own: np.arange(max(len(own) - MOST_ROWS, 0), len(own)))
    frame, span = (
        await together(latest, time_span(study)) if study.is_sampled else (study.sample, await time_span(study))
    )
    periods, keys = study.plan.periods(frame), series_keys(study.plan, frame)
    distinct = np.unique(periods)
    holes = np.diff(distinct) - 1 if step.is_regular else np.zeros(0)
    starts = np.flatnonzero(holes)[:MOST_GAPS]
    gaps = np.concatenate([np.zeros(0), *(distinct[at] + np.arange(1, min(holes[at], MOST_GAPS) + 1) for at in starts)])
    is_single = len(distinct) == len(frame)
    basics = (span, is_single, int(holes.sum()), step.time_of(gaps[:MOST_GAPS]))
    is_repeated = (rows_before(keys, periods, 0) != np.arange(len(frame))).any()
    before = rows_before(keys, periods, 1)
    if study.fit.obstacle or is_repeated or (before >= 0).sum() < max(MIN_ROWS, len(study.fit.kept) + 5):
        return Series(*basics)
    stationarity = _stationarity(study, frame) if is_single else []
    if study.fit.design.factors:  # the other tests take the residuals for the errors, which these effects distort
        return Series(*basics, stationarity=stationarity)
    return Series(
        *basics,
        stationarity=stationarity,
        cointegration=_cointegration(study, frame, stationarity),
        differences=_differences(conclusions, frame, before) if is_single else None,
        within_panel=None if is_single else _lag_test(study, frame, [before]),
        seasonal=_seasonal(study, frame, before, rows_before(keys, periods, step.season)) if step.season else None,
    )


def _stationarity(study: Study, frame: Frame) -> list[Stationarity]:
    terms = [study.response, *(coded.term for coded in study.fit.design.terms if coded.is_number)][:MOST_TERMS]
    lags, level_lags = unit_roots.usual_lags(len(frame)), unit_roots.kpss_lags(len(frame))
    limit = unit_roots.critical_value(1, len(frame) - lags - 1)

    def tests(term: Term) -> Stationarity:
        y = numbers(term.node, frame)
        adf, kpss = unit_roots.dickey_fuller(y, lags), unit_roots.kpss(y, level_lags)
        adf_verdict = "not assessed" if np.isnan(adf) else "stationary" if adf < limit else "unit root not ruled out"
        kpss_verdict = "not stationary" if kpss > unit_roots.KPSS_LIMIT else "stationarity not ruled out"
        return Stationarity(term.text, adf, lags, limit, adf_verdict, kpss, level_lags, kpss_verdict)

    return [tests(term) for term in terms if study.distinct(term.node) > 2]


def _cointegration(study: Study, frame: Frame, tests: list[Stationarity]) -> Cointegration | None:
    if not tests:
        return None
    residuals = study.fit.on(frame).e
    series = 1 + sum(own.wanders for own in tests if own.term != study.response.text)
    lags = unit_roots.lags_by_bic(residuals, unit_roots.usual_lags(len(frame)))
    statistic, limit = (
        unit_roots.dickey_fuller(residuals, lags, False),
        unit_roots.critical_value(series, len(frame) - lags - 1),
    )
    return Cointegration(statistic, lags, series, limit, bool(statistic < limit))


def _lag_test(study: Study, frame: Frame, lags: list[Ints]) -> tuple[float, float]:
    """The errors' correlation with those at the last of these lags, given the others, and n times its square."""
    rows = study.fit.on(frame)
    earlier = [np.append(rows.e, 0)[places] for places in lags]
    factor = triangular(np.column_stack([rows.q, *earlier, rows.e]))
    correlation = np.sign(factor[-2, -2]) * factor[-2, -1] / np.hypot(factor[-2, -1], factor[-1, -1])
    return float(correlation * np.sqrt(len(frame) / (lags[-1] >= 0).sum())), float(len(frame) * correlation**2)


def _seasonal(study: Study, frame: Frame, before: Ints, season_before: Ints) -> Check:
    lag = study.plan.step.season if study.plan.step else None
    if (season_before >= 0).sum() < MIN_ROWS:
        return SEASONAL.skipped("too few seasons")
    correlation, statistic = _lag_test(study, frame, [before, season_before])
    # Seasonal terms, estimated from few cycles, leave a negative correlation that is no fault.
    return replace(SEASONAL.graded(statistic, chi_squared_above(statistic, 1), min(max(correlation, 0), 1)), lag=lag)


def _differences(conclusions: Conclusions, frame: Frame, before: Ints) -> Differences | None:
    """Each number as its change from the period before, with classical errors. A trend is left to the intercept."""
    study, design = conclusions.study, conclusions.study.fit.design
    plan = study.plan
    assert plan.time is not None
    changing = [coded for coded in design.terms if coded.is_number and coded.term.node != plan.time]
    if not changing or study.response.node.over_time() or any(coded.has_spline for coded in design.terms):
        return None
    matrix = design.matrix(frame)
    changed = matrix[before >= 0].copy()
    columns = [*(coded.columns.start for coded in changing), -1]
    changed[:, columns] -= matrix[before[before >= 0]][:, columns]
    changed[:, [coded.columns.start for coded in design.terms if coded.term.node == plan.time]] = 0
    fit = solved(design, triangular(changed * np.sqrt(design.weights_of(frame))[before >= 0, None]), len(changed))
    names = {design.names[coded.columns.start] for coded in changing}
    estimates = [
        own if own.name in names else replace(own, estimate=np.nan, p=np.nan, lower=np.nan, upper=np.nan)
        for own in conclusions.under(fit)
    ]

    def difference(term: Term) -> str:
        return f"diff({spelt(term.node) if term.node.is_variable else term.text})"

    kept = [coded for coded in design.terms if coded.term.node != plan.time]
    formula = plan.formula(
        difference(study.response), [difference(own.term) if own in changing else own.term.text for own in kept]
    )
    offered = make_design(formula, design.levels, design.knots, design.intercept, design.weights)
    offer = completed(study, offered, {"response": formula.response.text, "predictors": formula.texts})
    return Differences(estimates, conclusions.changes(conclusions.under(study.fit), estimates), offer)
