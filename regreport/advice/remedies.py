"""What to do about collinearity: the dependency in words, and each remedy tried."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport import cells
from regreport.advice.ridge import Ridge
from regreport.data.scan import together
from regreport.design.plan import Formula
from regreport.design.syntax import quoted
from regreport.diagnostics.collinearity import VIF_LIMIT, Collinearity, highest_vif, term_inflations
from regreport.diagnostics.dependency import NearDependency, near_dependency
from regreport.document import Cell, Finding, Section, Severity, Table
from regreport.model.accuracy import HeldOut
from regreport.model.study import Study
from regreport.model.trial import Trial, try_formula
from regreport.stats.least_squares import solve
from regreport.wording import listing, number, sentences, short, supported

SERIOUS_VIF = 10
NOTABLE_RISE = 0.05  # in the residual standard error


@dataclass(frozen=True)
class Remedies:
    dependency: NearDependency | None
    leaving: list[str]
    advised: bool  # whether the model can spare them
    dropped: Trial | None
    centred: Trial | None


async def measure(result: Collinearity, study: Study) -> Remedies:
    expendable = _expendable(result, study)
    leaving = expendable or result.dropped
    dropped, centred = await together(_dropped(leaving, study), _centred(result, study))
    if result.worst is None or not result.worst.per_df > VIF_LIMIT:
        return Remedies(None, leaving, bool(expendable), dropped, centred)
    group = result.groups[result.judged.index(result.worst)]
    others = [column for other in result.groups if other is not group for column in other.columns]
    return Remedies(
        near_dependency(study.fit.with_intercept, group.columns, others), leaving, bool(expendable), dropped, centred
    )


async def _dropped(leaving: list[str], study: Study) -> Trial | None:
    kept = tuple(term for term in study.plan.declared.predictors if term.text not in leaving)
    return (
        await try_formula(study, f"Without {listing(leaving, 3)}", Formula(study.response, kept)) if leaving else None
    )


def _expendable(result: Collinearity, study: Study) -> list[str]:
    """The start of the path of highest VIFs, up to the first term that the others cannot stand in for."""
    fit, groups = study.fit.with_intercept, {group.name: group for group in result.groups}
    leaving, columns, rss = list[str](), list(fit.kept), fit.rss
    for group in (groups[row.term] for row in result.path):
        rest = [column for column in columns if column not in group.columns]
        raised = solve(fit.factor, rest).rss
        if raised * (fit.n - len(columns)) > (1 + NOTABLE_RISE) ** 2 * rss * (fit.n - len(rest)):
            break
        leaving, columns, rss = [*leaving, *(coded.term.text for coded in group.terms)], rest, raised
    return leaving


async def _centred(result: Collinearity, study: Study) -> Trial | None:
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
            shifted = f"({quoted(variable.name)} {'-' if centre > 0 else '+'} {abs(centre):.15g})"
            spelling |= {term.text: f"{shifted}^{term.degree}" for term in terms if centre and term.degree != 1}
    texts = [spelling.get(text, text) for text in study.plan.declared.texts]
    return await try_formula(study, "Centred", study.plan.formula(study.response.text, texts)) if spelling else None


def describe(remedies: Remedies, result: Collinearity, ridge: Ridge, error: HeldOut, study: Study) -> Section:
    findings = _centring(remedies.centred, result) if remedies.centred else []
    if remedies.dependency is None or result.worst is None:
        return Section("collinearity", "", "", findings=findings)
    table = _table(remedies, remedies.dependency, result, ridge, error, study)
    return Section("collinearity", "", "", [table], [_finding(remedies, result, study), *findings])


def _centring(centred: Trial, result: Collinearity) -> list[Finding]:
    pairs = [
        (old, new) for old, new in zip(result.terms, term_inflations(centred.fit), strict=True) if old.term != new.term
    ]
    before, after = (max(row.per_df for row in rows) for rows in zip(*pairs, strict=True))
    message = (
        f"Powers of one column overlap, which is no fault: their VIF is {number(before)}, "
        f"and {number(after)} once centred."
    )
    action = "Centring changes no prediction, and makes the lower powers easier to read."
    return [Finding("uncentred_powers", "note", None, message, action, centred.yaml)] if after < before / 2 else []


def _finding(remedies: Remedies, result: Collinearity, study: Study) -> Finding:
    assert result.worst is not None
    inflated = [row.term for row in result.judged if row.per_df > VIF_LIMIT]
    swing = result.swings[0] if result.swings else None
    message = sentences(
        f"The effects of {listing(inflated)} are hard to tell apart"
        if len(inflated) > 1
        else f"The effect of {inflated[0]} is hard to tell from the others",
        f"(VIF up to {number(result.worst.per_df)}): {remedies.dependency}.",
        f"The choice of term to drop changes what the rest mean: {swing.name} is {number(swing.low, 2)} without "
        f"{swing.low_without}, and {number(swing.high, 2)} without {swing.high_without}."
        if swing
        else None,
        f"This hides the effect of {listing(result.unmasked, 4)}." if result.unmasked and not swing else None,
    )
    is_unclear = any(
        study.fit.p_values[group.columns].min() >= study.alpha for group in result.groups if group.name in inflated
    )
    is_grave = result.worst.per_df > SERIOUS_VIF and bool(swing or result.unmasked)
    severity: Severity = (
        "serious" if is_grave else "caution" if is_unclear or result.worst.per_df > SERIOUS_VIF else "note"
    )
    action = f"The overlap does not harm predictions within the data. {_advice(remedies)}"
    yaml = remedies.dropped.yaml if remedies.dropped and remedies.advised else None
    return Finding("collinearity", severity, result.worst.term, message, action, yaml, weight=6)


def _advice(remedies: Remedies) -> str:
    leaving = listing(remedies.leaving, 4)
    if remedies.advised:
        them = "it" if len(remedies.leaving) == 1 else "them"
        return f"To read single coefficients, drop {leaving}, and read the rest as standing in for {them}:"
    return "Read these coefficients only together" + (
        f": the fit is clearly worse without {leaving}." if leaving else "."
    )


def _table(
    remedies: Remedies, dependency: NearDependency, result: Collinearity, ridge: Ridge, error: HeldOut, study: Study
) -> Table:
    def row(remedy: str, vif: float, rmse: float, price: str) -> Sequence[Cell]:
        return [remedy, cells.number(vif), cells.number(rmse), price]

    assert result.worst is not None
    rows = [
        row(
            "Leave it",
            result.worst.per_df,
            error.rmse,
            "Enough if only prediction matters; single coefficients stay vague.",
        )
    ]
    if remedies.dropped:
        rows.append(
            row(
                f"Drop {listing(remedies.leaving, 3)}",
                highest_vif(remedies.dropped.fit, study),
                remedies.dropped.left_out.rmse,
                "The other coefficients change their meaning.",
            )
        )
    rows.append(
        row(
            f"Ridge, λ = {short(ridge.lambda_, 3)}",
            ridge.largest_vif,
            ridge.trial.left_out.rmse,
            "Steadier, but biased, and with no p-values.",
        )
    )
    low, high = (supported(dependency.mean + side * 3 * dependency.sd, dependency.sd) for side in (-1, 1))
    rows.append(
        row(
            "Collect rows",
            np.nan,
            np.nan,
            f"The only cure, if such rows can exist: {dependency.combination} below {low} or above {high}.",
        )
    )
    return Table(
        "remedies",
        "The remedies, side by side.",
        ["Remedy", "Largest VIF", "Leave-one-out error", "What it takes"],
        rows,
    )
