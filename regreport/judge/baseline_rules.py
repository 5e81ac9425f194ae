"""The table of findings about what changed since the baseline. `regreport diff` applies it without the data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from regreport.judge.rule import Rule, always
from regreport.monitor.changes import Changes, Shift
from regreport.monitor.drift import LARGE, Drift
from regreport.monitor.snapshot import Snapshot
from regreport.stats.distributions import binomial_at_most

E = TypeVar("E")
MOST_FINDINGS = 3  # of one kind


@dataclass(frozen=True)
class Since:
    changes: Changes
    earlier: Snapshot
    waivers: int = 0

    @property
    def most(self) -> int:
        """More for each waiver, so that waiving those which are named cannot hide the next."""
        return MOST_FINDINGS + self.waivers

    @property
    def moved(self) -> list[Shift]:
        return [shift for shift in self.changes.coefficients if shift.moved]

    @property
    def drifted(self) -> list[Drift]:
        return [drift for drift in self.changes.drift if drift.beyond_chance > LARGE]

    @property
    def is_stale(self) -> bool:
        return any(map(STALE_MODEL.when, _coverage(self)))

    @property
    def rescaled(self) -> list[Drift]:
        return [drift for drift in self.drifted if drift.factor and (self.is_stale or self.moved)]


@dataclass(frozen=True)
class Coverage:
    """Of the baseline's intervals, on the new rows."""

    share: float
    promised: float
    p: float


def _coverage(since: Since) -> Iterator[Coverage]:
    score, promised = since.changes.frozen, since.earlier.state.model.confidence
    if score and score.coverage >= 0:
        yield Coverage(
            score.coverage, promised, binomial_at_most(round(score.coverage * score.rows), score.rows, promised)
        )


BASELINE_RULES: list[Rule[Since, Any]] = []
On = Rule[Since, E]


def _add(rule: Rule[Since, E]) -> Rule[Since, E]:
    BASELINE_RULES.append(rule)
    return rule


# fmt: off
RETYPED = _add(On[str](
    "drift", 12, "changes", lambda since: since.changes.retyped, subject=lambda e: e,
    serious=always,
))
UNIT_CHANGE = _add(On[Drift](
    "unit_change", 12, "changes", lambda since: since.rescaled[: since.most], subject=lambda e: e.column,
    serious=always,
    explains=lambda e: [("coefficient_shift", e.column), ("stale_model", None)],
    may_explain=("coefficient_shift",),
))
DRIFT = _add(On[Drift](
    "drift", 5, "changes", lambda since: [own for own in since.drifted if own not in since.rescaled][: since.most],
    subject=lambda e: e.column,
))
COEFFICIENT_SHIFT = _add(On[Shift](
    "coefficient_shift", 11, "changes", lambda since: since.moved[: since.most], subject=lambda e: e.name,
    serious=always,
    may_explain=("stale_model",),
))
FEWER_ROWS = _add(On[Changes](
    "fewer_rows", 13, "changes", lambda since: [since.changes],
    when=lambda e: e.rows_before and e.rows_after < e.rows_before / 2,
    serious=always,
))
STALE_MODEL = _add(On[Coverage](
    "stale_model", 10, "changes", _coverage,
    when=lambda e: e.share < e.promised - 0.15 and e.p < 0.0001,
    serious=always,
))
NEW_LEVEL = _add(On[Drift](
    "new_level", 4, "changes", lambda since: since.changes.drift, subject=lambda e: e.column,
    when=lambda e: e.new_levels,
))
# fmt: on
