"""Signs that a linear model is the wrong tool, or that it has been given the answer."""

from collections.abc import Iterator

import numpy as np

from regreport.design.evaluate import numbers
from regreport.design.syntax import Term
from regreport.diagnostics.assumptions import MIN_CHECKED_DF
from regreport.diagnostics.overview import Marginal
from regreport.document import Finding
from regreport.model.coefficients import Model
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.wording import count, p_clause

COPY_SHORTFALL = 1e-6  # of R² from 1
MIN_ORDERED = 30  # distinct values, before a perfect order is more than a good calibration
MIN_DF = 5
_RESIDUAL_SYMPTOMS = ("non_normality", "heteroskedasticity", "nonlinearity", "outlier", "influence")


def findings(model: Model, marginal: list[Marginal], study: Study) -> list[Finding]:
    return [*_two_valued(study), *_leaks(marginal, study), *_degenerate(model, study)]


def _two_valued(study: Study) -> Iterator[Finding]:
    if study.distinct(study.response.node) == 2:
        message = (
            f"{study.response.text} has only two values, so a linear model may be the wrong tool: "
            "it can predict beyond them."
        )
        action = "Consider logistic regression. To stay linear, use robust errors (errors: hc3)."
        yield Finding(
            "binary_response",
            "serious",
            study.response.text,
            message,
            action,
            weight=10,
            explains=(("non_normality", None),),
            may_explain=_RESIDUAL_SYMPTOMS,
        )


def _leaks(marginal: list[Marginal], study: Study) -> Iterator[Finding]:
    answer = set(study.response.node.columns())
    for term, alone in zip(study.plan.declared.predictors, marginal, strict=True):
        if answer <= set(term.node.columns()):
            why = "is computed from the response"
        elif study.fit.n > MIN_DF and alone.r_squared > 1 - COPY_SHORTFALL:
            why = "matches the response almost exactly"
        elif alone.r_squared > 0.1 and study.fit.n > MIN_DF and _is_function(term, study):
            why = "looks like a function of the response"
        else:
            continue
        message = f"{term.text} {why}, so the model may be predicting the answer from itself."
        action = f"Remove {term.text}, unless it is known before the response is."
        symptoms = (*_RESIDUAL_SYMPTOMS, "perfect_fit", "transform")
        yield Finding("leakage", "serious", term.text, message, action, weight=11, may_explain=symptoms)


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


def _degenerate(model: Model, study: Study) -> Iterator[Finding]:
    fit = study.fit
    if fit.df < MIN_DF:
        sizes = f"The model has {count(len(fit.design.columns), 'coefficient')} for {count(fit.n, 'row')}"
        outcome = (
            "so least squares is not assessed"
            if fit.overfull
            else "so it fits any data exactly"
            if not fit.df
            else "too few to check it"
        )
        action = "Collect more rows or drop predictors. To predict meanwhile, use ridge."
        yield Finding(
            "too_few_rows",
            "caution" if fit.df >= MIN_CHECKED_DF else "serious",
            None,
            f"{sizes}, {outcome}.",
            action,
            weight=10,
        )
    elif fit.obstacle:
        message = "The predictors give the response exactly, so there is no error to estimate and nothing to test."
        yield Finding(
            "perfect_fit", "serious", None, message, "Check whether the response was computed from them.", weight=10
        )
    elif model.f_p >= study.alpha:
        message = f"Taken together, the predictors explain no more than chance would ({p_clause(model.f_p)})."
        yield Finding(
            "weak_model", "caution", None, message, "Do not read a relation into any single coefficient.", weight=2
        )
