"""The numbers about suggested models that the rules judge."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regreport.advice.merging import Merging
from regreport.advice.remedies import Remedies
from regreport.advice.transforms import Candidate
from regreport.diagnostics.check import Check
from regreport.diagnostics.collinearity import VIF_LIMIT, Swing, term_inflations
from regreport.diagnostics.influence import SUSPECT_COOKS, outlier_limit
from regreport.judge.row_evidence import symptoms_gone
from regreport.judge.rule import Symptom
from regreport.judge.transforms import judge_transforms, mended, worsened
from regreport.measures import Measures
from regreport.model.alternatives import Alternative


@dataclass(frozen=True)
class Overlap:
    worst_term: str
    vif: float
    inflated: list[str]
    swing: Swing | None
    unmasked: list[str]
    is_unclear: bool  # an inflated term has no significant coefficient
    remedies: Remedies


def overlap(found: Measures) -> Iterator[Overlap]:
    result, fit = found.collinearity, found.study.fit.with_intercept
    if result.worst is None or found.remedies.dependency is None:
        return
    inflated = [row.term for row in result.judged if row.per_df > VIF_LIMIT]
    groups = (group for group in result.groups if group.name in inflated)
    is_unclear = any(fit.p_values[group.columns].min() >= found.study.alpha for group in groups)
    swing = result.swings[0] if result.swings else None
    yield Overlap(result.worst.term, result.worst.per_df, inflated, swing, result.unmasked, is_unclear, found.remedies)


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
class Transform:
    candidate: Candidate
    error_before: float
    gain: float  # the share by which the error falls
    mended: list[Check]
    worsened: list[Check]
    mends_failed_linearity: bool
    cured: list[Symptom]


def transform(found: Measures) -> Iterator[Transform]:
    if candidate := judge_transforms(found).evidence:
        before, error = found.every_check, found.declared.left_out.rmse
        passing = mended(candidate, before)
        straightens = before["reset"].status == "fail" and any(check.name == "reset" for check in passing)
        cured = [*symptoms_gone(candidate.checks), *_rows_cured(candidate, found)]
        gain = 1 - candidate.trial.left_out.rmse / error
        yield Transform(candidate, error, gain, passing, worsened(candidate, before), straightens, cured)


def _rows_cured(candidate: Candidate, found: Measures) -> Iterator[Symptom]:
    study, unusual, trial = found.study, found.plotted.frame, candidate.trial
    old, new = (fit.on(unusual) for fit in (study.fit, trial.fit))
    was, stays = np.abs(old.studentized) > outlier_limit(old.fit), np.abs(new.studentized) > outlier_limit(new.fit)
    yield from (("outlier", name) for name in study.row_names(unusual.take(was & ~stays)))
    if not (was & stays).any():
        yield "outlier", None
    has_pull = (trial.fit.on(candidate.extremes.frame).cooks > SUSPECT_COOKS).any()
    if not has_pull or trial.response != study.response.text:
        yield from (("influence", name) for name in study.row_names(unusual.take(new.cooks < SUSPECT_COOKS)))


@dataclass(frozen=True)
class Smaller:
    model: Alternative
    dropped: list[str]
    error_before: float


def smaller(found: Measures) -> Iterator[Smaller]:
    if found.selection and found.selection.reduced:
        dropped = [choice.term for choice in found.selection.terms if not choice.selected]
        yield Smaller(found.selection.reduced, dropped, found.declared.left_out.rmse)


@dataclass(frozen=True)
class Merged:
    merging: Merging
    error_before: float


def merged(found: Measures) -> Iterator[Merged]:
    if found.merging:
        yield Merged(found.merging, found.declared.left_out.rmse)
