"""Every check of an assumption, and the model under errors that allow for one that fails."""

from dataclasses import dataclass

from regreport.config.schema import DependentErrors, Errors
from regreport.data.scan import together
from regreport.diagnostics import assumptions, serial
from regreport.diagnostics.check import Check
from regreport.model.alternatives import Proposal, refit
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import Fit
from regreport.model.offers import Settings
from regreport.model.scoring import Score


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


async def measure(conclusions: Conclusions) -> Checks:
    study = conclusions.study
    plain, timed = await together(assumptions.measure(study.fit, study.sample), serial.measure(study))
    by_name = {check.name: check for check in (*plain, *timed.checks)}
    errors, is_serial = study.config.errors, by_name["breusch_godfrey"].is_finding
    lags = max(int(4 * (study.fit.n / 100) ** (2 / 9)), 1)  # Newey and West 1994
    uneven, correlated = await together(
        _remedy(conclusions, "hc3", by_name["breusch_pagan"].is_finding and errors == "classical" and not is_serial),
        _remedy(conclusions, DependentErrors(hac=lags), is_serial and isinstance(errors, str)),
    )
    return Checks(by_name, timed.forecast, uneven, correlated)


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
