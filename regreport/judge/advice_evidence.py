"""The numbers about suggested models that the rules judge."""

from collections.abc import Iterator
from dataclasses import dataclass

from regreport.advice.merging import Merging
from regreport.advice.remedies import Remedies
from regreport.diagnostics.collinearity import VIF_LIMIT, Swing, term_inflations
from regreport.measures import Measures
from regreport.model.alternatives import Alternative
from regreport.model.effects import design_rows


@dataclass(frozen=True)
class Overlap:
    worst_term: str
    vif: float
    inflated: list[str]
    swing: Swing | None
    unmasked: list[str]
    is_unclear: bool  # an inflated term has no significant coefficient
    remedies: Remedies
    touches_focus: bool
    may_drop: bool  # a model without the repeating terms answers the same question


def overlap(found: Measures) -> Iterator[Overlap]:
    result, fit = found.collinearity, found.study.fit.with_intercept
    if result.worst is None or found.remedies.dependency is None:
        return
    inflated = [row.term for row in result.judged if row.per_df > VIF_LIMIT]
    groups = (group for group in result.groups if group.name in inflated)
    is_unclear = any(fit.p_values[group.columns].min() >= found.study.alpha for group in groups)
    conclusions, dropped = found.challenges.conclusions, found.remedies.dropped
    in_focus = {coded.term.text for coded in fit.design.terms if conclusions.inputs & set(coded.term.node.variables())}
    overlapping = [coded for group in result.groups if group.name in inflated for coded in group.terms]
    swing = next((own for own in result.swings if own.name in in_focus), None)
    unmasked = [name for name in result.unmasked if name in in_focus]
    if found.study.plan.focus:
        may_drop = dropped is not None and not conclusions.changed_by(dropped.fit)
    else:
        # Any term may be what the study is about, and a category that overlaps with it is its control.
        may_drop = not conclusions.items or (bool(swing or unmasked) and all(own.is_number for own in overlapping))
    yield Overlap(
        worst_term=result.worst.term,
        vif=result.worst.per_df,
        inflated=inflated,
        swing=swing,
        unmasked=unmasked,
        is_unclear=is_unclear,
        remedies=found.remedies,
        touches_focus=any(coded.term.text in in_focus for coded in overlapping),
        may_drop=may_drop and found.remedies.advised,
    )


@dataclass(frozen=True)
class Centring:
    model: Alternative
    vif_before: float
    vif_after: float


def centring(found: Measures) -> Iterator[Centring]:
    if centred := found.remedies.centred:
        pairs = zip(found.collinearity.terms, term_inflations(centred.fit), strict=True)
        before, after = zip(*((old.per_df, new.per_df) for old, new in pairs if old.term != new.term), strict=True)
        yield Centring(centred, max(before), max(after))


@dataclass(frozen=True)
class Smaller:
    model: Alternative
    dropped: list[str]
    error_before: float
    to_predict: bool


def smaller(found: Measures) -> Iterator[Smaller]:
    if found.selection and found.selection.reduced and _keeps_signs(found.selection.reduced, found):
        dropped = [choice.term for choice in found.selection.terms if not choice.selected]
        yield Smaller(found.selection.reduced, dropped, found.declared.error.rmse, found.study.config.goal == "predict")


def _keeps_signs(model: Alternative, found: Measures) -> bool:
    """Whether every effect with a declared sign points the way that it does in the declared model."""
    study = found.study
    signed = [own for own in found.effects if study.plan.setting(own.node).sign]
    ends = [{**own.given, own.node: value} for own in signed for value in (own.start, own.end)]
    predicted = design_rows(study, ends, model.fit) @ model.fit.beta
    return bool(((predicted[1::2] - predicted[::2]) * [own.estimate for own in signed] > 0).all())


@dataclass(frozen=True)
class Merged:
    merging: Merging
    error_before: float
    to_predict: bool


def merged(found: Measures) -> Iterator[Merged]:
    if found.merging:
        yield Merged(found.merging, found.declared.error.rmse, found.study.config.goal == "predict")
