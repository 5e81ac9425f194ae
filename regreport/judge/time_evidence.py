"""The numbers about time, and about held-out rows, that the rules judge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regreport.diagnostics.check import Check
from regreport.diagnostics.series import Cointegration, Differences, Series
from regreport.measures import Measures
from regreport.model.conclusions import Change
from regreport.model.holdout import Holdout, coverage_p


@dataclass(frozen=True)
class Wandering:
    """The response and some predictors wander, and the errors are correlated."""

    terms: list[str]
    correlation: float
    residuals: Cointegration
    differences: Differences
    lost: list[Change]  # the conclusions that the fit in differences does not bear out


def wandering(found: Measures) -> Iterator[Wandering]:
    series, time = found.checks.series, found.study.plan.time
    if not (series and series.cointegration and series.differences and found.every_check["breusch_godfrey"].p < 0.05):
        return
    terms = [own.term for own in series.stationarity if own.wanders and not (time and own.term == time.name)]
    if found.study.response.text in terms and len(terms) > 1:
        lost = [change for change in series.differences.changes if change.kind in ("sign", "lost")]
        yield Wandering(terms, found.checks.correlation, series.cointegration, series.differences, lost)


def seasonal_errors(found: Measures) -> Iterator[Check]:
    if check := found.every_check.get("seasonal"):
        yield check


def series(found: Measures) -> list[Series | None]:
    """A period that is held out is no gap."""
    own, held, plan = found.checks.series, found.holdout, found.study.plan
    if own is None or held is None or plan.step is None or not own.absent or held.span[0] > own.span[1]:
        return [own]
    if found.study.is_sampled or len(held.listed) < held.rows:
        return []  # the two cannot be told apart
    fitted, later = plan.periods(found.study.sample), plan.periods(held.listed)
    filled = np.setdiff1d(later[(later > fitted.min()) & (later < fitted.max())], fitted)
    gaps = own.gaps[~np.isin(plan.step.periods(own.gaps), filled)]
    return [replace(own, absent=own.absent - len(filled), gaps=gaps)]


@dataclass(frozen=True)
class HeldOut:
    scores: Holdout
    to_predict: bool
    shortfall: float  # of the intervals' coverage
    coverage_p: float


def held_out(found: Measures) -> Iterator[HeldOut]:
    config = found.study.config
    if own := found.holdout:
        p = coverage_p(own, config.confidence)
        yield HeldOut(own, config.goal == "predict", config.confidence - own.coverage, p)
