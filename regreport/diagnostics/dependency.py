"""Exact and near dependencies among the columns, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.document import Finding
from regreport.model.fit import Fit
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import norms
from regreport.wording import count, listing, short, supported

MOST_PARTS = 10
MOST_SPELT = 3


@dataclass(frozen=True)
class NearDependency:
    """A combination of columns that hardly varies."""

    combination: str
    mean: float
    sd: float

    def __str__(self) -> str:
        return (
            f"{self.combination} is nearly always {supported(self.mean, 10 * self.sd)} (standard deviation "
            f"{short(self.sd, 2)})"
        )


def _spelt(weights: Floats, names: Sequence[str], digits: int) -> str:
    def part(column: int) -> str:
        size = short(abs(weights[column]), digits)
        text = size if column == 0 else names[column] if size == "1" else f"{size} × {names[column]}"
        return f"{'−' if weights[column] < 0 else '+'} {text}"

    used = sorted(np.flatnonzero(weights).tolist(), key=lambda column: (weights[column] < 0, column == 0))
    more = f" + {count(len(used) - MOST_PARTS, 'more column')}" if len(used) > MOST_PARTS else ""
    text = " ".join(map(part, used[:MOST_PARTS]))
    return (text[2:] if text[0] == "+" else text.replace("− ", "−", 1)) + more


def near_dependency(fit: Fit, columns: Sequence[int], others: Sequence[int]) -> NearDependency:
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
    return NearDependency(_spelt(weights, fit.design.names, max(digits, 1)), float(mean), float(sd))


def _exact(fit: Fit, column: int, recipe: Floats) -> str:
    names, sizes = fit.design.names, norms(fit.factor)[:-1]
    coded = next(coded for coded in fit.design.terms if column in coded.columns)
    if not sizes[column]:
        return f"{names[column]} is 0 on every row" if coded.is_number else f"no row falls in {names[column]}"
    recipe = np.where(np.abs(recipe) * sizes > 1e-7 * sizes[column], recipe, 0)
    if not recipe[1:].any() or fit.is_constant[column]:
        return f"{names[column]} is the same on every row"
    return f"{names[column]} = {_spelt(recipe, names, 6)}"


def aliased_findings(fit: Fit) -> list[Finding]:
    if fit.overfull:
        return []
    findings = []
    for coded in fit.design.terms:
        lost = [(column, fit.recipes[:, place]) for place, column in enumerate(fit.aliased) if column in coded.columns]
        if lost:
            causes = "; ".join(_exact(fit, *pair) for pair in lost[:MOST_SPELT])
            named = listing((fit.design.names[column] for column, _ in lost), MOST_SPELT + 1)
            message = f"There is no estimate for {named}, because {causes}{'; and so on' * (len(lost) > MOST_SPELT)}."
            action = (
                f"Remove {coded.term.text}: the fit stays the same."
                if len(lost) == len(coded.columns)
                else "The other coefficients stand. Collect the missing combinations, or merge levels."
            )
            findings.append(Finding("aliased", "caution", coded.term.text, message, action, weight=5))
    return findings
