"""A challenge's best find, refitted: what it concludes, and how much better it fits."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.challenges.likelihood import scale_slopes
from regreport.data.scan import Jobs, together
from regreport.diagnostics import assumptions
from regreport.diagnostics.check import Check
from regreport.diagnostics.influence import Extremes, find_extremes
from regreport.model.alternatives import Alternative, Proposal, among_kept, refit, scored
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import Fit


@dataclass(frozen=True)
class Trial:
    proposal: Proposal
    cost: float  # of the search for it, in −2 log-likelihood
    fit: Fit
    model: Alternative | None  # None if it leaves rows out, since it then has no error on them
    estimates: list[Estimate]
    changes: list[Change]
    narrowing: float  # the fall in the residual standard error, on the declared response's scale
    checks: list[Check]
    extremes: Extremes


async def try_out(conclusions: Conclusions, proposal: Proposal, cost: float) -> Trial:
    study = conclusions.study
    fit = await refit(study, proposal)
    sample = study.sample.where(proposal.rows(study.sample)) if proposal.rows else study.sample
    jobs = Jobs()
    examined = jobs.add(among_kept(proposal, together(assumptions.measure(fit, sample), find_extremes(fit))))
    model = (lambda: None) if proposal.rows else jobs.add(scored(study, proposal, fit))
    await jobs.run()
    checks, extremes = examined()
    slopes = scale_slopes(study, fit, study.sample)
    estimates = conclusions.under(fit, float(slopes.mean()))
    changes = conclusions.changes(conclusions.under(study.fit), estimates)
    # An effect in another form or on another scale has a sign and a test, but no size that compares.
    is_rescaled, recoded = fit.design.formula.response != study.response, conclusions.recoded_by(fit.design)
    changes = [
        replace(change, is_coefficient=False) if is_other else change
        for change in changes
        if not ((is_other := is_rescaled or change.name in recoded) and change.kind == "size")
    ]
    weighting = np.exp((study.fit.log_weights / study.fit.n - fit.log_weights / fit.n) / 2)
    spread = fit.sigma * np.exp(np.log(np.abs(slopes)).mean()) * weighting
    return Trial(
        proposal,
        cost,
        fit,
        model(),
        estimates,
        changes,
        float(1 - spread / study.fit.sigma),
        [*checks, extremes.check],
        extremes,
    )
