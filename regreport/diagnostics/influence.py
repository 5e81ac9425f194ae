"""Unusual rows, and what the model says without them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import among, chosen, each, largest, together, total
from regreport.design.evaluate import numbers
from regreport.diagnostics import assumptions
from regreport.diagnostics.check import WARN_P, Check, Test
from regreport.model.alternatives import Proposal, refit
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import NO_LEVERAGE, Fit
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.distributions import f_above, t_critical, t_two_sided
from regreport.stats.least_squares import row_squares

OUTLIERS = Test("outlier", "Outliers", "Bonferroni", "share of the residual sum of squares", 0.005, 0.1)
TAIL_ROWS = 20  # kept from each end of each ranking, for the plots
LISTED = 4
SUSPECT_COOKS = 0.5
SUSPECT_SHIFT = 1.0  # DFBETAS
SERIOUS_COOKS = 1.0
MOST_SUSPECTS = 3
MOST_DFBETAS = 30


@dataclass(frozen=True)
class Row:
    id: str
    row: int
    actual: float
    fitted: float
    leverage: float
    studentized: float
    bonferroni_p: float
    cooks_d: float
    dffits: float
    dfbetas: dict[str, float]  # the largest first
    carries: list[str] = field(metadata=INTERNAL)  # the slopes that cannot be estimated without it


@dataclass(frozen=True)
class Deletion:
    """A real refit without some rows. With no ids, these are all the outliers."""

    ids: list[str]
    sigma: float
    changes: list[Change]
    p: float  # that these rows follow the fit to the others, not allowing for their choice
    estimates: list[Estimate] = field(metadata=INTERNAL)
    marginal_changes: list[Change] = field(metadata=INTERNAL)  # with those tests that only just cross the level
    checks: Sequence[Check] = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True)
class Extremes:
    frame: Frame
    outliers: int
    check: Check


@dataclass(frozen=True)
class Influence:
    rows: list[Row]
    outliers: int
    deletions: list[Deletion]
    extremes: Extremes = field(metadata=INTERNAL)

    @property
    def has_wild_row(self) -> bool:
        return any(row.cooks_d > SERIOUS_COOKS and row.bonferroni_p < WARN_P for row in self.rows)


def outlier_limit(fit: Fit) -> float:
    return t_critical(1 - WARN_P / fit.n, fit.df - 1)


async def find_extremes(fit: Fit) -> Extremes:
    limit = outlier_limit(fit)

    def choose(frame: Frame) -> Ints:
        rows = fit.on(frame)
        rankings = [
            largest(scores, TAIL_ROWS) for scores in (rows.studentized, -rows.studentized, rows.cooks, rows.leverage)
        ]
        return np.unique(np.concatenate([*rankings, np.flatnonzero(rows.leverage == 1)]))

    def beyond(frame: Frame) -> Floats:
        rows = fit.on(frame)
        outlying = np.abs(rows.studentized) > limit
        return np.array([outlying.sum(), (rows.e[outlying] ** 2 / rows.slack[outlying]).sum()])

    frame, (outliers, squares) = await together(chosen(choose), total(beyond))
    if fit.obstacle or fit.df < 2:
        return Extremes(frame, 0, OUTLIERS.skipped(fit.obstacle or "too few residual degrees of freedom"))
    if not fit.has_leverage:
        return Extremes(frame, 0, OUTLIERS.skipped(f"it needs each row's leverage, and {NO_LEVERAGE}"))
    worst = float(np.nanmax(np.abs(fit.on(frame).studentized)))
    return Extremes(frame, int(outliers), OUTLIERS.graded(worst, _bonferroni(worst, fit), min(squares / fit.rss, 1)))


def _bonferroni(t: float, fit: Fit) -> float:
    return float(np.minimum(fit.n * t_two_sided(t, fit.df - 1), 1))


async def measure(conclusions: Conclusions) -> Influence:
    study = conclusions.study
    extremes = await find_extremes(study.fit)
    if study.fit.obstacle or not study.fit.has_leverage:
        return Influence([], 0, [], extremes)
    rows = _notable(extremes.frame, study)
    suspects = [row for row in rows if _is_suspect(row) and study.fit.df > 2][:MOST_SUSPECTS]
    refits = [_without_rows(conclusions, [row]) for row in suspects]
    # Two rows that pull the same way hide each other.
    pair = [row for row in rows if row.cooks_d > 4 / study.fit.n][:2]
    if len(pair) == 2 and study.fit.df > 3:
        refits.append(_without_rows(conclusions, pair))
    if extremes.check.status in ("warn", "fail") and study.fit.df > extremes.outliers + 1:
        refits.append(_without_outliers(conclusions))
    return Influence(rows, extremes.outliers, await each(refits), extremes)


def _is_suspect(row: Row) -> bool:
    return row.cooks_d > SUSPECT_COOKS or any(abs(shift) > SUSPECT_SHIFT for shift in row.dfbetas.values())


def _notable(frame: Frame, study: Study) -> list[Row]:
    """By Cook's distance, largest first."""
    fit = study.fit
    rows = fit.on(frame)
    size = np.abs(rows.studentized)
    places = {*largest(rows.cooks, LISTED), *largest(size, LISTED), *largest(rows.leverage, 2)}
    places |= {*np.flatnonzero((rows.leverage == 1) | (size > outlier_limit(fit)))}
    return rows_at(frame, sorted(places, key=lambda at: (-np.nan_to_num(rows.cooks[at], nan=np.inf), at)), study)


