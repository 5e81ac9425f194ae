"""Every model ranked by its error on the same rows, and one recommendation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.judge.transforms import judge_transforms, mended
from regreport.measures import Measures
from regreport.model.alternatives import Alternative

MARGIN = 0.02  # by which the error of a user's model must be lower...
SEARCHED_MARGIN = 0.05  # ...and that of a model which was tuned on these rows
UNTRANSFORMED_MARGIN = 0.1  # for undoing the transform of the response: least squares minimises this very error
Reason = Literal["lower error", "mends a check", "only tuned models win", "none is better"]


@dataclass(frozen=True)
class Entrant:
    model: Alternative
    error: float
    is_searched: bool = False
    undoes_transform: bool = False
    mends_check: bool = False  # passes one that the declared model does not
    is_eligible: bool = True  # to be recommended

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


def rank_models(found: Measures) -> Ranking:
    study, transformed = found.study, judge_transforms(found).evidence

    def entrant(model: Alternative) -> Entrant:
        origin = model.proposal.origin
        is_set = origin in ("declared", "user") or (origin == "ridge" and study.config.ridge.penalty is not None)
        # Levels merged by their outcomes score well by construction. With no overlap to cure, ridge wins only by
        # muting a model that has some other fault.
        has_overlap = bool(found.remedies.dependency or study.fit.aliased)
        return Entrant(
            model,
            model.error.complete_rmse,
            is_searched=not is_set,
            undoes_transform=bool(study.scale.steps) and not model.scale.steps,
            mends_check=origin == "transform" and bool(transformed and mended(transformed, found.every_check)),
            is_eligible=origin != "merging" and (origin != "ridge" or is_set or has_overlap),
        )

    suggested = [
        transformed and transformed.trial,
        found.selection and found.selection.reduced,
        found.remedies.dropped,
        found.merging and found.merging.merged,
        found.ridge.trial,
    ]
    return recommend([entrant(model) for model in (found.declared, *found.models, *suggested) if model])


def recommend(entrants: list[Entrant]) -> Ranking:
    declared = entrants[0]

    def handicapped(entrant: Entrant) -> float:
        if not (np.isfinite(entrant.error) and entrant.is_eligible):
            return np.inf
        return entrant.error if entrant is declared else entrant.error / (1 - entrant.margin)

    if (best := min(entrants, key=handicapped)) is not declared:
        return Ranking(entrants, best, "lower error")
    for entrant in entrants:
        if entrant.mends_check and np.isfinite(entrant.error / declared.error):
            return Ranking(entrants, entrant, "mends a check")
    is_beaten = any(entrant.error < (1 - SEARCHED_MARGIN) * declared.error for entrant in entrants)
    return Ranking(entrants, declared, "only tuned models win" if is_beaten else "none is better")
