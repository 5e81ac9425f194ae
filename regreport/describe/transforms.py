"""The case for a transform, or for leaving the model alone."""

from collections.abc import Sequence

import numpy as np

from regreport import cells
from regreport.advice import box_cox
from regreport.challenges.powers import Swap, obstacle
from regreport.describe import phrases
from regreport.describe.predictors import component_panel
from regreport.describe.residuals import residual_panel
from regreport.diagnostics.check import Check
from regreport.diagnostics.plotted import Plotted
from regreport.document import (
    Axis,
    Block,
    Cell,
    Figure,
    Layer,
    Line,
    Panel,
    Rule,
    Section,
    Status,
    Table,
)
from regreport.judge.transforms import Transforms, Tried
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.wording import capitalised, count, fixed, listing, number, sentences

TITLE = "Transforms"
MOST_PLOTTED = 3


def describe(result: Transforms, error: Score, before: dict[str, Check], study: Study, plotted: Plotted) -> Section:
    if why := obstacle(study):
        return Section("transforms", TITLE, f"No transform was searched for: {why}.")
    powers = _power_blocks(result, study, plotted)
    if (found := result.evidence) is None:
        why = "another finding explains more" if result.is_symptom else "the refit does not bear it out"
        tried = result.rejected and f"The search pointed to {new_forms(result.rejected.swaps)}, but {why}."
        nothing = (
            "No power of the response or of a predictor fits clearly better."
            if study.scale.is_linear
            else "No power of a predictor fits clearly better. The response is transformed already, and is left alone."
        )
        lead = tried or nothing
        return Section("transforms", TITLE, lead, powers)
    blocks = [
        _reading(found, study),
        _proof(found, error, before, study),
        _before_and_after(found, study, plotted),
        *powers,
    ]
    lead = (
        f"The model fits better with {new_forms(found.swaps)}."
        if found.trial.error.rmse < error.rmse
        else f"With {new_forms(found.swaps)}, the model suits the data better, but its overall error is no lower."
    )
    return Section("transforms", TITLE, lead, blocks)


def new_forms(swaps: Sequence[Swap]) -> str:
    return listing(f"{swap.becomes[-1]} added" if len(swap.becomes) > 1 else swap.becomes[0] for swap in swaps)


def _reading(found: Tried, study: Study) -> str:
    """How to read the new coefficients, and what else would do."""
    fit, notes = found.trial.fit, []
    for swap in found.swaps[:MOST_PLOTTED]:
        new = swap.becomes[-1]
        slope = fit.beta[fit.design.names.index(new)] if new in fit.design.names else np.nan
        node = study.plan.names.term(new).node
        if swap.term == study.response.text:
            reading = (
                "100 × a small coefficient is the percentage change"
                if node.op in ("log", "log1p")
                else "coefficients are changes on that scale"
            )
            notes.append(f"With {new} as the response, {reading}, and predictions turned back are medians.")
        elif len(swap.becomes) > 1:
            turn = -fit.beta[fit.design.names.index(swap.term)] / (2 * slope)
            spread = study.spread(study.plan.names.term(swap.term).node)
            shape = (
                f"is {'lowest' if slope > 0 else 'highest'} at {number(turn)}"
                if spread.low < turn < spread.high
                else "bends, but does not turn within the data"
            )
            notes.append(f"The curve in {swap.term} {shape}; read its two coefficients together.")
        elif node.op == "log" and node.args[0].is_variable:
            notes.append(
                f"Each doubling of {swap.term} then goes with a change of {number(slope * np.log(2))} in "
                f"{found.trial.response}."
            )
        else:
            steep = "grows" if node.op == "^" else "fades"
            notes.append(
                f"The coefficient of {new} is {number(slope)}: "
                f"the effect of each extra unit {steep} as {swap.term} rises."
            )
        if others := swap.alternatives:
            notes.append(f"Nearly as good: {listing(others, joiner='or')}.")
    aside = (
        f"{phrases.rows(study, found.set_aside, 4)}"
        if len(found.set_aside) <= 4
        else count(len(found.set_aside), "wild row")
    )
    return sentences(
        *notes,
        f"The search{phrases.sample_note(study)} set aside {aside}; the refit uses every row."
        if found.set_aside
        else None,
    )


