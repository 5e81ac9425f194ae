"""The declared model's coefficients and overall fit."""

from dataclasses import dataclass

import numpy as np

from regreport.model.fit import Fit
from regreport.model.sandwich import errors_name
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.model.term_tests import AnovaRow, TermTest, anova, overall_test, term_tests
from regreport.published import NamedMatrix
from regreport.stats.least_squares import norms


@dataclass(frozen=True)
class Coefficient:
    name: str
    estimate: float
    std_error: float
    t: float
    p: float
    lower: float
    upper: float
    standardized: float


@dataclass(frozen=True)
class Model:
    response: str
    predictors: list[str]
    errors: str
    confidence: float
    df_residual: int
    df_test: int
    sigma: float
    r_squared: float
    adj_r_squared: float
    within_r_squared: float
    absorbed: dict[str, int]  # each factor's levels
    f: float
    f_p: float
    aic: float
    bic: float
    loo_rmse: float
    cv_rmse: float
    coefficients: list[Coefficient]
    covariance: NamedMatrix
    term_tests: list[TermTest]
    anova: list[AnovaRow]


def coefficients(fit: Fit, confidence: float) -> list[Coefficient]:
    spreads = norms(fit.factor[1:])
    standardized = np.append(np.nan, fit.estimates[1:] * spreads[1:-1] / spreads[-1])
    estimates, errors, reach = fit.estimates, fit.std_errors, fit.critical(confidence) * fit.std_errors
    facts = [estimates, errors, estimates / errors, fit.p_values, estimates - reach, estimates + reach, standardized]
    rows = np.transpose(facts).tolist()
    return [Coefficient(fit.design.names[column], *rows[column]) for column in fit.design.columns]


def measure(study: Study, left_out: Score) -> Model:
    fit, overall = study.fit, overall_test(study.fit)
    reported, layout = [column for column in fit.kept if column in fit.design.columns], fit.design.layout
    names = [] if fit.overfull else [fit.design.names[column] for column in reported]
    root = fit.root[reported]
    explained = np.nan if fit.overfull else fit.r_squared
    return Model(
        response=study.response.text,
        predictors=study.plan.declared.texts,
        errors=errors_name(study.config.errors, fit),
        confidence=study.config.confidence,
        df_residual=fit.df,
        df_test=fit.df_test,
        sigma=fit.sigma,
        r_squared=explained,
        adj_r_squared=1 - (1 - explained) * np.divide(fit.n - fit.design.intercept, fit.df),
        within_r_squared=np.nan if fit.overfull else fit.within_r_squared,
        absorbed={factor.text: layout.size_of(factor) for factor in fit.design.factors} if layout else {},
        f=overall.f,
        f_p=overall.p,
        aic=fit.aic,
        bic=fit.bic,
        loo_rmse=left_out.complete_rmse,
        cv_rmse=_cv_rmse(study),
        coefficients=coefficients(fit, study.config.confidence),
        covariance=NamedMatrix(names, root @ root.T),
        term_tests=term_tests(fit),
        anova=anova(fit),
    )


def _cv_rmse(study: Study) -> float:
    """σ over the size of the response's mean. Weights count as if their mean were 1."""
    fit = study.fit
    sigma = fit.sigma * np.sqrt(fit.n / fit.total_weight)
    return float(sigma / np.abs(study.spread(study.response.node).mean)) if study.scale.is_linear else np.nan
