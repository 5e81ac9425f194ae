"""The user's models side by side, and the focus effects as controls are added."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regreport import cells
from regreport.describe import phrases
from regreport.describe.effect_units import Stated, stated
from regreport.document import Block, Cell, Figure, Heading, Number, Section, Table
from regreport.measures import Measures
from regreport.model.alternatives import Alternative
from regreport.model.conclusions import Estimate
from regreport.model.sandwich import errors_name
from regreport.model.study import Study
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


@dataclass(frozen=True)
class _Focus:
    models: list[Alternative]
    effects: list[Stated]
    estimates: list[list[Estimate]]  # for each effect, by model


def _focus(found: Measures) -> _Focus | None:
    """If the study has a focus. A model of another response is on another scale, and is left out."""
    conclusions, study = found.challenges.conclusions, found.study
    alike = [own for own in _in_order(found) if own.response == study.response.text and not _interacts(own, study)]
    single = (at for at, own in enumerate(conclusions.items) if len(own.inputs) == 1)
    # The clearest first, as on page one.
    places = sorted(single, key=lambda at: np.nan_to_num(found.challenges.declared[at].p, nan=1))[:MOST_EFFECTS]
    if not study.plan.focus or not places or len(alike) < 2 or study.fit.obstacle:
        return None
    by_model = [conclusions.under(own.fit) for own in alike]
    estimates = [[own[at] for own in by_model] for at in places]
    return _Focus(alike, [stated(at, own, found) for at, own in zip(places, estimates, strict=True)], estimates)


def _interacts(model: Alternative, study: Study) -> bool:
    """Then the focus has no one effect."""
    return any(len(term.factors) > 1 and study.is_focus(term.node) for term in model.fit.design.formula.predictors)


def _controls(model: Alternative, study: Study) -> list[str]:
    design = model.fit.design
    inputs = [phrases.label(study, node) for node in design.formula.inputs() if not study.is_focus(node)]
    return [*inputs, *design.absorbed]


def without_controls(found: Measures) -> str | None:
    """For page one: the first effect in the model with the fewest controls, and what the declared one adds."""
    focus, study = _focus(found), found.study
    if focus is None:
        return None
    fewest, effect = _controls(focus.models[0], study), focus.effects[0]
    added = [name for name in _controls(found.declared, study) if name not in fewest]
    if not added or found.declared not in focus.models or np.isnan(effect.ends[0, 0]):
        return None
    declared = effect.text(effect.ends[focus.models.index(found.declared), 0]) + effect.sign
    return (
        f"With {f'only {listing(fewest, 4)}' if fewest else 'nothing'} held fixed, the figure for {effect.name} is "
        f"{effect.with_interval(0)}. It becomes {declared} once {listing(added, 5)} "
        f"{'is' if len(added) == 1 else 'are'} held fixed{' too' if fewest else ''}."
    )


def focus_table(found: Measures) -> Table | None:
    focus, study = _focus(found), found.study
    if focus is None:
        return None

    def cell(effect: Stated, own: Estimate, at: int) -> Cell:
        text = effect.with_interval(at) if np.isfinite(own.estimate) else ""
        return Number(effect.ends[at, 0], text, own.p < study.alpha)

    rows: list[list[Cell]] = [
        [
            model.name,
            listing(_controls(model, study), 5) or "nothing",
            *(cell(effect, own[at], at) for effect, own in zip(focus.effects, focus.estimates, strict=True)),
        ]
        for at, model in enumerate(focus.models)
    ]
    caption = sentences(
        f"{focus.effects[0].axis} in each model, with {level(study.config.confidence)} intervals; clear ones are bold.",
        f"“{found.declared.name}” is the study's answer." if found.declared in focus.models else None,
        "A model with another response, or in which the effect varies, is left out."
        if len(focus.models) <= len(found.models)
        else None,
    )
    return Table("focus-by-model", caption, ["Model", "Holds fixed", *(own.title for own in focus.effects)], rows)


def focus_figure(found: Measures) -> Figure | None:
    focus = _focus(found)
    if focus is None:
        return None
    panels = [effect.panel([model.name for model in focus.models]) for effect in focus.effects[:2]]
    caption = f"How the effect moves as controls are added, with {level(found.study.config.confidence)} intervals."
    return Figure(caption, panels, columns=len(panels))