def _proof(found: Tried, error: Score, before: dict[str, Check], study: Study) -> Table:
    rows: list[list[Cell]] = [
        [
            check.test.asks,
            Status(before[check.name].status),
            Status(check.status),
            cells.p_value(before[check.name].p),
            cells.p_value(check.p),
        ]
        for check in found.checks
        if check.status != "not assessed"
    ]
    change = phrases.error_change(study, error.rmse, found.trial.error.rmse)
    caption = sentences(
        "The checks, before and after.",
        change and f"{capitalised(change)}; the new figure is a little optimistic, since the search saw the same rows.",
    )
    return Table("transform-checks", caption, ["Check", "Declared", "Transformed", "p before", "p after"], rows)


def _before_and_after(found: Tried, study: Study, plotted: Plotted) -> Figure:
    new, panels = found.trial.fit, []
    for swap in [swap for swap in found.swaps if len(swap.becomes) == 1 and swap.term != study.response.text][
        :MOST_PLOTTED
    ]:
        for title, fit, text in (("Before", study.fit, swap.term), ("After", new, swap.becomes[0])):
            coded = next(coded for coded in fit.design.terms if coded.term.text == text)
            panels.append(component_panel(title, fit, coded, study, plotted))
    if len(panels) < 2 * len(found.swaps):
        panels += [residual_panel("Before", study.fit, plotted), residual_panel("After", new, plotted)]
    return Figure(
        f"Before and after {new_forms(found.swaps)}. Where the form is right, the dashed curve follows the line.",
        panels,
    )


def _power_blocks(result: Transforms, study: Study, plotted: Plotted) -> list[Block]:
    profile, inverse = result.box_cox, result.inverse_response
    if not study.scale.is_linear:
        return []
    if profile is None or inverse is None:
        return [f"Box-Cox and the inverse response plot do not apply: {box_cox.obstacle(study)}."]
    low, high = np.nan_to_num(profile.lower, nan=-10), np.nan_to_num(profile.upper, nan=10)
    places = 2 if high - low > 0.05 else 3
    ends = f"{fixed(low, places) if low > -10 else 'below −10'} to {fixed(high, places) if high < 10 else 'above 10'}"
    searched = result.evidence or result.rejected
    is_left = searched is None or searched.trial.response == study.response.text
    caption = sentences(
        f"With the predictors as declared, Box-Cox puts the response's power at {fixed(profile.power, places)} "
        f"(95% interval {ends}), and the inverse response plot at {fixed(inverse.power, 2)}.",
        "A power of 1 is no transform."
        if low <= 1 <= high or not is_left
        else (
            "The interval excludes 1, but the joint search, which also weighs the predictors' forms, "
            "wild rows and the size of the gain, leaves the response alone."
        ),
    )
    powers = np.linspace(max(2 * low - profile.power, -10), min(2 * high - profile.power, 10), 61)
    layers: list[Layer] = [
        Line(powers, -profile.deviance(powers) / 2),
        Rule("y", -box_cox.CHI_SQUARED_95 / 2, "95%"),
        Rule("x", profile.power),
    ]
    curve = Panel("Box-Cox profile", Axis("Power of the response"), Axis("Relative log-likelihood"), layers)
    return [Figure(caption, [_inverse_panel(inverse.power, study, plotted), curve])]


def _inverse_panel(best: float, study: Study, plotted: Plotted) -> Panel:
    rows = study.fit.on(plotted.frame)
    centre, grid = np.log(rows.y).mean(), np.linspace(rows.y.min(), rows.y.max(), 60)

    def curve(power: float) -> np.ndarray:
        known, wanted = (box_cox.powers_of(np.log(y) - centre, np.array([power]))[:, 0] for y in (rows.y, grid))
        slope = np.cov(known, rows.fitted)[0, 1] / known.var(ddof=1)
        return np.asarray(rows.fitted.mean() + slope * (wanted - known.mean()))

    layers: list[Layer] = [
        Line(grid, curve(1), "guide"),
        plotted.points(rows.y, rows.fitted),
        Line(grid, curve(best), label=f"power {fixed(best, 2)}"),
    ]
    return Panel(
        "Inverse response",
        Axis(phrases.titled(study, study.response.node, study.response.text)),
        Axis("Fitted"),
        layers,
    )
