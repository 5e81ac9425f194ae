"""Findings that the challenges raise."""

from typing import Any

from regreport.challenges.powers import Candidate
from regreport.challenges.rows import Group, Tails
from regreport.challenges.shapes import Curve
from regreport.challenges.spread import Spread
from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.describe.transforms import new_forms
from regreport.judge import rules
from regreport.judge.challenge_evidence import Clustered, Column, Explanation, Limited, Slopes
from regreport.measures import Measures
from regreport.wording import capitalised, count, listing, number, p_clause, percent, sentences, short, supported

MOST_NAMED = 8


def outcome(e: Explanation[Any], found: Measures, opening: str, change: str, action: str) -> Said:
    """What is amiss, and what the refit with this change does to the conclusions, the errors and the checks."""
    study, before = found.study, found.declared.error.rmse
    clauses = [phrases.change(e.changes[0])] if e.changes else []
    error = phrases.error_change(study, before, before * (1 - e.error_gain))
    if error and e.error_gain >= 0.01:
        clauses.append(error)
    elif e.narrowing >= 0.005:
        clauses.append(
            f"the miss on a typical row falls by {percent(e.narrowing)}"
            + (f", though {error}" if e.error_gain <= -0.01 else "")
        )
    passing, worse = (listing(check.test.asks.lower() for check in own) for own in (e.mended, e.worsened))
    checks = sentences(
        f"The model then passes on {passing}." if passing else None, f"It does worse on {worse}." if worse else None
    )
    return f"{opening} With {change}, {', and '.join(clauses) or 'the model fits a little better'}.", action, checks


@words_for(rules.OUTLIER_GROUP, "challenges")
def _outlier_group(e: Explanation[Group], found: Measures) -> Said:
    group = e.detail
    shared = f" They share a level of {group.shared_label}." if group.shared_label else ""
    shared = " They are one stretch of time." if group.is_stretch else shared
    such_as = "" if group.count <= MOST_NAMED else "among them "
    opening = (
        f"{count(group.count, 'row')} do not follow the fit to the others: "
        f"{such_as}{phrases.rows(found.study, group.ids[:MOST_NAMED], MOST_NAMED)}."
    )
    effect = (
        phrases.change(e.changes[0]) if e.changes else f"the residual standard error falls by {percent(e.narrowing)}"
    )
    message = f"{opening}{shared} Without them, {effect}."
    if e.offer is None:
        return message, "Find out what sets them apart. Until then, give the result both with and without them."
    return message, "Check those records. If they are right, give the result both ways. Only if not, leave them out:"


@words_for(rules.OMITTED_VARIABLE, "challenges")
def _omitted_variable(e: Explanation[Column], found: Measures) -> Said:
    omitted, study = e.detail.omitted, found.study
    rows = omitted.conclusions.study.fit.n
    effect = (
        phrases.change(e.changes[0]) if e.changes else f"the residual standard error falls by {percent(e.narrowing)}"
    )
    if study.is_sampled or len(study.spare) < study.fit.n:
        effect += f" (in a seeded sample of {rows:,} rows)"
    elif rows < study.fit.n:
        effect += f" (in the {rows:,} rows that have it)"
    message = sentences(
        f"The table has {omitted.column}, and the model does not. With it, {effect}.",
        f"{listing(omitted.others, 4)} would change a conclusion too." if omitted.others else None,
    )
    if omitted.trial.proposal.absorb:
        lost = [text for text in study.plan.declared.texts if text not in omitted.trial.fit.design.formula.texts]
        factors = ", ".join(omitted.trial.fit.design.absorbed)
        return message, sentences(
            f"Only you can say what {omitted.column} is. If it follows from the response or from a predictor, "
            "name it under “ignore”.",
            f"Its effects leave nothing of {listing(lost, 4)}, which would go." if lost else None,
            f"If it comes before both, absorb it{':' if e.offer else f', with “absorb: [{factors}]”.'}",
        )
    if e.to_predict and not e.changes:
        return message, f"Add {omitted.column} if it is known when you predict. If not, name it under “ignore”."
    return message, (
        f"Only you can say what {omitted.column} is. If it follows from the "
        "response or from a predictor, name it under "
        f"“ignore”. If it comes before both, add it{':' if e.offer else '.'}"
    )


@words_for(rules.CLUSTERING, "challenges")
def _clustering(e: Clustered, found: Measures) -> Said:
    own, study = e.found, found.study
    before, after = found.challenges.declared[own.widest], own.estimates[own.widest]
    message = sentences(
        f"Absorbing {own.column} takes out each level's mean error, but not a pattern among its rows."
        if own.is_absorbed
        else f"Rows with the same {own.column} have alike errors ({p_clause(own.p)}), so they are not independent.",
        f"Clustered by it, the standard error of {after.name} goes from {number(before.std_error, 2)} to "
        f"{'about ' if len(study.spare) < study.fit.n and not own.is_absorbed else ''}{number(after.std_error, 2)}"
        + (f", and {phrases.change(own.changes[0])}." if own.changes else "."),
    )
    return message, f"If {own.column} groups the rows, as a person, firm or site does, cluster the errors by it:"


