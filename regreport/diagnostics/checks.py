"""Every check of an assumption, and the model under errors that allow for one that fails."""

from dataclasses import dataclass

from regreport.config.schema import DependentErrors, Errors
from regreport.data.scan import together
from regreport.diagnostics import assumptions, serial
from regreport.diagnostics.check import Check
from regreport.model.alternatives import Proposal, Settings, refit
from regreport.model.consequence import Change, changes
from regreport.model.fit import Fit
from regreport.model.scoring import Score
from regreport.model.study import Study


@dataclass(frozen=True)
class Remedy:
    """The model under errors that allow for a failed check."""

    errors: Errors
    fit: Fit
    changes: list[Change]
    widening: float  # of the interval that widens most
    settings: Settings


@dataclass(frozen=True)
class Checks:
    by_name: dict[str, Check]
    forecast: Score | None
    uneven: Remedy | None
    correlated: Remedy | None


async def measure(study: Study) -> Checks:
    plain, timed = await together(assumptions.measure(study.fit, study.sample), serial.measure(study))
    by_name = {check.name: check for check in (*plain, *timed.checks)}
    errors, is_serial = study.config.errors, by_name["breusch_godfrey"].is_finding
    lags = max(int(4 * (study.fit.n / 100) ** (2 / 9)), 1)  # Newey and West 1994
    uneven, correlated = await together(
        _remedy(study, "hc3", by_name["breusch_pagan"].is_finding and errors == "classical" and not is_serial),
        _remedy(study, DependentErrors(hac=lags), is_serial and isinstance(errors, str)),
    )
    return Checks(by_name, timed.forecast, uneven, correlated)


async def _remedy(study: Study, errors: Errors, is_needed: bool) -> Remedy | None:
    if not is_needed:
        return None
    proposal = Proposal("Robust errors", "challenge", errors=errors)
    fit, robust = study.fit, await refit(study, proposal)
    widening = max((robust.std_errors / fit.std_errors)[fit.slopes])
    return Remedy(errors, robust, changes(fit, robust, study.alpha, margin=1), widening, proposal.settings(study))