def rows_at(frame: Frame, places: Sequence[int], study: Study) -> list[Row]:
    fit = study.fit
    rows, ids = fit.on(frame), study.row_names(frame)
    actual, fitted = numbers(study.scale.base, frame), study.scale.back(rows.fitted)

    def row(at: int) -> Row:
        t, leverage = rows.studentized[at], rows.leverage[at]
        shifts = fit.inverse @ rows.q[at] * t / np.sqrt(rows.slack[at] * row_squares(fit.inverse))
        shifts[: fit.design.columns.start] = np.nan
        dfbetas = {fit.design.names[column]: shifts[column] for column in largest(np.abs(shifts), MOST_DFBETAS)}
        return Row(
            ids[at],
            int(frame.row[at]),
            actual[at],
            fitted[at],
            leverage,
            t,
            _bonferroni(t, fit),
            rows.cooks[at],
            rows.dffits[at],
            dfbetas,
            _carried(rows.q[at], study) if leverage == 1 else [],
        )

    return [row(at) for at in places]


def _carried(q: Floats, study: Study) -> list[str]:
    """Not counting a 0/1 column, which may be meant to set the row aside."""
    fit = study.fit
    reach = np.abs(fit.inverse @ q) / np.sqrt(row_squares(fit.inverse))
    slopes = [coded for coded in fit.design.terms if coded.is_number and reach[coded.columns.start] > 1e-6]
    return [coded.term.text for coded in slopes if not study.spread(coded.term.node).is_flag]


async def _without_rows(conclusions: Conclusions, rows: Sequence[Row]) -> Deletion:
    study = conclusions.study
    gone = [row.row for row in rows]
    rest = await refit(study, Proposal("Without rows", "challenge", rows=lambda frame: ~np.isin(frame.row, gone)))
    return _deletion([row.id for row in rows], rest, conclusions)


async def _without_outliers(conclusions: Conclusions) -> Deletion:
    study = conclusions.study
    fit, limit = study.fit, outlier_limit(study.fit)

    def is_usual(frame: Frame) -> Mask:
        return ~(np.abs(fit.on(frame).studentized) > limit)

    rest = await refit(study, Proposal("Without the outliers", "challenge", rows=is_usual))
    checks = await among(is_usual, assumptions.measure(rest, study.sample.where(is_usual(study.sample))))
    return replace(_deletion([], rest, conclusions), checks=checks)


def _deletion(ids: list[str], rest: Fit, conclusions: Conclusions) -> Deletion:
    fit = conclusions.study.fit
    count = fit.df - rest.df
    p = f_above((fit.rss - rest.rss) / count / np.float64(rest.sigma) ** 2, count, rest.df) if count > 0 else np.nan
    clear, marginal = conclusions.changed_by(rest), conclusions.changed_by(rest, margin=1)
    return Deletion(ids, rest.sigma, clear, p, conclusions.under(rest), marginal)
