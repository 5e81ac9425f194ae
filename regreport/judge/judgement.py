"""Every decision about a study, from its measurements."""

import datetime
from dataclasses import dataclass

import msgspec

from regreport.document import Verdict
from regreport.judge.baseline_rules import BASELINE_RULES, Since
from regreport.judge.gates import AnyGate, Subject, judge_gates, verdict_of
from regreport.judge.outcomes import Outcome, outcomes_of
from regreport.judge.ranking import Ranking, agreeing, rank_models
from regreport.judge.rule import Raised, apply, settle
from regreport.judge.rules import RULES
from regreport.judge.transforms import Transforms, judge_transforms
from regreport.measures import Measures
from regreport.monitor.changes import compare
from regreport.monitor.snapshot import (
    Origin,
    Snapshot,
    State,
    StoredData,
    StoredFinding,
    StoredModel,
    profile_of,
    recipe_of,
)
from regreport.published import plain


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    findings: list[Raised]  # the gravest first
    outcomes: list[Outcome]
    transforms: Transforms
    ranking: Ranking
    gates: list[AnyGate]
    state: State  # what a later run is compared with
    since: Since | None


def judge(found: Measures, origin: Origin, baseline: Snapshot | None, as_of: datetime.date) -> Judgement:
    waivers = found.study.waivers
    raised = apply(RULES, found)
    state = _state(found, settle(raised, waivers, as_of))
    since = Since(compare(baseline, origin, state, found.frozen), baseline, len(waivers)) if baseline else None
    findings = settle([*raised, *(apply(BASELINE_RULES, since) if since else [])], waivers, as_of)
    gates = list(judge_gates(Subject(found, since.changes if since else None, as_of), findings))
    ranking = rank_models(found, findings)
    return Judgement(
        verdict=verdict_of(gates, findings),
        findings=agreeing(findings, ranking),
        outcomes=list(outcomes_of(found, raised)),
        transforms=judge_transforms(found, findings),
        ranking=ranking,
        gates=gates,
        state=state,
        since=since,
    )


def _state(found: Measures, findings: list[Raised]) -> State:
    return State(
        model=msgspec.convert(plain(found.model), StoredModel),
        recipe=recipe_of(found.study),
        profile=profile_of(found.study),
        findings=[StoredFinding(own.code, own.severity, own.subject, own.rule.section) for own in findings],
        data=StoredData(found.data.rows_read, found.data.rows_used),
        fingerprint=found.fingerprint,
    )
