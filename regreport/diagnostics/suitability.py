"""Signs that the model has been given the answer, or forced through zero."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.design.evaluate import numbers
from regreport.design.syntax import Term
from regreport.diagnostics.overview import Marginal
from regreport.model.alternatives import Proposal, refit
from regreport.model.conclusions import Change, Conclusions
from regreport.model.offers import Settings, completed
from regreport.model.study import Study
from regreport.stats.arrays import Floats

COPY_SHORTFALL = 1e-6  # of R² from 1
MIN_ORDERED = 30  # distinct values, before a perfect order is more than a good calibration
MIN_DF = 5


@dataclass(frozen=True)
class Leak:
    """A predictor that gives the response away."""

    term: Term
    how: Literal["computed", "copy", "function"]


def leaks(marginal: list[Marginal], study: Study) -> Iterator[Leak]:
    answer = set(study.response.node.columns())
    for term, alone in zip(study.plan.declared.predictors, marginal, strict=True):
        if answer <= set(term.node.columns()):
            yield Leak(term, "computed")
        elif _expects_a_close_fit(study):
            continue
        elif study.fit.n > MIN_DF and alone.r_squared > 1 - COPY_SHORTFALL:
            yield Leak(term, "copy")
        elif alone.r_squared > 0.1 and study.fit.n > MIN_DF and _is_function(term, study):
            yield Leak(term, "function")


@dataclass(frozen=True)
class Intercept:
    """That of a model which was declared without one."""

    estimate: float
    p: float
    changes: list[Change]
    settings: Settings


async def missing_intercept(conclusions: Conclusions) -> Intercept | None:
    study = conclusions.study
    if study.fit.with_intercept.design.intercept or study.fit.obstacle:
        return None
    free = await refit(study, Proposal("With an intercept", "challenge", intercept=True))
    return Intercept(
        free.beta[0],
        free.p_values[0],
        conclusions.changed_by(free),
        completed(study, free.design, {"intercept": True}).settings,
    )


def _expects_a_close_fit(study: Study) -> bool:
    """The user's criteria ask for one; or there is one predictor, with residuals beyond the rounding of the data."""
    gates, (coded, *others) = study.config.gates, study.fit.design.terms
    if any("r_squared" in text for text in gates.require) or (gates.min_r_squared or 0) >= 0.8:
        return True
    if others or not coded.is_number:
        return False
    x, y = (_last_place(numbers(node, study.sample)) for node in (coded.term.node, study.response.node))
    residuals = study.fit.on(study.sample).raw
    return bool(study.fit.rss and np.abs(residuals).max() > y + x * abs(study.fit.beta[1]))


def _last_place(column: Floats) -> float:
    """The unit to which it seems rounded."""
    return next(
        (10.0**-places for places in range(9) if np.allclose(column, column.round(places), rtol=1e-13, atol=0)), 0.0
    )


def _is_function(term: Term, study: Study) -> bool:
    """A power, log or exponential of the response, or anything that keeps its order exactly."""
    if any(study.is_category(factor) for factor in term.factors):
        return False
    y, x = numbers(study.response.node, study.sample), numbers(term.node, study.sample)
    order = np.argsort(y)
    steps = np.diff(x[order])
    if min((steps > 0).sum(), (steps < 0).sum()) or np.count_nonzero(steps) < MIN_DF:
        return False

    def forms(column: Floats) -> list[Floats]:
        return [column, np.log(column)] if column.min() > 0 else [column]

    is_simple = any(np.corrcoef(a, b)[0, 1] ** 2 > 1 - COPY_SHORTFALL for a in forms(x) for b in forms(y))
    return is_simple or int(np.count_nonzero(steps)) >= MIN_ORDERED
