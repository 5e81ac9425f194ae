"""The numbers about unusual rows that the rules judge."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec

from regreport.config.schema import PLACEHOLDER_REASON
from regreport.diagnostics import assumptions
from regreport.diagnostics.check import WARN_P, Check
from regreport.diagnostics.influence import Deletion, Row
from regreport.judge.rule import Symptom
from regreport.measures import Measures
from regreport.model.alternatives import Settings

MOST_NAMED = 3
_TESTS_OF = {
    "nonlinearity": (assumptions.SHAPE, assumptions.REPLICATES),
    "heteroskedasticity": (assumptions.VARIANCE,),
    "non_normality": (assumptions.NORMALITY,),
}


def symptoms_gone(checks: Iterable[Check]) -> list[Symptom]:
    """The findings that a model with these checks would not have."""
    failing = {check.test for check in checks if check.is_finding}
    return [(code, None) for code, tests in _TESTS_OF.items() if not failing & set(tests)]


@dataclass(frozen=True)
class Outliers:
    """One row, or the worst few of many."""

    rows: list[Row]
    count: int  # that this finding is about
    total: int
    is_first: bool
    deletion: Deletion | None  # of all the outliers; None if the fit hardly notices them
    sigma_fall: float
    hidden_spread: Check | None  # that the other rows show
    cured: list[Symptom]
    exclusion: Settings | None

    @property
    def id(self) -> str | None:
        return self.rows[0].id if self.count == 1 else None


def outliers(found: Measures) -> Iterator[Outliers]:
    influence, config = found.influence, found.study.config
    rows = sorted((row for row in influence.rows if row.bonferroni_p < WARN_P), key=lambda row: -abs(row.studentized))
    deletion = next((deletion for deletion in influence.deletions if not deletion.ids), None)
    after, before = deletion.checks if deletion else (), found.every_check
    fall = 1 - deletion.sigma / found.study.fit.sigma if deletion else 0.0
    newly_failing = (check for check in after if check.is_finding and not before[check.name].is_finding)
    hidden = next((check for check in newly_failing if check.test is assumptions.VARIANCE), None)
    # A check that stops failing counts as cured, though it may still warn.
    lasting = [check for check in after if check.status == "fail" or before[check.name].status != "fail"]
    cured = [("non_normality", None), *symptoms_gone(lasting)]
    # A row that a waiver names keeps a finding of its own, for the waiver to meet.
    waived = {waiver.subject for waiver in config.accept if waiver.finding == "outlier"}
    rest = [row for row in rows if row.id not in waived]
    total = influence.outliers
    if (many := total - len(rows) + len(rest)) > MOST_NAMED and rest:
        yield Outliers(rest[:MOST_NAMED], many, total, True, deletion, fall, hidden, cured, None)
        rows = [row for row in rows if row.id in waived]
    for row in rows:
        exclusion = {"exclude": [*msgspec.to_builtins(config.exclude), {"id": row.id, "reason": PLACEHOLDER_REASON}]}
        yield Outliers([row], 1, total, row is rows[0], deletion, fall, hidden, cured, exclusion)


@dataclass(frozen=True)
class Pull:
    """A row without which a conclusion changes."""

    row: Row
    deletion: Deletion


def single_pulls(found: Measures) -> list[Pull]:
    rows, deletions = found.influence.rows, found.influence.deletions
    changing = (deletion for deletion in deletions if len(deletion.ids) == 1 and deletion.changes)
    return [Pull(next(row for row in rows if row.id == deletion.ids[0]), deletion) for deletion in changing]


def pair_pulls(found: Measures) -> list[Deletion]:
    """Only where neither row changes a conclusion alone."""
    return [] if single_pulls(found) else [own for own in found.influence.deletions if len(own.ids) == 2]


def slope_carriers(found: Measures) -> list[Row]:
    return [row for row in found.influence.rows if row.carries][:MOST_NAMED]


def fitted_exactly(found: Measures) -> Iterator[list[str]]:
    yield [row.id for row in found.influence.rows if row.leverage == 1 and not row.carries]
