"""A spread that calls for weights: the errors' variance as a power of a predictor, or of the fitted value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regreport.challenges.likelihood import Likelihood, term_cost
from regreport.challenges.trial import Trial, try_out
from regreport.design.evaluate import numbers
from regreport.design.syntax import spelt
from regreport.diagnostics.assumptions import settings_of
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import Conclusions
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.distributions import chi_squared_above

MIN_DF = 8
POWERS = (1, 2, 1.5, -1, -2)
ODD_POWER_COST = 2  # for any but the usual 1 and 2
FITTED_COST = 4
MOST_FITTED_TERMS = 4
MOST_BASES = 12
REPLICATED_SHARE = 0.5  # of the residual degrees of freedom
REFITTED = 3
HEAVIEST = 0.03  # of the rows
OVERSHOOT = 3  # their weighted variance, over that of the others


@dataclass(frozen=True)
class Spread:
    trial: Trial
    base: str | None  # the column whose power the variance follows; None for the fitted value
    power: float
    ratio: float  # of the standard deviation, between the ends of the data
    p: float
    from_replicates: bool


@dataclass(frozen=True)
class _Base:
    column: str | None
    text: str
    logs: Floats


def bases(study: Study) -> list[_Base]:
    """What a weight could be a power of. Declared weights are left alone."""
    if study.plan.weights or study.sample_df < MIN_DF:
        return []
    numeric = [node for node in study.plan.declared.inputs() if study.plan.kind(node) == "number"]
    positive = [node for node in numeric if study.spread(node).low > 0 and study.distinct(node) > 2][:MOST_BASES]
    columns = [_Base(node.name, spelt(node), np.log(numbers(node, study.sample))) for node in positive]
    return [*columns, *_fitted_value(study)]


def _fitted_value(study: Study) -> Iterator[_Base]:
    """Written out as a term, if that is short, and sure to be positive on every row."""
    fit, terms = study.fit, study.fit.design.terms
    if fit.design.factors:
        return
    if study.is_sampled or fit.aliased or len(terms) > MOST_FITTED_TERMS or not all(own.is_number for own in terms):
        return
    names = [spelt(own.term.node) if own.term.node.is_variable else f"({own.term.text})" for own in terms]
    parts = [
        f"{'-' if slope < 0 else '+'} {abs(slope):.3g} * {name}"
        for slope, name in zip(fit.beta[1:], names, strict=True)
    ]
    text = f"({fit.beta[0]:.3g} {' '.join(parts)})"
    if len(text) < 200 and (fitted := numbers(study.plan.names.term(text).node, study.sample)).min() > 0:
        yield _Base(None, text, np.log(fitted))


async def find_spread(conclusions: Conclusions, declared: Likelihood) -> Spread | None:
    study, rows = conclusions.study, len(declared.residuals)
    squares, counts, from_replicates = _squares(study, declared)

    def fall(base: _Base, power: float) -> float:
        """In −2 log-likelihood of the squares, each a χ² on its count."""
        logs = power * (base.logs - counts @ base.logs / counts.sum())
        return float(-counts.sum() * np.log(squares @ np.exp(-logs) / squares.sum()))

    def cost(base: _Base, power: float) -> float:
        return term_cost(rows) + (0 if power in (1, 2) else ODD_POWER_COST) + (0 if base.column else FITTED_COST)

    def proposal(base: _Base, power: float) -> Proposal:
        raised = base.text if abs(power) == 1 else f"{base.text}^{abs(power):g}"
        return Proposal("Weighted", "challenge", weights=study.plan.names.term(f"1/{raised}" if power > 0 else raised))

    def overshoots(base: _Base, power: float) -> bool:
        """The rows that it weighs most are far less precise than it takes them for, as a power is near zero."""
        scaled = squares * np.exp(-power * (base.logs - base.logs.mean()))
        heavy = power * base.logs <= np.quantile(power * base.logs, HEAVIEST)
        df = counts[heavy].sum()
        ratio = scaled[heavy].sum() / df / (scaled[~heavy].sum() / counts[~heavy].sum())
        return bool(ratio > OVERSHOOT and chi_squared_above(ratio * df, df) < 1e-4)

    options = sorted(
        ((base, power) for base in bases(study) for power in POWERS if not overshoots(base, power)),
        key=lambda own: cost(*own) - fall(*own),
    )
    # An unweighted fit spreads the large errors over every row, so its residuals understate the gain.
    promising = [own for own in options[: 1 if from_replicates else REFITTED] if fall(*own) > cost(*own) / 3]
    scores = [Likelihood.of(study, proposal(*own), study.sample).robust_deviance() + cost(*own) for own in promising]
    if not scores or not min(scores) < declared.robust_deviance():
        return None
    base, power = promising[int(np.argmin(scores))]
    trial = await try_out(conclusions, proposal(base, power), cost(base, power))
    ratio = float(np.exp(abs(power) / 2 * np.ptp(np.quantile(base.logs, [0.05, 0.95]))))
    evidence = fall(base, power) if from_replicates else -2 * rows * np.log1p(-trial.narrowing)
    return Spread(trial, base.column, power, ratio, chi_squared_above(max(evidence, 0), 1), from_replicates)


def _squares(study: Study, declared: Likelihood) -> tuple[Floats, Floats, bool]:
    """Each row's squared error and its degrees of freedom: about its replicates' mean if there are enough of those."""
    _, group, sizes = np.unique(settings_of(study.fit, study.sample), return_inverse=True, return_counts=True)
    within = declared.residuals - (np.bincount(group, declared.residuals) / sizes)[group]
    if len(group) - len(sizes) >= REPLICATED_SHARE * declared.df and within.any():
        return within**2, 1 - 1 / sizes[group], True
    return declared.residuals**2, np.ones(len(group)), False
