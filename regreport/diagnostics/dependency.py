"""Exact and near dependencies among the columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame
from regreport.design.matrix import CodedTerm
from regreport.model.fit import Fit
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import norms
from regreport.wording import count, short

MOST_PARTS = 10
MOST_LEVELS = 2


@dataclass(frozen=True)
class NearDependency:
    """A combination of columns that hardly varies."""

    combination: str
    mean: float
    sd: float
    low: float  # in the sample
    high: float
    terms: list[str] = field(metadata=INTERNAL)  # the one that is explained, then those that explain it
    is_readable: bool = field(metadata=INTERNAL)  # as a formula, which one over many levels is not


def formula_of(weights: Floats, names: Sequence[str], digits: int) -> str:
    """A combination of the columns of [1 X], written out."""

    def part(column: int) -> str:
        size = short(abs(weights[column]), digits)
        text = size if column == 0 else names[column] if size == "1" else f"{size} × {names[column]}"
        return f"{'−' if weights[column] < 0 else '+'} {text}"

    used = sorted(np.flatnonzero(weights).tolist(), key=lambda column: (weights[column] < 0, column == 0))
    more = f" + {count(len(used) - MOST_PARTS, 'more column')}" if len(used) > MOST_PARTS else ""
    text = " ".join(map(part, used[:MOST_PARTS]))
    return (text[2:] if text[0] == "+" else text.replace("− ", "−", 1)) + more


def near_dependency(fit: Fit, columns: Sequence[int], others: Sequence[int], sample: Frame) -> NearDependency:
    """The simplest combination that still shows how the others explain the best explained of these columns."""
    spreads = norms(fit.centred)[:-1]
    unit = fit.centred[:, :-1] / np.where(spreads > 0, spreads, 1)
    slopes = np.linalg.lstsq(unit[:, others], unit[:, columns])[0]
    misses = norms(unit[:, columns] - unit[:, others] @ slopes)
    own, parts = columns[int(misses.argmin())], np.abs(slopes[:, misses.argmin()])
    used = np.array(others)[parts >= min(misses.min() / 2, parts.max())]
    weights = np.zeros(len(spreads))
    weights[own], weights[used] = 1, -np.linalg.lstsq(unit[:, used], unit[:, own])[0] * spreads[own] / spreads[used]
    best = np.linalg.norm(fit.centred[:, :-1] @ weights)
    roundings = [
        np.sign(weights),
        *(np.array([float(f"{weight:.{digits}g}") for weight in weights]) for digits in range(1, 16)),
    ]
    digits = next(
        (at for at, rounded in enumerate(roundings) if np.linalg.norm(fit.centred[:, :-1] @ rounded) <= 1.5 * best), 15
    )
    weights = roundings[digits]
    sd = np.linalg.norm(fit.centred[:, :-1] @ weights) / np.sqrt(fit.total_weight)
    mean = fit.means[:-1] @ weights if fit.design.intercept else 0.0
    held = fit.design.matrix(sample)[:, :-1] @ weights
    owners = {column: coded for coded in fit.design.terms for column in coded.columns}
    involved = [owners[column] for column in (own, *used.tolist()) if column in owners and weights[column]]
    terms = list(dict.fromkeys(coded.term.text for coded in involved))
    is_readable = len(terms) < 2 or sum(not coded.is_number for coded in involved) <= MOST_LEVELS
    formula = formula_of(weights, fit.design.names, max(digits, 1))
    return NearDependency(formula, float(mean), float(sd), held.min(), held.max(), terms, is_readable)


@dataclass(frozen=True)
class Aliased:
    """A term's columns that have no estimate, each with the mix of other columns that equals it."""

    coded: CodedTerm
    recipes: dict[int, Floats]


def aliased_terms(fit: Fit) -> list[Aliased]:
    if fit.overfull:
        return []
    sizes = norms(fit.factor)[:-1]
    recipes = {
        column: np.where(np.abs(recipe) * sizes > 1e-7 * sizes[column], recipe, 0)
        for column, recipe in zip(fit.aliased, fit.recipes.T, strict=True)
    }
    terms = (Aliased(coded, {at: recipes[at] for at in coded.columns if at in recipes}) for coded in fit.design.terms)
    return [term for term in terms if term.recipes]
