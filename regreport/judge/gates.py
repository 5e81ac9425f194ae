"""The statistics that gates hold to a limit, and whether each gate is kept."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.config.schema import Gates
from regreport.data.frame import Frame
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import number_or_day, numbers
from regreport.document import Outcome, Verdict
from regreport.judge.codes import BASELINE_CODES
from regreport.judge.criteria import CriterionGate, judge_criteria
from regreport.judge.rule import Raised
from regreport.measures import Measures
from regreport.monitor.changes import Changes
from regreport.stats.distributions import binomial_at_most

FEW_ROWS = 100  # below this, a coverage breaks its gate only on binomial evidence
EVIDENCE_P = 0.05
Excuse = Literal["no baseline", "no new rows", "rows unknown", "few rows", "not sought"]
_CHECK_OF = {
    "outlier": "outlier",
    "nonlinearity": "reset",
    "heteroskedasticity": "breusch_pagan",
    "non_normality": "anderson_darling",
    "autocorrelation": "breusch_godfrey",
    "forecast": "forecast",
}


@dataclass(frozen=True)
class Subject:
    """What gates are judged on."""

    found: Measures
    changes: Changes | None
    as_of: datetime.date

    @property
    def may_lack_comparison(self) -> bool:
        """Only on a first run, or after an edit of the model; and no edit excuses it against a pinned baseline."""
        return self.changes is None or (self.changes.model_edited and self.found.study.config.baseline is None)


@dataclass(frozen=True)
class Statistic:
    """`of` gives NaN for what is undefined, which breaks a gate, and None for a comparison that cannot be made."""

    key: str  # under `gates`: max_ for a ceiling, min_ for a floor
    name: str
    of: Callable[[Subject], float | None]
    needs_baseline: bool = False
    excuse: Callable[[Subject, float, bool], Excuse | None] = lambda subject, limit, holds: None

    @property
    def is_ceiling(self) -> bool:
        return self.key.startswith("max_")


def _highest_vif(subject: Subject) -> float:
    fit, worst = subject.found.study.fit, subject.found.collinearity.worst
    return worst.per_df if worst and all(map(fit.kept_of, fit.design.terms)) else np.nan


def _dropped(subject: Subject) -> float:
    survey = subject.found.study.survey
    return 1 - survey.rows_used / survey.rows_wanted


def _drift(subject: Subject) -> float | None:
    if subject.changes is None:
        return None
    return (
        np.nan if subject.changes.retyped else max((own.beyond_chance for own in subject.changes.drift), default=None)
    )


def _shift(subject: Subject) -> float | None:
    changes = subject.changes
    return max((abs(own.z) for own in changes.coefficients), default=None) if changes and changes.same_model else None


def _coverage(subject: Subject) -> float | None:
    return subject.changes.frozen.coverage if subject.changes and subject.changes.frozen else None


def _coverage_excuse(subject: Subject, limit: float, holds: bool) -> Excuse | None:
    changes = subject.changes
    if changes is None or (score := changes.frozen) is None:
        return None
    if not score.rows:
        return "no new rows"
    if holds:
        return None if changes.frozen_unseen else "rows unknown"
    if score.rows >= FEW_ROWS or np.isnan(score.coverage):
        return None
    return "few rows" if binomial_at_most(round(score.coverage * score.rows), score.rows, limit) >= EVIDENCE_P else None


def _age(subject: Subject) -> float:
    """A date in the future counts too: one mistyped year would otherwise make stale data look new."""
    study, holdout = subject.found.study, subject.found.holdout
    assert study.plan.time is not None
    newest = np.fmax(study.spread(study.plan.time).high, holdout.span[1] if holdout else np.nan)
    local = numbers(
        on_own_clock(study.plan.time, study.plan.columns),
        Frame(np.ones(1, np.int64), {study.plan.time.name: np.array([newest])}),
    )
    return float(abs(number_or_day(subject.as_of.isoformat(), "") - np.floor(local[0])))


STATISTICS = (
    Statistic("max_vif", "the highest VIF", _highest_vif),
    Statistic("min_r_squared", "R²", lambda on: on.found.study.fit.r_squared if on.found.study.fit.df else np.nan),
    Statistic("min_rows", "the number of rows used", lambda on: on.found.study.fit.n),
    Statistic("max_dropped", "the share of rows dropped", _dropped),
    Statistic("max_drift", "the largest drift beyond chance", _drift, needs_baseline=True),
    Statistic("max_coefficient_shift", "the largest move of a coefficient", _shift, needs_baseline=True),
    Statistic(
        "min_coverage",
        "the coverage of the last run's intervals",
        _coverage,
        needs_baseline=True,
        excuse=_coverage_excuse,
    ),
    Statistic("max_age_days", "the number of days between the newest row and today", _age),
)


@dataclass(frozen=True)
class LimitGate:
    statistic: Statistic
    limit: float
    value: float
    status: Outcome
    excuse: Excuse | None = None


@dataclass(frozen=True)
class FindingGate:
    code: str
    open_findings: list[Raised]
    status: Outcome
    was_sought: bool


AnyGate = LimitGate | FindingGate | CriterionGate


def needs_baseline(gates: Gates) -> bool:
    has_limit = any(own.needs_baseline and getattr(gates, own.key) is not None for own in STATISTICS)
    return has_limit or any(code in BASELINE_CODES for code in gates.fail_on)


def is_within(value: float, limit: float, is_ceiling: bool) -> bool:
    """The limit itself is allowed, also after rounding."""
    return bool(np.isclose(value, limit, rtol=1e-12, atol=0) or (value < limit if is_ceiling else value > limit))


def judge_gates(subject: Subject, findings: Sequence[Raised]) -> Iterator[AnyGate]:
    limits = subject.found.study.config.gates
    yield from judge_criteria(subject.found)
    for statistic in STATISTICS:
        if (limit := getattr(limits, statistic.key)) is not None:
            yield _limit_gate(statistic, limit, subject)
    for code in limits.fail_on:
        open_findings = [finding for finding in findings if finding.code == code and not finding.accepted]
        obstacle = _why_not_sought(code, subject)
        status: Outcome = "fail" if open_findings else "not assessed" if obstacle else "pass"
        if obstacle == "no baseline" and not subject.may_lack_comparison:
            status = "fail"
        yield FindingGate(code, open_findings, status, bool(open_findings) or obstacle is None)


def _limit_gate(statistic: Statistic, limit: float, subject: Subject) -> LimitGate:
    value = statistic.of(subject)
    if value is None and subject.may_lack_comparison:
        return LimitGate(statistic, limit, np.nan, "not assessed", "no baseline")
    value = np.nan if value is None else value
    holds = is_within(value, limit, statistic.is_ceiling)
    if excuse := statistic.excuse(subject, limit, holds):
        return LimitGate(statistic, limit, value, "not assessed", excuse)
    return LimitGate(statistic, limit, value, "pass" if holds else "fail")


def _why_not_sought(code: str, subject: Subject) -> Excuse | None:
    if code == "forecast" and subject.found.holdout:
        return None
    if code in _CHECK_OF:
        return "not sought" if subject.found.every_check[_CHECK_OF[code]].status == "not assessed" else None
    if code not in BASELINE_CODES:
        return None
    changes = subject.changes
    if changes is None or (code == "coefficient_shift" and not changes.same_model):
        return "no baseline"
    if code != "stale_model":
        return None
    if changes.frozen is None:
        return "no baseline"
    return None if changes.frozen.rows and changes.frozen_unseen else "no new rows"


def verdict_of(gates: Sequence[AnyGate], findings: Sequence[Raised]) -> Verdict:
    if any(gate.status == "fail" for gate in gates):
        return "failed"
    return "review" if any(finding.is_open_and_serious for finding in findings) else "sound"
