"""Every model ranked by its error on the same rows, and one recommendation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.judge.rule import MODEL_KEYS, Raised
from regreport.judge.story import story_of
from regreport.measures import Measures
from regreport.model.alternatives import Alternative

MARGIN = 0.02  # by which the error of a user's model must be lower...
SEARCHED_MARGIN = 0.05  # ...and that of a model which was tuned on these rows
UNTRANSFORMED_MARGIN = 0.1  # for undoing the transform of the response: least squares minimises this very error
Reason = Literal["lower error", "advised", "open finding", "only tuned models win", "none is better"]


@dataclass(frozen=True)
class Entrant:
    model: Alternative
    error: float
    is_searched: bool = False
    undoes_transform: bool = False
    is_advised: bool = False  # by a finding that is more than a note
    is_eligible: bool = True  # to be recommended for its error

    @property
    def margin(self) -> float:
        if self.undoes_transform:
            return UNTRANSFORMED_MARGIN
        return SEARCHED_MARGIN if self.is_searched else MARGIN


@dataclass(frozen=True)
class Ranking:
    entrants: list[Entrant]  # the declared model first
    recommended: Entrant
    reason: Reason


def rank_models(found: Measures, findings: Sequence[Raised]) -> Ranking:
    """A model that was searched for can be recommended only if a finding still offers it, so that the two agree."""
    study = found.study
    offering = [own for own in findings if own.offer and MODEL_KEYS & own.offer.settings.keys() and not own.accepted]
    first = offering[0] if offering else None
    has_advice = first is not None and first.severity != "note"
    # With no overlap to cure, ridge wins only by muting a model that has some other fault.
    wants_ridge = study.fit.overfull or (
        study.config.goal == "predict" and bool(found.remedies.dependency or study.fit.aliased)
    )

    def entrant(model: Alternative) -> Entrant:
        origin = model.proposal.origin
        is_set = origin in ("declared", "user") or (origin == "ridge" and study.config.ridge.penalty is not None)
        is_offered = first is not None and first.offer is model.offer
        # Levels merged by their outcomes score well by construction.
        is_open = (is_offered and origin != "merging") or (origin == "ridge" and wants_ridge and not has_advice)
        return Entrant(
            model,
            model.error.complete_rmse,
            is_searched=not is_set,
            undoes_transform=bool(study.scale.steps) and not model.scale.steps,
            is_advised=is_offered and has_advice,
            is_eligible=is_set or is_open,
        )

    standing = story_of(found).standing
    fallen = [trial.model for kind, trial in found.challenges.trials.items() if kind not in standing]
    entrants = [entrant(model) for model in found.alternatives if not any(model is own for own in fallen)]
    return recommend(entrants, has_advice or any(own.is_open_and_serious for own in findings))


def recommend(entrants: list[Entrant], has_open_finding: bool) -> Ranking:
    declared = entrants[0]
    advised = next((entrant for entrant in entrants if entrant.is_advised), None)

    def handicapped(entrant: Entrant) -> float:
        if not (np.isfinite(entrant.error) and entrant.is_eligible):
            return np.inf
        return entrant.error if entrant is declared else entrant.error / (1 - entrant.margin)

    best = min(entrants, key=handicapped)
    if best is not declared and (advised is None or best is advised or best.error < advised.error):
        return Ranking(entrants, best, "lower error")
    if advised:
        return Ranking(entrants, advised, "advised")
    if has_open_finding:
        return Ranking(entrants, declared, "open finding")
    is_beaten = any(entrant.error < (1 - SEARCHED_MARGIN) * declared.error for entrant in entrants)
    return Ranking(entrants, declared, "only tuned models win" if is_beaten else "none is better")


def agreeing(findings: Sequence[Raised], ranking: Ranking) -> list[Raised]:
    """Where one of the user's own models is recommended, no finding offers another."""
    best = ranking.recommended.model

    def conflicts(finding: Raised) -> bool:
        offer = finding.offer
        is_other = offer is not None and offer is not best.offer and bool(MODEL_KEYS & offer.settings.keys())
        return is_other and best.proposal.origin != "declared"

    return [replace(own, offer=None, yields_to="recommendation") if conflicts(own) else own for own in findings]
