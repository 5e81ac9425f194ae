"""How far a column's distribution has moved between two runs."""

from dataclasses import dataclass

import numpy as np

from regreport.monitor.snapshot import PERCENTILES, Profile
from regreport.stats.arrays import Floats
from regreport.stats.distributions import chi_squared_above

BEYOND_CHANCE = 0.001
LARGE = 0.25
MOST_LEVELS = 20


@dataclass(frozen=True)
class Drift:
    column: str
    psi: float  # the population stability index
    p: float
    factor: float | None  # by which the whole column seems multiplied
    new_levels: list[str]

    @property
    def beyond_chance(self) -> float:
        """Few rows give a high index by chance alone; that counts as none."""
        return self.psi if self.p < BEYOND_CHANCE else 0.0


def drifts(before: dict[str, Profile], after: dict[str, Profile]) -> list[Drift]:
    """The largest first. Time is expected to move."""
    shared = [
        name for name in after if name in before and (before[name].levels is None) == (after[name].levels is None)
    ]
    found = [_drift(name, before[name], after[name]) for name in shared if not after[name].is_time]
    return sorted(found, key=lambda drift: (-drift.beyond_chance, -drift.psi))


def _drift(name: str, before: Profile, after: Profile) -> Drift:
    old, new = _shares(before, after)
    pooled = (old * before.rows + new * after.rows) / (before.rows + after.rows)
    used = pooled > 0
    statistic = ((old - new)[used] ** 2 / pooled[used]).sum() / (1 / before.rows + 1 / after.rows)
    p = chi_squared_above(statistic, used.sum() - 1) if used.sum() > 1 else 1.0
    # Half a row in each bin keeps an empty one finite.
    old, new = (np.maximum(shares[used], 0.5 / min(before.rows, after.rows)) for shares in (old, new))
    psi = float((new - old) @ np.log(new / old))
    levels = [level for level in after.levels or () if level not in (before.levels or ())]
    return Drift(name, psi, p, _factor(before, after) if p < BEYOND_CHANCE else None, levels)


def _shares(before: Profile, after: Profile) -> tuple[Floats, Floats]:
    """In the earlier run's most common levels and the rest, or between its deciles."""
    common = sorted(before.levels or {}, key=lambda level: -(before.levels or {})[level])[:MOST_LEVELS]

    def shares(profile: Profile) -> Floats:
        if profile.levels is not None:
            counts = [profile.levels.get(level, 0) for level in common]
            return np.divide([*counts, profile.rows - sum(counts)], profile.rows, dtype=float)
        edges = np.unique((before.percentiles or [])[PERCENTILES // 10 - 1 : -1 : PERCENTILES // 10])
        return (
            np.diff(np.searchsorted(profile.percentiles or [], edges, "right"), prepend=0, append=PERCENTILES)
            / PERCENTILES
        )

    return shares(before), shares(after)


def _factor(before: Profile, after: Profile) -> float | None:
    """A change of unit multiplies the level and the spread alike."""
    if before.percentiles is None or after.percentiles is None:
        return None
    old, new = np.array(before.percentiles), np.array(after.percentiles)
    if not old.std():
        return None
    size, spread = np.abs(new).mean() / np.abs(old).mean(), new.std() / old.std()
    is_alike = size > 0 and abs(np.log(spread / size)) < min(abs(np.log(size)) / 2, 0.5)
    return float(size) if is_alike and abs(np.log(size)) > np.log(1.3) else None
