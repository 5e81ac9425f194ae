"""The numbers about each challenge that the rules judge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Generic, Literal, TypeVar

import numpy as np

from regreport.challenges.calendar import Added
from regreport.challenges.clusters import Clustering
from regreport.challenges.columns import Omitted, reversals
from regreport.challenges.powers import Candidate
from regreport.challenges.response import Response
from regreport.challenges.rivals import Kind
from regreport.challenges.rows import Group
from regreport.challenges.shapes import Case, Curve, Interaction
from regreport.challenges.spread import Spread
from regreport.challenges.trial import Trial
from regreport.diagnostics.check import Check
from regreport.diagnostics.influence import SUSPECT_COOKS, outlier_limit
from regreport.judge.row_evidence import exclusion_of, gross_limit, symptoms_gone
from regreport.judge.rule import Symptom
from regreport.judge.story import story_of
from regreport.measures import Measures
from regreport.model.conclusions import Change, kind_of_change
from regreport.model.offers import Offer, declared_types
from regreport.wording import listing

Detail = TypeVar("Detail")
CODE_OF: dict[Kind, str] = {
    "rows": "outlier_group",
    "column": "omitted_variable",
    "scale": "transform",
    "curve": "transform",
    "slopes": "interaction",
    "spread": "heteroskedasticity",
    "trend": "common_trend",
    "season": "seasonality",
}
MOST_EXCLUDED = 10
CLEAR_GAIN = 10  # with less, a new form is no answer to a row that decides a conclusion
_GRADES = {"pass": 0, "warn": 1, "fail": 2}


@dataclass(frozen=True)
class Explanation(Generic[Detail]):
    detail: Detail
    subject: str | None
    leads: bool
    changes: list[Change]
    narrowing: float  # the fall in the residual standard error
    error_gain: float  # the fall in the error on unseen rows
    missed: float  # what its new forms add, over what the declared terms in their place explain
    touches_focus: bool
    to_predict: bool
    has_robust_errors: bool
    mended: list[Check]  # those that only the new model passes
    worsened: list[Check]
    symptoms: list[Symptom]
    offer: Offer | None


def _subject(kind: Kind, found: Measures) -> str | None:
    own = found.challenges
    match kind:
        case "column" if own.omitted:
            return own.omitted.column
        case "scale" if own.candidate:
            return listing(swap.term for swap in own.candidate.swaps)
        case "curve" if own.curve:
            return own.curve.text
        case "slopes" if own.interaction:
            return own.interaction.term
        case "spread" if own.spread and own.spread.trial.proposal.weights:
            return own.spread.trial.proposal.weights.text
        case "trend" | "season" if added := (own.trend if kind == "trend" else own.season):
            return added.term
    return None


def _explanation(kind: Kind, detail: Detail | None, found: Measures) -> Iterator[Explanation[Detail]]:
    study, story = found.study, story_of(found)
    if detail is None or kind not in story.standing | story.symptoms:
        return
    trial, before = found.challenges.trials[kind], found.every_check
    steps = {
        own.name: _GRADES[own.status] - _GRADES[old]
        for own in trial.checks
        for old in [before[own.name].status]
        if {own.status, old} <= _GRADES.keys()
    }
    formula = trial.fit.design.formula
    changed = set(formula.predictors) ^ set(study.plan.declared.predictors)
    rivals = [(CODE_OF[other], _subject(other, found)) for other in story.symptoms if kind == story.leader]
    yield Explanation(
        detail=detail,
        subject=_subject(kind, found),
        leads=kind == story.leader,
        changes=trial.changes,
        narrowing=trial.narrowing,
        error_gain=1 - trial.model.error.rmse / found.declared.error.rmse
        if trial.model and kind != "column"
        else np.nan,
        missed=_missed(trial, found) if kind in ("scale", "curve") else 0,
        touches_focus=not changed
        or formula.response != study.response
        or any(study.is_focus(own.node) for own in changed),
        to_predict=study.config.goal == "predict",
        has_robust_errors=study.config.errors != "classical",
        mended=[own for own in trial.checks if own.status == "pass" and steps.get(own.name, 0) < 0],
        worsened=[own for own in trial.checks if steps.get(own.name, 0) > 0],
        symptoms=[*rivals, *symptoms_gone(trial.checks), *_rows_cured(kind, trial, found)]
        if kind in story.standing
        else [],
        offer=trial.model.offer if trial.model else None,
    )


def _missed(trial: Trial, found: Measures) -> float:
    formula, study = trial.fit.design.formula, found.study
    new = {
        name
        for term in formula.predictors
        if term not in study.plan.declared.predictors
        for name in term.node.columns()
    }
    columns = [
        own.columns.start for own in study.fit.design.terms if own.is_number and new & set(own.term.node.columns())
    ]
    if formula.response != study.response or not columns:
        return 0.0
    squares = np.array([found.added_variable[column - 1].partial_correlation for column in columns]) ** 2
    return float((1 - trial.fit.rss / study.fit.rss) / (squares / (1 - squares)).sum())


def _rows_cured(kind: Kind, trial: Trial, found: Measures) -> Iterator[Symptom]:
    """The rows that no longer stand out, or are left out."""
    study, unusual = found.study, found.influence.extremes.frame
    if kind == "column":
        rows = found.challenges.omitted.conclusions.study.sample if found.challenges.omitted else unusual
        unusual = rows.where(np.isin(rows.row, unusual.row))
    old, new = study.fit.on(unusual), trial.fit.on(unusual)
    gone = ~trial.proposal.rows(unusual) if trial.proposal.rows else np.zeros(len(unusual), bool)
    was, stays = np.abs(old.studentized) > outlier_limit(old.fit), np.abs(new.studentized) > gross_limit(new.fit.n)
    yield from (("outlier", name) for name in study.row_names(unusual.take(was & (gone | ~stays))))
    if not (was & stays & ~gone).any() or trial.extremes.outliers <= found.influence.outliers / 2:
        yield "outlier", None
    if kind != "rows" and found.challenges.rivals[kind].own_gain < CLEAR_GAIN:
        return
    calm = study.row_names(unusual.take(gone | (new.cooks < SUSPECT_COOKS)))
    yield from (
        ("influence", listing(own.ids)) for own in found.influence.deletions if own.ids and set(own.ids) <= set(calm)
    )


def group(found: Measures) -> Iterator[Explanation[Group]]:
    for own in _explanation("rows", found.challenges.group, found):
        is_listed = (
            own.detail.count <= MOST_EXCLUDED
            and not found.study.is_sampled
            and not (own.detail.is_stretch or own.detail.shared_label)
        )
        rows = found.study.sample.take(own.detail.in_sample)
        yield replace(own, offer=exclusion_of(found, rows.row.tolist()) if is_listed else None)


def powers(found: Measures) -> Iterator[Explanation[Candidate]]:
    return _explanation("scale", found.challenges.candidate, found)


def curve(found: Measures) -> Iterator[Explanation[Curve]]:
    return _explanation("curve", found.challenges.curve, found)


def spread(found: Measures) -> Iterator[Explanation[Spread]]:
    return _explanation("spread", found.challenges.spread, found)


def trend(found: Measures) -> Iterator[Explanation[Added]]:
    return _explanation("trend", found.challenges.trend, found)


def season(found: Measures) -> Iterator[Explanation[Added]]:
    return _explanation("season", found.challenges.season, found)


@dataclass(frozen=True)
class Slopes:
    interaction: Interaction
    share: float  # of the residual sum of squares
    differing: list[Case]  # the conclusions that change from one value of the partner to another
    reverses: bool  # one of them is significant both ways


def slopes(found: Measures) -> Iterator[Explanation[Slopes]]:
    if interaction := found.challenges.interaction:
        alpha = found.study.alpha
        differing = [
            case
            for case in interaction.cases
            if any(kind_of_change(*pair, alpha) for pair in (case.estimates, case.estimates[::-1]))
        ]
        pairs = (case.estimates for case in differing)
        reverses = any(low.estimate < 0 < high.estimate and max(low.p, high.p) < alpha for low, high in pairs)
        for own in _explanation("slopes", Slopes(interaction, interaction.gain.share, differing, reverses), found):
            # At one value of its partner an effect may be anything, so only the cases can show that it changed.
            involved = set(found.study.plan.names.term(interaction.term).node.variables())
            names = {item.name for item in found.challenges.conclusions.items if item.inputs & involved}
            yield replace(own, changes=[change for change in own.changes if change.name not in names])


@dataclass(frozen=True)
class Column:
    omitted: Omitted
    reverses: bool
    has_focus: bool


def column(found: Measures) -> Iterator[Explanation[Column]]:
    """Also one that is no contender in the story, since it only shrinks an effect or cuts the error."""
    omitted, study = found.challenges.omitted, found.study
    if omitted is None:
        return
    detail, trial = Column(omitted, bool(reversals(omitted)), bool(study.plan.focus)), omitted.trial
    aside = Explanation(
        detail,
        omitted.column,
        False,
        trial.changes,
        trial.narrowing,
        np.nan,
        0,
        True,
        study.config.goal == "predict",
        found.study.config.errors != "classical",
        [],
        [],
        [],
        None,
    )
    yield next(_explanation("column", detail, found), aside)


@dataclass(frozen=True)
class Clustered:
    found: Clustering
    offer: Offer


def clustering(found: Measures) -> Iterator[Clustered]:
    study = found.study
    if own := found.challenges.clustering:
        settings = {"errors": {"cluster": own.column}} | declared_types(study, [own.column])
        yield Clustered(own, Offer(settings))


@dataclass(frozen=True)
class Limited:
    """A response whose values are limited."""

    kind: Literal["bound", "proportion", "count"]
    response: Response
    has_uneven_spread: bool
    is_allowed_for: bool  # the study asks for the average effect of a focus, with robust errors


def limited_response(found: Measures) -> Iterator[Limited]:
    """A transformed response is taken to have been seen to, unless many rows lie at a bound."""
    own = found.challenges.response
    if kind := response_kind(own, is_transformed=not found.study.scale.is_linear):
        config = found.study.config
        is_allowed_for = bool(config.focus) and config.goal == "explain" and config.errors != "classical"
        yield Limited(kind, own, found.every_check["breusch_pagan"].status == "fail", is_allowed_for)


def response_kind(own: Response, is_transformed: bool) -> Literal["bound", "proportion", "count"] | None:
    if own.values < 3:
        return None
    is_count = own.is_whole and own.low == 0 and own.median <= 5 and own.high >= 2 * own.median + 2
    if is_count and not is_transformed:
        return "count"
    if own.share_at_bound >= 0.2 and own.share_at_bound > 2 * own.share_beside_bound:
        return "bound"
    return "proportion" if own.ceiling and own.share_impossible >= 0.02 and not is_transformed else None
