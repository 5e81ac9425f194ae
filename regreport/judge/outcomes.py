"""How each challenge came out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from regreport.challenges.rivals import Kind
from regreport.judge import rules
from regreport.judge.rule import Raised, Rule
from regreport.measures import Measures
from regreport.model.conclusions import Estimate

Status = Literal["held", "changed", "not tried"]


@dataclass(frozen=True)
class Outcome:
    key: str
    status: Status
    finding: Raised | None  # the gravest that it raised, before any was folded into its cause
    estimates: Sequence[Estimate]  # empty if it found nothing to refit
    error: float = math.nan  # of a refit that has a finding, and is scored on the declared model's rows


def outcomes_of(found: Measures, raised: Sequence[Raised]) -> Iterator[Outcome]:
    """A challenge changed the conclusions if its finding is serious. So did an unused column that shrinks one."""
    own, checks = found.challenges, found.checks
    errors: dict[str, float] = {
        kind: trial.model.error.rmse for kind, trial in own.trials.items() if trial.model and kind != "column"
    }

    def outcome(key: str, is_tried: object, estimates: Sequence[Estimate] | None, *by: Rule[Any, Any]) -> Outcome:
        findings = sorted((each for each in raised if each.rule in by), key=lambda each: each.severity != "serious")
        first = findings[0] if findings else None
        is_changed = first is not None and (first.severity == "serious" or (key == "column" and first.changes))
        status: Status = "changed" if is_changed else "held" if is_tried or first else "not tried"
        return Outcome(key, status, first, estimates or (), errors.get(key, math.nan) if first else math.nan)

    def refitted(key: Kind, rule: Rule[Any, Any]) -> Outcome:
        is_raised = any(each.rule is rule for each in raised)
        return outcome(key, own.tried.get(key), own.trials[key].estimates if is_raised else None, rule)

    yield refitted("rows", rules.OUTLIER_GROUP)
    deletions = sorted(found.influence.deletions, key=lambda deletion: (not deletion.changes, bool(deletion.ids)))
    by_rows = (rules.OUTLIER, rules.INFLUENTIAL_PAIR, rules.INFLUENTIAL_ROW, rules.SLOPE_ON_ONE_ROW)
    single = outcome("influence", own.tried and found.study.fit.has_leverage, None, *by_rows)
    named = set(single.finding.rows) if single.finding else set()
    is_outlier = single.finding is not None and single.finding.rule is rules.OUTLIER
    deletion = next(
        (each for each in deletions if (not each.ids if is_outlier else named == set(each.ids) != set())), None
    )
    yield Outcome(single.key, single.status, single.finding, deletion.estimates if deletion else ())
    yield outcome("tails", own.tails, own.tails.estimates if own.tails else None, rules.HEAVY_TAILS)
    yield outcome(
        "column", own.tried.get("column"), own.omitted.trial.estimates if own.omitted else None, rules.OMITTED_VARIABLE
    )
    yield outcome(
        "clusters", own.tried.get("clusters"), own.clustering.estimates if own.clustering else None, rules.CLUSTERING
    )
    yield refitted("slopes", rules.INTERACTION)
    yield refitted("scale", rules.TRANSFORM)
    yield refitted("curve", rules.CURVE)
    yield refitted("spread", rules.WEIGHTS)
    if series := checks.series:
        yield outcome("trend", own.trend, own.trend.trial.estimates if own.trend else None, rules.TREND)
        yield outcome("season", own.season, own.season.trial.estimates if own.season else None, rules.SEASON)
        yield outcome(
            "differences",
            series.differences,
            series.differences.estimates if series.differences else None,
            rules.WANDERING,
        )
    if remedy := checks.correlated or checks.uneven:
        yield outcome(
            "errors",
            True,
            remedy.estimates,
            *([rules.AUTOCORRELATION, rules.DRIFTING_ERRORS] if checks.correlated else [rules.HETEROSKEDASTICITY]),
        )
    yield outcome("response", True, None, rules.BINARY_RESPONSE, rules.LIMITED_RESPONSE, rules.SMALL_COUNTS)
