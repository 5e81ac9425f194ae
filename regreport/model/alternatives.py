"""Every other model of a study, whether a user's, a suggestion or a challenge: proposed, then refitted and scored."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import msgspec
import numpy as np

from regreport.config.schema import Errors
from regreport.config.write import to_yaml
from regreport.data.frame import Frame
from regreport.data.scan import among, together
from regreport.design.inverse import Scale
from regreport.design.learn import learn_design
from regreport.design.matrix import Design
from regreport.design.plan import Formula
from regreport.design.syntax import Term
from regreport.model.coefficients import Coefficient, coefficients
from regreport.model.fit import Fit, least_squares
from regreport.model.offers import Offer, Settings, completed
from regreport.model.ridge_path import RidgeFit, RidgePath
from regreport.model.sandwich import with_errors
from regreport.model.scoring import Predicted, RowFilter, Score, score
from regreport.model.study import Study
from regreport.model.validation import folds_of
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats, Mask

T = TypeVar("T")
Origin = Literal[
    "declared", "user", "transform", "selection", "collinearity", "centring", "merging", "ridge", "challenge"
]


@dataclass(frozen=True)
class Proposal:
    """A change to the declared model. What is None stays as it is declared."""

    name: str
    origin: Origin
    formula: Formula | None = None
    weights: Term | None = None
    intercept: bool | None = None
    errors: Errors | None = None
    penalty: float | None = None  # of ridge
    rows: RowFilter | None = None  # those that are kept
    absorb: tuple[Term, ...] | None = None

    def settings(self, study: Study) -> Settings:
        """The keys that turn the config into this model."""
        declared, formula = study.plan.declared, self.formula or study.plan.declared
        settings = {
            "response": formula.response.text if formula.response != declared.response else None,
            "predictors": formula.texts if formula.predictors != declared.predictors else None,
            "weights": self.weights and self.weights.text,
            "absorb": None if self.absorb in (None, study.plan.absorb) else [term.text for term in self.absorb or ()],
            "intercept": self.intercept,
            "errors": msgspec.to_builtins(self.errors),
            "ridge": None if self.penalty is None else {"lambda": float(f"{self.penalty:.4g}")},
        }
        return {key: value for key, value in settings.items() if value is not None}


@dataclass(frozen=True)
class Alternative:
    name: str
    response: str
    predictors: list[str]
    r_squared: float
    aic: float
    loo_rmse: float
    yaml: str
    coefficients: list[Coefficient]
    proposal: Proposal = field(metadata=INTERNAL)
    offer: Offer = field(metadata=INTERNAL)
    fit: Fit = field(metadata=INTERNAL)  # by least squares
    ridge: RidgeFit | None = field(metadata=INTERNAL)
    scale: Scale = field(metadata=INTERNAL)
    left_out: Score = field(metadata=INTERNAL)  # each row predicted from all the others
    error: Score = field(metadata=INTERNAL)  # by the study's own method, on which models are compared


async def design_of(study: Study, proposal: Proposal) -> Design:
    design = study.fit.design
    if proposal.formula:
        design = await learn_design(study.plan, proposal.formula, design.levels, design.knots, study.fit.n)
    if proposal.absorb is not None:
        design = replace(design, factors=proposal.absorb, absorber=None)
    if proposal.weights:
        design = replace(design, weights=proposal.weights.node)
    return design if proposal.intercept is None else replace(design, intercept=proposal.intercept)


async def among_kept(proposal: Proposal, job: Awaitable[T]) -> T:
    return await (among(proposal.rows, job) if proposal.rows else job)


async def refit(study: Study, proposal: Proposal) -> Fit:
    """The proposal's least-squares fit, with its standard errors."""
    return await among_kept(proposal, _refit(study, proposal))


async def _refit(study: Study, proposal: Proposal) -> Fit:
    fit, plan = study.fit, study.plan
    design = await design_of(study, proposal)
    if design is not fit.design or proposal.rows:
        is_alike = (design.factors, design.weights) == (fit.design.factors, fit.design.weights) and not proposal.rows
        fit = await least_squares(design, fit.design.layout if is_alike else None)
    elif proposal.errors is None:
        return fit
    return await with_errors(fit, proposal.errors or study.config.errors, plan)


async def evaluate(study: Study, proposal: Proposal, path: RidgePath | None = None) -> Alternative:
    """The proposal refitted, and scored on every row of the study. `path` spares ridge its decomposition."""
    return await scored(study, proposal, await refit(study, proposal), path)


async def scored(study: Study, proposal: Proposal, fit: Fit, path: RidgePath | None = None) -> Alternative:
    formula, scale = fit.design.formula, study.scale_of(fit.design.formula)
    ridge = None if proposal.penalty is None else (path or RidgePath.of(fit)).at(proposal.penalty)
    left_out, error = await _scores(study, fit, ridge.left_out if ridge else _left_out(fit), scale, proposal.penalty)
    offer = completed(study, fit.design, proposal.settings(study))
    return Alternative(
        name=proposal.name,
        response=formula.response.text,
        predictors=formula.texts,
        r_squared=ridge.r_squared if ridge else np.nan if fit.overfull else fit.r_squared,
        aic=np.nan if ridge else fit.aic,
        loo_rmse=left_out.complete_rmse,
        yaml=to_yaml(offer.settings) if offer.settings else "",
        coefficients=[] if ridge else coefficients(fit, study.config.confidence),
        proposal=proposal,
        offer=offer,
        fit=fit,
        ridge=ridge,
        scale=scale,
        left_out=left_out,
        error=error,
    )


def _left_out(fit: Fit) -> Callable[[Frame], Floats]:
    return lambda frame: fit.on(frame).left_out


async def _scores(
    study: Study, fit: Fit, left_out: Callable[[Frame], Floats], scale: Scale, penalty: float | None
) -> tuple[Score, Score]:
    """By leave-one-out, and by the study's method."""
    declared, declared_scale = study.fit, study.scale

    def predict(frame: Frame) -> Predicted:
        return Predicted(frame.once(left_out, lambda: left_out(frame)))

    def declared_can_spare(frame: Frame) -> Mask:
        return np.isfinite(declared_scale.back(declared.on(frame).left_out))

    on_all_rows = score(predict, scale, declared.design.weights_of)
    if (folds := folds_of(study)) and not fit.design.factors:
        return await together(on_all_rows, folds.score(fit.design, scale, penalty, study))
    if not declared.df:
        return (await on_all_rows,) * 2
    return await together(on_all_rows, score(predict, scale, declared.design.weights_of, declared_can_spare))
