"""Levels of a category that do not differ, and the model with them merged."""

from dataclasses import dataclass

import numpy as np

from regreport.design.matrix import CodedTerm
from regreport.design.syntax import spelt
from regreport.model.alternatives import Alternative, Proposal, evaluate
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.distributions import t_critical

MOST_LEVELS = 40
ALIKE_P = 0.2


@dataclass(frozen=True)
class Merging:
    groups: dict[str, list[list[str]]]  # for each category that has alike levels, all its levels in groups
    merged: Alternative


async def measure(study: Study) -> Merging | None:
    fit = study.fit
    if fit.obstacle or not fit.design.intercept:
        return None
    found = {coded.term: _alike(coded, study) for coded in fit.design.terms if _can_merge(coded, study)}
    groups = {term: own for term, own in found.items() if 1 < len(own) < sum(map(len, own))}
    if not groups:
        return None
    texts = []
    for term in study.plan.declared.predictors:
        lists = (", ".join(f'"{level}"' for level in group) for group in groups.get(term, [])[1:])
        texts += [f"{spelt(term.node)} in [{levels}]" for levels in lists] or [term.text]
    trial = await evaluate(study, Proposal("Levels merged", "merging", study.plan.formula(study.response.text, texts)))
    return Merging({term.text: own for term, own in groups.items()}, trial)


def _can_merge(coded: CodedTerm, study: Study) -> bool:
    name = coded.term.node.name
    if not coded.is_category or not 2 <= len(coded.columns) == len(study.fit.kept_of(coded)) < MOST_LEVELS:
        return False
    is_alone = sum(name in term.node.columns() for term in study.plan.declared.predictors) == 1
    letters = "".join(study.fit.design.levels[name])
    return is_alone and '"' not in letters and len(letters) < 1500


def _alike(coded: CodedTerm, study: Study) -> list[list[str]]:
    """Join the closest pair of groups while they are within chance. The reference level's group comes first."""
    fit, columns = study.fit, list(coded.columns)
    effects = np.append(0, fit.beta[columns])
    covariance = np.pad(fit.root[columns] @ fit.root[columns].T, (1, 0))
    groups = [[level] for level in fit.design.levels[coded.term.node.name]]
    while len(groups) > 1:
        variances: Floats = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
        gaps = np.abs(np.subtract.outer(effects, effects)) / np.sqrt(variances)
        gaps[np.tril_indices(len(groups))] = np.inf
        first, second = np.unravel_index(np.argmin(np.nan_to_num(gaps, nan=np.inf)), gaps.shape)
        if not gaps[first, second] < t_critical(1 - ALIKE_P, fit.df_test):
            break
        pull = (covariance[first] - covariance[second]) / variances[first, second]
        effects = np.delete(effects - pull * (effects[first] - effects[second]), second)
        covariance = np.delete(
            np.delete(covariance - np.outer(pull, pull) * variances[first, second], second, 0), second, 1
        )
        groups[first] += groups.pop(second)
    return groups
