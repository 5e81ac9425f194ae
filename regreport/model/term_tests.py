"""F tests of whole terms: type II, as car::Anova makes them, and the sequential analysis of variance."""

from dataclasses import dataclass

import numpy as np

from regreport.design.matrix import CodedTerm
from regreport.model.fit import Fit
from regreport.stats.arrays import Floats
from regreport.stats.distributions import f_above
from regreport.stats.least_squares import independent_columns, triangular, wald


@dataclass(frozen=True)
class TermTest:
    term: str
    df: int
    f: float
    p: float


@dataclass(frozen=True)
class AnovaRow:
    term: str
    df: int
    sum_squares: float


def joint_test(fit: Fit, name: str, estimates: Floats, root: Floats, given: int = 0) -> TermTest:
    """That all but the first `given` estimates are zero, supposing that those are."""
    df = len(estimates) - given
    f = float(wald(estimates, root)[given:].sum() / df) if df else np.nan
    return TermTest(name, df, f, f_above(f, df, fit.df_test))


def overall_test(fit: Fit) -> TermTest:
    return joint_test(fit, "model", fit.beta[fit.slopes], fit.root[fit.slopes])


def term_tests(fit: Fit) -> list[TermTest]:
    """Each term after all the others, except for the interactions that contain it."""
    interactions = [coded for coded in fit.design.terms if len(coded.term.factors) > 1]
    tests = []
    for coded in fit.design.terms:
        relatives = [column for other in interactions if other.term.contains(coded.term) for column in other.columns]
        if fit.aliased:
            tests.append(_by_comparison(fit, coded, relatives))
        else:
            both = [*relatives, *coded.columns]
            tests.append(joint_test(fit, coded.term.text, fit.beta[both], fit.root[both], len(relatives)))
    return tests


def _by_comparison(fit: Fit, coded: CodedTerm, relatives: list[int]) -> TermTest:
    """With aliased columns, a term is tested on what it adds to the span of the others, which may be nothing."""
    if fit.overfull:
        return TermTest(coded.term.text, 0, np.nan, np.nan)
    own = list(coded.columns)
    if not relatives and fit.estimable(np.eye(len(fit.beta))[own]).all():
        return joint_test(fit, coded.term.text, fit.beta[own], fit.root[own])
    others = [column for column in range(len(fit.beta)) if column not in {*own, *relatives}]
    order = np.array([*others, *own])
    spanning = order[independent_columns(triangular(fit.factor[:, [*order, -1]]), fit.design.intercept, fit.n)]
    added = np.linalg.qr(fit.factor[:, spanning])[0][:, np.isin(spanning, own)].T @ fit.factor[:, :-1]
    return joint_test(fit, coded.term.text, added @ fit.beta, added @ fit.root)


def anova(fit: Fit) -> list[AnovaRow]:
    """Each term after those before it in the config."""
    shares = np.zeros(len(fit.beta))
    shares[list(fit.kept)] = triangular(fit.factor[:, [*fit.kept, -1]])[:-1, -1] ** 2
    rows = [
        AnovaRow(coded.term.text, len(fit.kept_of(coded)), shares[coded.columns].sum()) for coded in fit.design.terms
    ]
    return [*rows, AnovaRow("Residuals", fit.df, fit.rss)]
