"""Whether the powers that the search found are suggested."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from regreport.advice.box_cox import BoxCox, InverseResponse
from regreport.challenges.powers import Swap
from regreport.diagnostics.check import Check
from regreport.judge import rules
from regreport.judge.rule import Raised
from regreport.measures import Measures
from regreport.model.alternatives import Alternative
from regreport.published import INTERNAL


@dataclass(frozen=True)
class Suggested:
    response: str
    predictors: list[str]


@dataclass(frozen=True)
class Tried:
    trial: Alternative
    swaps: list[Swap]
    set_aside: list[str]
    checks: list[Check]
    narrowing: float


@dataclass(frozen=True)
class Transforms:
    box_cox: BoxCox | None
    inverse_response: InverseResponse | None
    suggested: Suggested | None
    evidence: Tried | None
    rejected: Tried | None  # found by the search, but no better when refitted, or a symptom of something else
    is_symptom: bool = field(default=False, metadata=INTERNAL)


def judge_transforms(found: Measures, findings: Sequence[Raised]) -> Transforms:
    candidate = found.challenges.candidate
    if candidate is None or (model := candidate.trial.model) is None:
        return Transforms(*found.powers, None, None, None)
    tried = Tried(model, candidate.swaps, candidate.set_aside, candidate.trial.checks, candidate.trial.narrowing)
    if not any(finding.rule is rules.TRANSFORM and finding.cause is None for finding in findings):
        return Transforms(
            *found.powers, None, None, tried, any(finding.rule is rules.TRANSFORM for finding in findings)
        )
    return Transforms(*found.powers, Suggested(model.response, model.predictors), tried, None)
