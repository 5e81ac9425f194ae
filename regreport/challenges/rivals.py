"""The explanations that were found, each scored alone and beside each other."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.challenges.likelihood import LAST_REMEDY, Likelihood
from regreport.challenges.trial import Trial
from regreport.data.frame import Frame
from regreport.design.plan import Formula
from regreport.design.syntax import Term
from regreport.model.alternatives import Proposal
from regreport.model.study import Study

Kind = Literal["rows", "column", "scale", "curve", "slopes", "spread", "trend", "season"]


@dataclass(frozen=True)
class Rival:
    """Falls in −2 log-likelihood, less the cost of the search."""

    gain: float  # from the declared model
    own_gain: float  # the same, when each of the two models may leave out its three worst rows
    beside: Mapping[Kind, float]  # its own gain once each other explanation is in the model
    adds_terms: bool


@dataclass(frozen=True)
class _Deviances:
    """All that is asked of a likelihood, whose basis is too large to keep one for each pair."""

    plain: float
    robust: float
    without_rows: float


def compare(
    study: Study, declared: Likelihood, trials: Mapping[Kind, Trial], frames: Mapping[Kind, Frame]
) -> dict[Kind, Rival]:
    """`frames` has the rows for any explanation that cannot be tried on all of the sample."""
    known: dict[tuple[int, frozenset[Kind]], _Deviances] = {}
    kept = trials["rows"].proposal.rows if "rows" in trials else None

    def deviances(kinds: frozenset[Kind], frame: Frame) -> _Deviances:
        if kinds or frame is not study.sample:
            own = Likelihood.of(study, _joint(study, [trials[kind].proposal for kind in sorted(kinds)]), frame)
        else:
            own = declared
        without_rows = own.deviance(~kept(frame)) if kept and len(kinds) < 2 else np.nan
        return _Deviances(own.deviance(), own.robust_deviance(), without_rows)

    def deviance(kinds: frozenset[Kind], frame: Frame, is_robust: bool = True) -> float:
        key = (id(frame), kinds - {"rows"})
        if key not in known:
            known[key] = deviances(key[1], frame)
        cost = sum(trials[kind].cost for kind in key[1])
        if "rows" in kinds and kept:
            return known[key].without_rows + LAST_REMEDY + cost
        return (known[key].robust if is_robust else known[key].plain) + cost

    def gain(kind: Kind, given: frozenset[Kind], is_robust: bool = True) -> float:
        frame = next((frames[own] for own in given | {kind} if own in frames), study.sample)
        fall = deviance(given, frame, is_robust) - deviance(given | {kind}, frame)
        return float(np.nan_to_num(fall * len(study.sample) / len(frame), nan=-np.inf))

    def beside(kind: Kind, other: Kind) -> float:
        is_either_or = _replaced(study, trials[kind].proposal) & _replaced(study, trials[other].proposal)
        return -np.inf if is_either_or else gain(kind, frozenset([other]))

    return {
        kind: Rival(
            gain(kind, frozenset(), is_robust=False),
            gain(kind, frozenset()),
            {other: beside(kind, other) for other in trials if other != kind},
            trial.fit.parameters > study.fit.parameters,
        )
        for kind, trial in trials.items()
    }


def _replaced(study: Study, proposal: Proposal) -> set[str]:
    """The columns that it gives another form."""
    changed = set((proposal.formula or study.plan.declared).predictors) ^ set(study.plan.declared.predictors)
    return {name for term in changed if len(term.factors) == 1 and not _is_season(term) for name in term.node.columns()}


def _is_season(term: Term) -> bool:
    return term.node.op == "levels" and term.node.args[0].op not in ("category", "dates")


def _joint(study: Study, proposals: list[Proposal]) -> Proposal:
    declared = study.plan.declared
    formulas = [proposal.formula for proposal in proposals if proposal.formula]
    response = next((own.response for own in formulas if own.response != declared.response), declared.response)
    dropped = {term for own in formulas for term in declared.predictors if term not in own.predictors}
    terms = dict.fromkeys(itertools.chain(declared.predictors, *(own.predictors for own in formulas)))
    formula = Formula(response, tuple(term for term in terms if term not in dropped))
    weights = next((proposal.weights for proposal in proposals if proposal.weights), None)
    absorb = next((proposal.absorb for proposal in proposals if proposal.absorb), None)
    return Proposal("Joint", "challenge", formula if formulas else None, weights, absorb=absorb)
