"""When a label that matters is better absorbed than added to the predictors."""

from dataclasses import replace

from regreport.design.plan import Formula
from regreport.design.syntax import quoted
from regreport.model.alternatives import Proposal
from regreport.model.fit import quick_fit
from regreport.model.study import Study
from regreport.stats.factors import MOST_INVERTED

MOST_LISTED = 20  # levels: more would crowd the tables


def can_absorb(study: Study, levels: int) -> bool:
    """Whether the config would still run, and serve its goal, with a factor of so many levels absorbed."""
    config, layout = study.config, study.fit.design.layout
    sizes = [levels, *(layout.factors.sizes if layout else ())]
    lacks_leverage = config.errors in ("hc2", "hc3") and sum(sizes) - max(sizes) > MOST_INVERTED
    predicts = config.predict or config.solve or config.holdout or config.goal == "predict"
    return config.intercept and not predicts and not lacks_leverage


def absorbing(study: Study, column: str, levels: int) -> Proposal | None:
    """For a label with many levels, or one that leaves nothing of some terms. Those terms go."""
    if not can_absorb(study, levels):
        return None
    factors = (*study.plan.absorb, study.plan.names.term(quoted(column)))
    fit = quick_fit(replace(study.fit.design, factors=factors), study.sample)
    kept = tuple(coded.term for coded in fit.design.terms if fit.kept_of(coded))
    if not kept or (levels <= MOST_LISTED and fit.aliased == study.fit.aliased):
        return None
    return Proposal(f"With {column} absorbed", "challenge", Formula(study.response, kept), absorb=factors)
