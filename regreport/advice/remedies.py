"""What to do about collinearity: the near dependency, and each remedy tried."""

from dataclasses import dataclass

import numpy as np

from regreport.data.scan import together
from regreport.design.plan import Formula
from regreport.design.syntax import spelt
from regreport.diagnostics.collinearity import VIF_LIMIT, Collinearity
from regreport.diagnostics.dependency import NearDependency, near_dependency
from regreport.model.alternatives import Alternative, Proposal, evaluate
from regreport.model.study import Study
from regreport.stats.least_squares import solve
from regreport.wording import listing

NOTABLE_RISE = 0.05  # in the residual standard error


@dataclass(frozen=True)
class Remedies:
    dependency: NearDependency | None
    leaving: list[str]
    advised: bool  # whether the model can spare them
    dropped: Alternative | None
    centred: Alternative | None


async def measure(result: Collinearity, study: Study) -> Remedies:
    expendable = _expendable(result, study)
    leaving = expendable or result.dropped
    dropped, centred = await together(_dropped(leaving, study), _centred(result, study))
    if result.worst is None or not result.worst.per_df > VIF_LIMIT:
        return Remedies(None, leaving, bool(expendable), dropped, centred)
    group = result.groups[result.judged.index(result.worst)]
    others = [column for other in result.groups if other is not group for column in other.columns]
    return Remedies(
        near_dependency(study.fit.with_intercept, group.columns, others, study.sample),
        leaving,
        bool(expendable),
        dropped,
        centred,
    )


async def _dropped(leaving: list[str], study: Study) -> Alternative | None:
    kept = tuple(term for term in study.plan.declared.predictors if term.text not in leaving)
    return (
        await evaluate(study, Proposal(f"Without {listing(leaving, 3)}", "collinearity", Formula(study.response, kept)))
        if leaving
        else None
    )


def _expendable(result: Collinearity, study: Study) -> list[str]:
    """The start of the path of highest VIFs, up to the first term that the others cannot stand in for."""
    fit, groups = study.fit.with_intercept, {group.name: group for group in result.groups}
    leaving, columns, rss = list[str](), list(fit.kept), fit.rss
    rows = fit.n - fit.absorbed_df
    for group in (groups[row.term] for row in result.path):
        rest = [column for column in columns if column not in group.columns]
        raised = solve(fit.factor, rest).rss
        if raised * (rows - len(columns)) > (1 + NOTABLE_RISE) ** 2 * rss * (rows - len(rest)):
            break
        leaving, columns, rss = [*leaving, *(coded.term.text for coded in group.terms)], rest, raised
    return leaving


async def _centred(result: Collinearity, study: Study) -> Alternative | None:
    """The same polynomials, about the mean."""
    raw, spelling = {row.term: row.per_df for row in result.terms}, dict[str, str]()
    for group in result.groups:
        terms = [coded.term for coded in group.terms]
        is_polynomial = {term.degree for term in terms} == set(range(1, len(terms) + 1))
        if (
            len(terms) > 1
            and is_polynomial
            and study.config.intercept
            and max(raw[term.text] for term in terms) > VIF_LIMIT
        ):
            variable = terms[0].node.variables()[0]
            spread = study.spread(variable)
            centre = round(spread.mean, 1 - int(np.floor(np.log10(spread.sd))))
            shifted = f"({spelt(variable)} {'-' if centre > 0 else '+'} {abs(centre):.15g})"
            spelling |= {term.text: f"{shifted}^{term.degree}" for term in terms if centre and term.degree != 1}
    texts = [spelling.get(text, text) for text in study.plan.declared.texts]
    return (
        await evaluate(study, Proposal("Centred", "centring", study.plan.formula(study.response.text, texts)))
        if spelling
        else None
    )
