"""Whether two fits of one model lead to different conclusions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.model.fit import Fit
from regreport.stats.arrays import Mask

# Leaving rows out moves every p-value a little, so one that crosses the level must also move by this factor.
P_MARGIN = 3
SIZE_SHARE = 0.25
SIZE_ERRORS = 1.5
Kind = Literal["sign", "lost", "gained", "size"]


@dataclass(frozen=True)
class Change:
    name: str
    kind: Kind
    before: float
    after: float
    std_error: float
    p_before: float
    p_after: float


def changes(before: Fit, after: Fit, alpha: float, margin: float = P_MARGIN) -> list[Change]:
    """The gravest first."""
    old, new, errors = before.estimates, after.estimates, before.std_errors
    if after.aliased != before.aliased:
        # The coefficients that take over a lost column's part no longer mean the same.
        new = np.where(after.estimable(np.eye(len(new))), new, np.nan)
    p_old, p_new = before.p_values, np.where(np.isnan(new), np.nan, after.p_values)
    was, now = p_old < alpha, p_new < alpha
    moved = np.abs(new - old)
    kinds: dict[Kind, Mask] = {
        "sign": (was | now) & (old * new < 0),
        "lost": was & (p_new >= alpha) & (p_new > margin * p_old),
        "gained": now & (p_old >= alpha) & (p_old > margin * p_new),
        "size": was & (moved > SIZE_SHARE * np.abs(old)) & (moved > SIZE_ERRORS * np.fmin(errors, after.std_errors)),
    }
    found: dict[int, Change] = {}
    at_zero = {*np.flatnonzero(before.is_constant).tolist(), *_lower_powers(before)}
    for kind, applies in kinds.items():
        for at in sorted(set(np.flatnonzero(applies).tolist()) - at_zero, key=lambda at: -moved[at] / errors[at]):
            found.setdefault(
                at, Change(before.design.names[at], kind, old[at], new[at], errors[at], p_old[at], p_new[at])
            )
    return list(found.values())


def _lower_powers(fit: Fit) -> set[int]:
    """Like the intercept, they describe the curve at zero, wherever the data lie."""
    powers = sorted(
        (coded for coded in fit.design.terms if coded.term.degree), key=lambda coded: coded.term.degree or 0
    )
    highest = {coded.term.node.variables(): coded for coded in powers}
    return {coded.columns.start for coded in powers if highest[coded.term.node.variables()] is not coded}
