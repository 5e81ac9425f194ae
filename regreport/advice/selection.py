"""Which terms earn their place by BIC, and how stable that choice is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.advice.subsets import Subsets
from regreport.data.frame import Frame, keys_of
from regreport.data.scan import together, total
from regreport.design.evaluate import numbers, values
from regreport.design.matrix import CodedTerm
from regreport.design.plan import Formula
from regreport.design.syntax import Term
from regreport.model.alternatives import Alternative, Proposal, evaluate
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.hashing import seeded_uniform
from regreport.stats.least_squares import norms

RESAMPLES = 100
WIDE_COLUMNS = 60  # past this, fewer resamples of fewer bundles
WIDE_RESAMPLES = 25
MOST_RESAMPLED_COLUMNS = 300


@dataclass(frozen=True)
class Choice:
    term: str
    selected: bool
    protected: bool
    frequency: float


@dataclass(frozen=True)
class Selection:
    method: str
    terms: list[Choice]
    resamples: int
    distinct_models: int
    reduced: Alternative | None


def requires(term: Term, other: Term) -> bool:
    """An interaction needs its parts, and a power or another function of a column needs the column."""
    return term.contains(other) or (term != other and other.node.is_variable and term.node.variables() == (other.node,))


def protected_terms(study: Study) -> frozenset[str]:
    """Never suggested for removal: those kept, in focus, with a sign or in a hypothesis, and what they require."""
    terms = study.fit.design.terms
    wanted = [
        coded.term
        for coded in terms
        if study.plan.keeps(coded.term) or any(claim.rows[:, coded.columns].any() for claim in study.claims)
    ]
    return frozenset(
        coded.term.text for coded in terms if any(term == coded.term or requires(term, coded.term) for term in wanted)
    )


async def measure(study: Study, protected: frozenset[str]) -> Selection | None:
    fit = study.fit
    terms = sorted((coded for coded in fit.design.terms if fit.kept_of(coded)), key=lambda coded: -len(coded.columns))
    if fit.obstacle or len(terms) < 2:
        return None
    columns = [*(column for coded in terms for column in fit.kept_of(coded)), -1]
    subsets = Subsets(
        [len(fit.kept_of(coded)) for coded in terms],
        _needs(terms),
        np.array([coded.term.text in protected for coded in terms]),
        fit.n - fit.absorbed_df,
    )
    unit = fit.centred[:, columns] / norms(fit.centred)[columns]
    selected = {coded.term for coded, inside in zip(terms, subsets.best(unit.T @ unit), strict=True) if inside}
    draws, reduced = await together(_resampled(study, subsets, columns), _reduced(study, selected))
    shares = dict(
        zip(
            (coded.term for coded in terms),
            draws.mean(axis=0) if len(draws) else np.full(len(terms), np.nan),
            strict=True,
        )
    )
    choices = [
        Choice(term.text, term in selected, term.text in protected, shares.get(term, np.nan))
        for term in study.plan.declared.predictors
    ]
    method = "best subsets" if subsets.is_exact else "stepwise search"
    return Selection(method, choices, len(draws), len({draw.tobytes() for draw in draws}), reduced)


def _needs(terms: Sequence[CodedTerm]) -> Mask:
    needs = np.zeros((len(terms), len(terms)), bool)
    for place, coded in enumerate(terms):
        if not coded.term.node.is_variable:
            needs[place] = [requires(coded.term, other.term) for other in terms]
    return needs


async def _reduced(study: Study, selected: set[Term]) -> Alternative | None:
    kept = tuple(term for term in study.plan.declared.predictors if term in selected)
    is_other_model = 0 < len(kept) < len(study.plan.declared.predictors)
    return (
        await evaluate(study, Proposal("Reduced", "selection", Formula(study.response, kept)))
        if is_other_model
        else None
    )


async def _resampled(study: Study, subsets: Subsets, columns: list[int]) -> Mask:
    """The choice in each bootstrap resample. Rows are drawn in bundles, so that one pass serves them all."""
    if len(columns) > MOST_RESAMPLED_COLUMNS:
        return np.empty((0, len(subsets.widths)), bool)
    draws = RESAMPLES if len(columns) <= WIDE_COLUMNS else WIDE_RESAMPLES
    grams = await _bundle_grams(study, columns, draws)
    grams = grams[grams[:, 0, 0] > 0]
    counts = np.random.default_rng(study.config.seed).multinomial(
        len(grams), np.full(len(grams), 1 / len(grams)), draws
    )
    resampled = np.tensordot(counts.astype(float), grams, 1)
    centring = resampled[:, 1:, :1] * resampled[:, :1, 1:] / resampled[:, :1, :1] * study.config.intercept
    return np.array([subsets.best(gram) for gram in resampled[:, 1:, 1:] - centring])


async def _bundle_grams(study: Study, columns: list[int], bundles: int) -> Floats:
    """A bundle holds whole clusters, or a stretch of time, or else rows drawn by lot."""
    fit, cluster, time, seed = study.fit, study.plan.cluster, study.plan.time, study.config.seed
    centres = np.append(0, fit.means[columns] * fit.design.intercept)
    spreads = np.append(np.sqrt(fit.total_weight), norms(fit.centred)[columns])
    stretches = min(bundles, max(round(fit.n ** (2 / 3)), 2))
    cuts = np.quantile(numbers(time, study.sample), np.arange(1, stretches) / stretches) if time else None

    def bundle_of(frame: Frame) -> Ints:
        if time and cuts is not None and not cluster:
            return np.searchsorted(cuts, numbers(time, frame))
        return (seeded_uniform(keys_of(values(cluster, frame)) if cluster else frame.row, seed + 1) * bundles).astype(
            np.int64
        )

    def grams(frame: Frame) -> Floats:
        own = bundle_of(frame).astype(np.int16)
        scaled = (
            (fit.design.matrix(frame).T[[0, *columns]] - centres[:, None])
            / spreads[:, None]
            * fit.on(frame).root_weights
        )
        pieces = np.split(
            scaled.take(np.argsort(own, kind="stable"), axis=1),
            np.cumsum(np.bincount(own, minlength=bundles))[:-1],
            axis=1,
        )
        return np.array([piece @ piece.T for piece in pieces])

    return await total(grams)
