"""Another model, fitted on the same rows and scored in the same units."""

from dataclasses import dataclass, field

from regreport.config.write import to_yaml
from regreport.design.inverse import Scale
from regreport.design.plan import Formula
from regreport.model.accuracy import HeldOut, leave_one_out
from regreport.model.fit import Fit, least_squares
from regreport.model.study import Study


@dataclass(frozen=True)
class Trial:
    name: str
    response: str
    predictors: list[str]
    r_squared: float
    aic: float
    loo_rmse: float
    yaml: str  # turns the declared model into this one
    fit: Fit = field(repr=False)
    scale: Scale = field(repr=False)
    left_out: HeldOut = field(repr=False)


async def fit_formula(study: Study, formula: Formula) -> Fit:
    return await least_squares(study.fit.design.with_formula(formula))


async def try_formula(study: Study, name: str, formula: Formula) -> Trial:
    return await score_fit(study, name, await fit_formula(study, formula))


async def score_fit(study: Study, name: str, fit: Fit) -> Trial:
    return trial_of(study, name, fit, await leave_one_out(fit, study.scale_of(fit.design.formula)))


def trial_of(study: Study, name: str, fit: Fit, left_out: HeldOut) -> Trial:
    formula, scale = fit.design.formula, study.scale_of(fit.design.formula)
    settings = {"response": formula.response.text} if formula.response != study.response else {}
    changed = {"predictors": formula.texts} if formula.predictors != study.plan.declared.predictors else {}
    yaml = to_yaml(settings | changed) if settings or changed else ""
    explained = float("nan") if fit.overfull else fit.r_squared
    return Trial(
        name, formula.response.text, formula.texts, explained, fit.aic, left_out.complete, yaml, fit, scale, left_out
    )
