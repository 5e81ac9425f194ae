"""Whether the transform that the search found stands."""

from dataclasses import dataclass

from regreport.advice.box_cox import BoxCox, InverseResponse
from regreport.advice.transforms import (
    Candidate,
)
from regreport.diagnostics.check import Check
from regreport.measures import Measures

FAR_NARROWER = 0.5
_GRADES = {"pass": 0, "warn": 1, "fail": 2}


@dataclass(frozen=True)
class Suggested:
    response: str
    predictors: list[str]


@dataclass(frozen=True)
class Transforms:
    box_cox: BoxCox | None
    inverse_response: InverseResponse | None
    suggested: Suggested | None
    evidence: Candidate | None
    rejected: Candidate | None  # found by the search, but no better when refitted


def mended(candidate: Candidate, before: dict[str, Check]) -> list[Check]:
    """The checks that only the candidate passes; none, if the others lose as much as they gain."""
    steps = [_steps_down(after, before) for after in candidate.checks]
    passed = [after for after, step in zip(candidate.checks, steps, strict=True) if step < 0 and after.status == "pass"]
    return passed if sum(steps) < 0 else []


def worsened(candidate: Candidate, before: dict[str, Check]) -> list[Check]:
    return [after for after in candidate.checks if _steps_down(after, before) > 0]


def _steps_down(after: Check, before: dict[str, Check]) -> int:
    old, new = (_GRADES.get(check.status) for check in (before[after.name], after))
    return 0 if old is None or new is None else new - old


def judge_transforms(found: Measures) -> Transforms:
    """A candidate stands if it predicts better, mends a check, or fits the typical row far better."""
    candidate = found.candidate
    if candidate is None or not (
        candidate.trial.left_out.rmse < found.declared.left_out.rmse
        or mended(candidate, found.every_check)
        or candidate.narrowing >= FAR_NARROWER
    ):
        return Transforms(*found.powers, None, None, candidate)
    return Transforms(*found.powers, Suggested(candidate.trial.response, candidate.trial.predictors), candidate, None)
