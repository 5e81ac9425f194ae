"""The numbers about unusual rows that the rules judge."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from regreport.config.schema import PLACEHOLDER_REASON
from regreport.data.frame import joined
from regreport.design.evaluate import numbers
from regreport.design.recoding import remedy_for_rare_levels
from regreport.diagnostics import assumptions
from regreport.diagnostics.check import WARN_P, Check
from regreport.diagnostics.influence import Deletion, Row
from regreport.judge.rule import Symptom
from regreport.measures import Measures
from regreport.model.offers import Offer
from regreport.stats.distributions import t_critical

MOST_NAMED = 3
HEAVY_TAILS = "heavy tails"  # the subject of that finding
TAILS_DF = 5
GROSS_P = 0.02
AT_BOUND = 0.1  # of the rows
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
    deletion: Deletion | None  # of all the outliers; None if the fit hardly notices them
    sigma_fall: float
    hidden_spread: Check | None  # that the other rows show
    cured: list[Symptom]
    is_gross: bool  # beyond what heavy tails explain
    exclusion: Offer | None

    @property
    def id(self) -> str | None:
        return self.rows[0].id if self.count == 1 else None


def outliers(found: Measures) -> Iterator[Outliers]:
    influence = found.influence
    rows = sorted((row for row in influence.rows if row.bonferroni_p < WARN_P), key=lambda row: -abs(row.studentized))
    deletion = next((deletion for deletion in influence.deletions if not deletion.ids), None)
    after, before = deletion.checks if deletion else (), found.every_check
    fall = 1 - deletion.sigma / found.study.fit.sigma if deletion else 0.0
    newly_failing = (check for check in after if check.is_finding and not before[check.name].is_finding)
    hidden = next((check for check in newly_failing if check.test is assumptions.VARIANCE), None)
    # A check that stops failing counts as cured, though it may still warn.
    lasting = [check for check in after if check.status == "fail" or before[check.name].status != "fail"]
    cured = [("non_normality", None), ("non_normality", HEAVY_TAILS), *symptoms_gone(lasting)]
    # A row that a waiver names keeps a finding of its own, for the waiver to meet.
    waived = {waiver.subject for waiver in found.study.waivers if waiver.finding == "outlier"}
    rest = [row for row in rows if row.id not in waived]
    total, gross = influence.outliers, gross_limit(found.study.fit.n)
    if (many := total - len(rows) + len(rest)) > MOST_NAMED and rest:
        yield Outliers(
            rest[:MOST_NAMED], many, total, deletion, fall, hidden, cured, abs(rest[0].studentized) > gross, None
        )
        rows = [row for row in rows if row.id in waived]
    for row in rows:
        exclusion = exclusion_of(found, [row.row])
        yield Outliers([row], 1, total, deletion, fall, hidden, cured, abs(row.studentized) > gross, exclusion)


def gross_limit(rows: int) -> float:
    """The studentized residual that heavy tails, as t on 5 degrees of freedom, rarely give any of so many rows."""
    return float(t_critical(1 - GROSS_P / rows, TAILS_DF) / np.sqrt(TAILS_DF / (TAILS_DF - 2)))


def exclusion_of(found: Measures, rows: list[int]) -> Offer | None:
    """None for rows at a bound of the response, and where an id would take other rows with it."""
    study, response = found.study, found.challenges.response
    known = joined(study.sample, found.influence.extremes.frame)
    known = known.take(np.unique(known.row, return_index=True)[1])
    chosen = known.take(np.isin(known.row, rows))
    at_bound = response.share_at_bound >= AT_BOUND and (numbers(study.scale.base, chosen) == response.bound).any()
    at_bound = at_bound and response.share_at_bound * len(study.sample) > len(rows)
    ids = study.row_names.labels(chosen).texts()
    if at_bound or found.quality.repeated_ids or None in ids:
        return None
    added = [{"id": own, "reason": PLACEHOLDER_REASON} | ({"group": study.group} if study.group else {}) for own in ids]
    return Offer({"exclude": [*msgspec.to_builtins(study.config.exclude), *added]})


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
    """Only for the conclusions that neither row changes alone."""
    alone = {change.name for pull in single_pulls(found) for change in pull.deletion.changes}
    pairs = (own for own in found.influence.deletions if len(own.ids) == 2)
    return [replace(own, changes=[change for change in own.changes if change.name not in alone]) for own in pairs]


def slope_carriers(found: Measures) -> list[Row]:
    return [row for row in found.influence.rows if row.carries][:MOST_NAMED]


@dataclass(frozen=True)
class Exact:
    """Rows that the model passes through."""

    ids: list[str]
    lone_levels: list[str]  # the categories that have a level of one row
    offer: Offer | None


def fitted_exactly(found: Measures) -> Iterator[Exact]:
    if ids := [row.id for row in found.influence.rows if row.leverage == 1 and not row.carries]:
        counts = found.study.survey.counts
        remedy = remedy_for_rare_levels(found.study.plan, counts)
        lone = [name for name, levels in counts.items() if min(levels.values()) == 1]
        yield Exact(ids, lone, Offer(remedy) if remedy else None)