@words_for(rules.TRANSFORM, "challenges")
def _transform(e: Explanation[Candidate], found: Measures) -> Said:
    study, swaps = found.study, e.detail.swaps
    bent = [phrases.term_label(study, study.plan.names.term(own.term)) for own in swaps]
    opening = (
        f"The model suits another scale of {listing(bent, 4)} better."
        if swaps[0].term == study.response.text
        else f"The relation with {listing(bent, 4)} is not a straight line."
    )
    return outcome(e, found, opening, new_forms(swaps), "Refit the model in this form:")


@words_for(rules.CURVE, "challenges")
def _curve(e: Explanation[Curve], found: Measures) -> Said:
    curve, label = e.detail, phrases.label(found.study, e.detail.node)
    shapes = {
        "spline": f"The relation with {label} is a curve.",
        "hinge": f"The slope of {label} changes near {short(curve.knot or 0)}.",
        "levels": f"The few values of {label} do not lie on a line.",
    }
    change = curve.text + (" added" if curve.kind == "hinge" else "")
    return outcome(e, found, shapes[curve.kind], change, "Fit the curve in place of the line:")


@words_for(rules.INTERACTION, "challenges")
def _interaction(e: Explanation[Slopes], found: Measures) -> Said:
    own, study = e.detail.interaction, found.study
    first, second = (phrases.label(study, node) for node in study.plan.names.term(own.term).node.variables())
    opening = f"The effect of {first} varies with {second} ({p_clause(own.gain.p)})"
    for case in (e.detail.differing or own.cases)[:1]:
        ends = [
            f"{supported(estimate.estimate, estimate.std_error)} where {phrases.label(study, case.partner)} is "
            f"{phrases.value(study, case.partner, value)}"
            for estimate, value in zip(case.estimates, case.values, strict=True)
        ]
        opening += f": that of {case.estimates[0].name} is {ends[0]}, and {ends[1]}"
    action = "Add the interaction, and state the effect for each case:"
    return outcome(e, found, f"{opening}.", f"{own.term} added", action)


@words_for(rules.WEIGHTS, "challenges")
def _weights(e: Explanation[Spread], found: Measures) -> Said:
    own = e.detail
    evidence = f"{'in the replicates, ' if own.from_replicates else ''}{p_clause(own.p)}"
    message = sentences(
        f"The errors' spread {'grows' if own.power > 0 else 'shrinks'} with {own.base or 'the fitted value'}, about "
        f"{short(own.ratio, 2)}-fold across the data ({evidence}).",
        f"With weights, {phrases.change(e.changes[0])}." if e.changes else None,
        "Without weights, the interval for one row is too wide at one end of the data, and too narrow at the other.",
    )
    return message, "Give the precise rows more weight:"


@words_for(rules.HEAVY_TAILS, "challenges")
def _heavy_tails(e: Tails, found: Measures) -> Said:
    message = (
        f"The errors have heavy tails. In a fit that gives the far rows less weight, {phrases.change(e.changes[0])}."
    )
    return message, "The mean and the typical row tell different stories. Say which the study is about."


@words_for(rules.LIMITED_RESPONSE, "numeric-columns")
@words_for(rules.SMALL_COUNTS, "numeric-columns")
def _limited_response(e: Limited, found: Measures) -> Said:
    own, name = e.response, phrases.own_response(found.study)
    at_bound = f"{percent(own.share_at_bound)} of the rows are at {short(own.bound)}"
    beyond = f"outside 0 to {short(own.ceiling)}" if own.ceiling and e.kind != "count" else "below zero"
    facts = {
        "count": f"{name} looks like a count" + (f": {at_bound}." if own.share_at_bound >= 0.2 else "."),
        "bound": f"{name} has a bound: {at_bound}.",
        "proportion": f"{name} looks like a {'proportion' if own.ceiling == 1 else 'percentage'}.",
    }
    models = {
        "count": "a Poisson or negative binomial regression",
        "bound": "a fractional logit or a tobit model" if own.ceiling else "a tobit or a two-part model",
        "proportion": "a binomial or fractional logit model",
    }
    impossible = (
        f"{capitalised(percent(own.share_impossible))} of the fitted values are {beyond}."
        if own.share_impossible
        else None
    )
    action = (
        f"With robust errors, the average slopes stand. For more than those, use {models[e.kind]}."
        if e.is_allowed_for
        else f"Use {models[e.kind]}. A line gives only the average slopes, and needs robust errors for those."
    )
    return sentences(facts[e.kind], impossible), action
