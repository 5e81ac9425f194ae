"""The user's models side by side, and the focus effects as controls are added."""

from collections.abc import Iterator, Sequence

import numpy as np

from regreport import cells
from regreport.describe import phrases
from regreport.document import Axis, Block, Cell, Figure, Heading, Intervals, Layer, Number, Panel, Rule, Section, Table
from regreport.measures import Measures
from regreport.model.alternatives import Alternative
from regreport.model.conclusions import Estimate
from regreport.model.sandwich import errors_name
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.wording import level, listing, sentences, supported

MOST_COLUMNS = 5  # of models, in one table
MOST_LISTED = 30  # coefficients
MOST_EFFECTS = 4


def describe(found: Measures) -> Section:
    if not found.models or found.study.fit.obstacle:
        return Section("models", "", "")
    models = _in_order(found)
    blocks: list[Block] = [Heading("Side by side")]
    for start in range(0, len(models), MOST_COLUMNS):
        key = f"side-by-side-{start // MOST_COLUMNS + 1}" if start else "side-by-side"
        blocks.append(_table(key, models[start : start + MOST_COLUMNS], found.study))
    return Section("models", "", "", [*blocks, *filter(None, [focus_table(found), focus_figure(found)])])


def _in_order(found: Measures) -> list[Alternative]:
    """From the fewest controls to the most."""
    return sorted([*found.models, found.declared], key=lambda model: -model.fit.df)


def _table(key: str, models: Sequence[Alternative], study: Study) -> Table:
    terms = {own.term.text: own for model in models for own in model.fit.design.terms}
    shown = [text for text, own in terms.items() if study.is_focus(own.term.node)]
    while len(shown) > 1 and sum(len(terms[text].columns) for text in shown) > MOST_LISTED:
        shown.remove(max(shown, key=lambda text: len(terms[text].columns)))
    names = [] if study.plan.focus or all(own.fit.design.absorbed for own in models) else ["(Intercept)"]
    for model in models:
        design = model.fit.design
        names += [design.names[column] for own in design.terms if own.term.text in shown for column in own.columns]

    def cell(model: Alternative, name: str) -> Cell:
        own = next((own for own in model.coefficients if own.name == name), None)
        if own is None:
            return Number(None, "")
        text = f"{supported(own.estimate, own.std_error)} ({supported(own.std_error, own.std_error)})"
        return Number(own.estimate, text, own.p < study.alpha)

    rows: list[list[Cell]] = [[name, *(cell(model, name) for model in models)] for name in dict.fromkeys(names)]
    rows += [
        [text, *("yes" if text in own.predictors else "" for own in models)] for text in terms if text not in shown
    ]
    rows += [
        [fact, *texts]
        for fact, texts in _settings(models, study)
        if len(set(texts)) > 1 or (fact == "Absorbed" and texts[0] != "none")
    ]
    rows += [
        ["Rows", *(cells.whole(own.fit.n) for own in models)],
        ["R²", *(cells.r_squared(own.r_squared) for own in models)],
    ]
    caption = sentences(
        "Estimates, with standard errors in brackets. Significant ones are bold.",
        "A term marked “yes” is in that model." if len(shown) < len(terms) else None,
        f"Unless a row says otherwise, the response is {study.response.text}, with "
        f"{errors_name(study.config.errors, study.fit)}.",
    )
    return Table(key, caption, ["", *(own.name for own in models)], rows)


def _settings(models: Sequence[Alternative], study: Study) -> Iterator[tuple[str, list[str]]]:
    weights = (own.proposal.weights or study.plan.weights for own in models)
    errors = (errors_name(own.proposal.errors or study.config.errors, own.fit) for own in models)
    yield "Response", [own.response for own in models]
    yield "Weights", [term.text if term else "none" for term in weights]
    yield "Absorbed", [listing(own.fit.design.absorbed) or "none" for own in models]
    yield "Errors", [name.replace("standard errors", "").strip() for name in errors]


def _focus(found: Measures) -> dict[str, list[Estimate]]:
    """By model, if the study has a focus. A model of another response is on another scale, and is left out."""
    conclusions, study = found.challenges.conclusions, found.study
    alike = [own for own in _in_order(found) if own.response == study.response.text and not _interacts(own, study)]
    places = [at for at, own in enumerate(conclusions.items) if len(own.inputs) == 1][:MOST_EFFECTS]
    if not study.plan.focus or not places or len(alike) < 2 or study.fit.obstacle:
        return {}
    estimates = {own.name: conclusions.under(own.fit) for own in alike}
    return {name: [own[at] for at in places] for name, own in estimates.items()}


def _interacts(model: Alternative, study: Study) -> bool:
    """Then the focus has no one effect."""
    return any(len(term.factors) > 1 and study.is_focus(term.node) for term in model.fit.design.formula.predictors)


def _in_per_cent(study: Study, effects: Sequence[Estimate]) -> bool:
    """Under a log response, unless the predictor is a log too, and its coefficient an elasticity."""
    return bool(study.scale.log_factor) and not any("log" in own.name or abs(own.estimate) > 5 for own in effects)


def _ends(study: Study, effects: Sequence[Estimate]) -> Floats:
    ends = np.array([(own.estimate, own.lower, own.upper) for own in effects])
    return 100 * np.expm1(ends * (study.scale.log_factor or 1)) if _in_per_cent(study, effects) else ends


def focus_table(found: Measures) -> Table | None:
    by_model, study = _focus(found), found.study
    if not by_model:
        return None
    columns: list[list[Cell]] = []
    for effects in zip(*by_model.values(), strict=True):
        sign = "%" * _in_per_cent(study, effects)
        columns.append([])
        for own, ends in zip(effects, _ends(study, effects), strict=True):
            size, low, high = (supported(end, (ends[2] - ends[1]) / 4) for end in ends)
            text = f"{size}{sign} ({low} to {high})" if np.isfinite(own.estimate) else ""
            columns[-1].append(Number(ends[0], text, own.p < study.alpha))
    caption = (
        f"The effect on {phrases.own_response(study)} in each model, from the fewest controls to the most, with "
        f"{level(study.config.confidence)} intervals."
    )
    if found.declared.name in by_model:
        caption += f" “{found.declared.name}” is the study's answer; the others show how much it rests on its controls."
    if len(by_model) <= len(found.models):
        caption += " A model with another response, or in which the effect varies, is left out."
    heads = ["Model", *(own.name for own in next(iter(by_model.values())))]
    return Table(
        "focus-by-model", caption, heads, [[name, *own] for name, *own in zip(by_model, *columns, strict=True)]
    )


def focus_figure(found: Measures) -> Figure | None:
    by_model, study = _focus(found), found.study
    panels = []
    for effects in list(zip(*by_model.values(), strict=True))[:2]:
        layers: list[Layer] = [Rule("x", 0), Intervals(*_ends(study, effects).T)]
        name = f"Difference in {phrases.own_response(study)} (%)" if _in_per_cent(study, effects) else "Effect"
        panels.append(Panel(effects[0].name, Axis(name), Axis(names=list(by_model)), layers))
    caption = f"How the effect moves as controls are added, with {level(study.config.confidence)} intervals."
    return Figure(caption, panels, columns=len(panels)) if panels else None
