"""Every check of an assumption, and the model under errors that allow for one that fails."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.config.schema import DependentErrors, Errors
from regreport.data.scan import together
from regreport.diagnostics import assumptions, serial, series
from regreport.diagnostics.check import Check
from regreport.diagnostics.series import Series
from regreport.model.alternatives import Proposal, refit
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import Fit
from regreport.model.offers import Settings
from regreport.model.scoring import Score
from regreport.stats.distributions import chi_squared_above


@dataclass(frozen=True)
class Remedy:
    """The model under errors that allow for a failed check."""

    errors: Errors
    fit: Fit
    estimates: list[Estimate]
    changes: list[Change]
    widening: float  # of the interval that widens most
    settings: Settings


@dataclass(frozen=True)
class Checks:
    by_name: dict[str, Check]
    forecast: Score | None
    uneven: Remedy | None
    correlated: Remedy | None
    correlation: float  # of successive errors
    series: Series | None


async def measure(conclusions: Conclusions) -> Checks:
    study = conclusions.study
    plain, timed, over_time = await together(
        assumptions.measure(study.fit, study.sample), serial.measure(study), series.measure(conclusions)
    )
    by_name = {check.name: check for check in (*plain, *timed.checks)}
    correlation = np.copysign(by_name["breusch_godfrey"].size, 2 - by_name["durbin_watson"].statistic)
    if over_time and over_time.within_panel:
        correlation, statistic = over_time.within_panel
        within = serial.BREUSCH_GODFREY.graded(statistic, chi_squared_above(statistic, 1), abs(correlation))
        by_name[within.name] = replace(within, lag=1)
    if over_time and over_time.seasonal:
        by_name[over_time.seasonal.name] = over_time.seasonal
    errors, is_serial = study.config.errors, by_name["breusch_godfrey"].is_finding
    lags = max(int(4 * (study.fit.n / 100) ** (2 / 9)), 1)  # Newey and West 1994
    in_panel = study.plan.panel and over_time and over_time.within_panel
    dependent = DependentErrors(cluster=study.config.panel) if in_panel else DependentErrors(hac=lags)
    robust: Errors = "hc3" if study.fit.has_leverage else "hc1"
    uneven, correlated = await together(
        _remedy(conclusions, robust, by_name["breusch_pagan"].is_finding and errors == "classical" and not is_serial),
        _remedy(conclusions, dependent, is_serial and isinstance(errors, str)),
    )
    return Checks(by_name, timed.forecast, uneven, correlated, float(correlation), over_time)


async def _remedy(conclusions: Conclusions, errors: Errors, is_needed: bool) -> Remedy | None:
    if not is_needed:
        return None
    proposal = Proposal("Robust errors", "challenge", errors=errors)
    study = conclusions.study
    robust = await refit(study, proposal)
    before, after = conclusions.under(study.fit), conclusions.under(robust)
    widening = max((new.std_error / old.std_error for old, new in zip(before, after, strict=True)), default=1.0)
    return Remedy(
        errors, robust, after, conclusions.changes(before, after, margin=1), widening, proposal.settings(study)
    )
