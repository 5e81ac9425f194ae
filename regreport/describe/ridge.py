"""The ridge trace, the error curve, and whether shrinking helps."""

import numpy as np

from regreport import cells
from regreport.advice.ridge import Ridge
from regreport.describe import phrases
from regreport.diagnostics.collinearity import VIF_LIMIT
from regreport.document import Axis, Block, Cell, Figure, Layer, Line, Panel, Rule, Section, Table
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.curves import through
from regreport.wording import number, percent, r_squared, sentences, short

HELPS = 0.02
MOST_TRACED = 8
SHOWN_ROWS = 20


def describe(ridge: Ridge, error: Score, study: Study) -> Section:
    origin = "If you use ridge, the suggested penalty"
    if study.config.ridge.penalty is not None:
        origin = f"The config sets λ = {short(ridge.lambda_)}. The suggested penalty"
    rules = [
        f"{name} {short(ridge.rules[key], 3)}"
        for key, name in (("loo", "leave-one-out"), ("gcv", "GCV"), ("hkb", "HKB"), ("lw", "LW"))
        if np.isfinite(ridge.rules[key])
    ]
    choice = sentences(
        f"{origin} is λ = {short(ridge.suggested_lambda, 3)}.",
        ridge.reason,
        "The absorbed effects are not shrunk." if study.fit.design.factors else None,
        None
        if study.fit.has_leverage
        else "Their leverage is taken at its mean, so the curve only approximates the leave-one-out error.",
        f"By other rules: {', '.join(rules)}.",
        f"On glmnet's scale, {short(ridge.lambda_, 3)} is {short(ridge.glmnet_lambda, 3)}." if ridge.lambda_ else None,
    )
    blocks: list[Block] = [choice, _figure(ridge, study), *([_table(ridge, study)] if ridge.lambda_ else [])]
    return Section("ridge", "Ridge", _lead(ridge, error, study), blocks)


def _lead(ridge: Ridge, error: Score, study: Study) -> str:
    after = ridge.trial.error.rmse
    if not ridge.lambda_:
        return "Ridge does not help here." if not ridge.suggested_lambda else "At λ = 0, ridge is least squares."
    if not study.fit.has_leverage:
        return "Whether ridge predicts better is not assessed: too many levels are absorbed."
    if not study.fit.df:
        error_text = phrases.amount(study, after)
        return f"Ridge can fit this model where least squares cannot. Its {phrases.error_name(study)} is {error_text}."
    if error.unscored or study.fit.obstacle:
        comparison, gain = f"Its {phrases.error_name(study)} is {phrases.amount(study, after)}.", 0.0
    else:
        comparison, gain = (
            f"Its {phrases.error_name(study)} is {phrases.against(study, after, error.rmse, ' for least squares')}.",
            1 - after / error.rmse,
        )
    before = ridge.path.largest_vif(np.zeros(1))[0]
    if before > VIF_LIMIT and ridge.largest_vif < before / 2:
        return (
            "Ridge steadies the coefficients: "
            f"the largest VIF of a column falls from {number(before)} to {number(ridge.largest_vif)}. {comparison}"
        )
    return (
        f"Ridge predicts {percent(gain)} better. {comparison}"
        if gain >= HELPS
        else f"Ridge does not help here. {comparison}"
    )


def _figure(ridge: Ridge, study: Study) -> Figure:
    path, logs = ridge.path, np.log(ridge.grid)
    penalties = np.geomspace(ridge.grid[0], ridge.grid[-1] / 10, 80)
    traces: Floats = path.directions @ path.slopes(penalties) * np.sqrt(study.fit.n / study.fit.tss)
    ranked = [column for column in np.argsort(-np.abs(traces).max(axis=1)) if column][: 3 * MOST_TRACED]
    lines: list[Layer] = [
        Line(penalties, traces[column], "series", study.fit.design.names[column])
        if place < MOST_TRACED
        else Line(penalties, traces[column], "guide")
        for place, column in enumerate(ranked)
    ]
    chosen: list[Layer] = [Rule("x", ridge.lambda_, "chosen")] if ridge.lambda_ else []
    errors = np.sqrt(np.maximum(through(logs, ridge.errors, 4)(np.log(penalties)), 0))
    # The far end would flatten the part that matters.
    near = errors <= max(
        np.sqrt(4 * ridge.error_limit - 3 * ridge.errors.min()),
        errors[0],
        np.interp(ridge.lambda_, penalties, errors),
        np.sort(errors)[20],
    )
    curve: list[Layer] = [Line(penalties[near], errors[near]), Rule("y", np.sqrt(ridge.error_limit), "+1 SE"), *chosen]
    panels = [
        Panel("Ridge trace", Axis("λ", log=True), Axis("Standardised coefficient"), [Rule("y", 0), *lines, *chosen]),
        Panel("Error curve", Axis("λ", log=True), Axis(f"Leave-one-out error of {study.response.text}"), curve),
    ]
    least = f"at λ = {short(ridge.rules['loo'], 3)}" if ridge.rules["loo"] else "with no shrinkage"
    many = f"The {MOST_TRACED} largest coefficients are named." if len(ranked) > MOST_TRACED else None
    return Figure(
        sentences(f"As λ grows the coefficients shrink towards zero. The error is least {least}.", many), panels
    )


def _table(ridge: Ridge, study: Study) -> Table:
    fit = study.fit
    rows: list[list[Cell]] = [
        [
            row.name,
            cells.supported(fit.estimates[column], fit.std_errors[column] / 10),
            cells.supported(row.estimate, fit.std_errors[column] / 10),
        ]
        for column, row in zip(fit.design.columns, ridge.coefficients, strict=True)
    ]
    plain = "" if fit.overfull else f", against {r_squared(fit.r_squared)}"
    caption = (
        f"Coefficients in the data's units. Ridge's R² is {r_squared(ridge.r_squared)}{plain}. "
        "Its estimates are biased on purpose, so they have no p-values."
    )
    return Table(
        "ridge", caption, ["Coefficient", "Least squares", f"Ridge, λ = {short(ridge.lambda_, 3)}"], rows, SHOWN_ROWS
    )
