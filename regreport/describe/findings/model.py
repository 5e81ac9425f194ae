"""Findings about the model as a whole, and about its predictions."""

from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.describe.predictions import called
from regreport.diagnostics.dependency import Aliased, formula_of
from regreport.diagnostics.suitability import Intercept, Leak
from regreport.judge import rules
from regreport.judge.model_evidence import DefaultWeight, Overall, Sign
from regreport.measures import Measures
from regreport.model.predictions import Prediction
from regreport.wording import count, listing, number, p_clause, sentences, short

MOST_SPELT = 3


@words_for(rules.BINARY_RESPONSE, "numeric-columns")
def _binary_response(e: Overall, _: Measures) -> Said:
    message = f"{e.response} has only two values, so a linear model may be the wrong tool: it can predict beyond them."
    return message, "Consider logistic regression. To stay linear, use robust errors (errors: hc3)."


@words_for(rules.LEAKAGE, "numeric-columns")
def _leakage(e: Leak, _: Measures) -> Said:
    why = {
        "computed": "is computed from the response",
        "copy": "matches the response almost exactly",
        "function": "looks like a function of the response",
    }
    message = f"{e.term.text} {why[e.how]}, so the model may be predicting the answer from itself."
    return message, f"Remove {e.term.text}, unless it is known before the response is."


@words_for(rules.TOO_FEW_ROWS, "coefficients")
def _too_few_rows(e: Overall, found: Measures) -> Said:
    fit = found.study.fit
    outcome = "too few to check it" if e.df else "so it fits any data exactly"
    outcome = "so least squares is not assessed" if fit.overfull else outcome
    coefficients = fit.parameters + len(fit.aliased)
    message = f"The model has {count(coefficients, 'coefficient')} for {count(fit.n, 'row')}, {outcome}."
    return message, "Collect more rows or drop predictors. To predict meanwhile, use ridge."


@words_for(rules.PERFECT_FIT, "coefficients")
def _perfect_fit(e: Overall, _: Measures) -> Said:
    message = "The predictors give the response exactly, so there is no error to estimate and nothing to test."
    return message, "Check whether the response was computed from them."


@words_for(rules.WEAK_MODEL, "terms")
def _weak_model(e: Overall, _: Measures) -> Said:
    message = f"Taken together, the predictors explain no more than chance would ({p_clause(e.f_p)})."
    return message, "Do not read a relation into any single coefficient."


@words_for(rules.INTERCEPT)
def _intercept(e: Intercept, _: Measures) -> Said:
    message = sentences(
        f"The model has no intercept, but the data call for one ({number(e.estimate)}, {p_clause(e.p)}).",
        f"With it, {phrases.change(e.changes[0])}." if e.changes else None,
    )
    return message, "Unless theory rules it out, add it:"


@words_for(rules.SIGN, "coefficients")
def _sign(e: Sign, found: Measures) -> Said:
    message = (
        f"The effect of {phrases.label(found.study, e.effect.node)} on {phrases.own_response(found.study)} was "
        f"declared {e.declared}, but its estimate is the opposite"
        f"{'' if e.is_significant else ', though within chance'} ({p_clause(e.effect.p)})."
    )
    return message, "Look for a missing or a collinear predictor, or a column that is coded the other way round."


@words_for(rules.EXTRAPOLATION, "predictions")
def _extrapolation(rows: list[Prediction], found: Measures) -> Said:
    flagged = [place for place, row in enumerate(rows) if row.extrapolation]
    named = listing((called(rows, place, found.study) for place in flagged), 6)
    why = listing(dict.fromkeys(str(rows[place].extrapolation) for place in flagged), 3)
    return (
        f"{len(flagged):,} of {count(len(rows), 'prediction')} {'lies' if len(flagged) == 1 else 'lie'} outside the "
        f"data: {named}.",
        "Quote those as extrapolations. Their intervals hold only if the relation carries on past the data.",
        f"Why: {why}.",
    )


@words_for(rules.DEFAULT_WEIGHT, "predictions")
def _default_weight(e: DefaultWeight, found: Measures) -> Said:
    message = (
        f"The rows to predict have weight 1, and the data's weights run from {short(e.low)} to "
        f"{short(e.high)}. So the intervals for one row are too {'wide' if e.low > 1 else 'narrow'}."
    )
    return message, f"Give each row to predict its {listing(found.study.plan.names.term(e.term).node.columns())}."


@words_for(rules.ALIASED, "coefficients")
def _aliased(e: Aliased, found: Measures) -> Said:
    fit, lost = found.study.fit, list(e.recipes)
    names = fit.design.names

    def is_absorbed(column: int) -> bool:
        absorber = fit.design.absorber
        return bool(absorber and absorber.is_flat[column] and absorber.spreads[column])

    def cause(column: int) -> str:
        if is_absorbed(column):
            return f"the absorbed effects leave nothing of {names[column]}"
        if not fit.factor[:, column].any():
            return f"{names[column]} is 0 on every row" if e.coded.is_number else f"no row falls in {names[column]}"
        if fit.is_constant[column] or not e.recipes[column][1:].any():
            return f"{names[column]} is the same on every row"
        return f"{names[column]} = {formula_of(e.recipes[column], names, 6)}" + (
            ", but for the absorbed effects" if fit.design.factors else ""
        )

    causes = "; ".join(map(cause, lost[:MOST_SPELT])) + ("; and so on" if len(lost) > MOST_SPELT else "")
    if len(lost) > 1 and all(map(is_absorbed, lost)):
        causes = "the absorbed effects leave nothing of them"
    message = f"There is no estimate for {listing((names[at] for at in lost), MOST_SPELT + 1)}, because {causes}."
    if len(lost) == len(e.coded.columns):
        return message, f"Remove {e.coded.term.text}: the fit stays the same."
    if fit.design.factors:
        return message, "The term's other coefficients are measured from those that have no estimate."
    return message, "The other coefficients stand. Collect the missing combinations, or merge levels."
