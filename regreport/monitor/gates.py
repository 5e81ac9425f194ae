"""The limits that the config sets, and the record of what was decided."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport.design.evaluate import number_or_day
from regreport.diagnostics.check import Check
from regreport.diagnostics.collinearity import Collinearity
from regreport.document import Block, Cell, Facts, Finding, Heading, Outcome, Section, SignOff, Status, Table, Verdict
from regreport.model.study import Study
from regreport.monitor.changes import OWN_CODES, Changes
from regreport.monitor.findings import waives
from regreport.stats.distributions import binomial_at_most
from regreport.wording import count, listing, sentences, short

FEW_ROWS = 100
EVIDENCE_P = 0.05
_CHECK_OF = {
    "outlier": "outlier",
    "nonlinearity": "reset",
    "heteroskedasticity": "breusch_pagan",
    "non_normality": "anderson_darling",
    "autocorrelation": "breusch_godfrey",
    "forecast": "forecast",
}


@dataclass(frozen=True)
class Gate:
    name: str
    limit: float | str
    value: float
    status: Outcome
    message: str


def judge(
    study: Study,
    collinearity: Collinearity,
    checks: Mapping[str, Check],
    changes: Changes | None,
    findings: Sequence[Finding],
    as_of: datetime.date,
) -> list[Gate]:
    limits, gates = study.config.gates, []
    for name, what, value in _measured(study, collinearity, changes, as_of):
        if (limit := getattr(limits, name)) is not None:
            gate = _limit_gate(name, what, value, limit)
            gates.append(_on_evidence(gate, changes) if name == "min_coverage" else gate)
    for code in limits.fail_on:
        open_ = [finding.subject for finding in findings if finding.code == code and not finding.accepted]
        subjects = f" ({listing(filter(None, open_), 3)})" if any(open_) else ""
        message = f"the finding '{code}' is {'raised' + subjects if open_ else 'absent or accepted'}"
        gate = Gate("fail_on", code, len(open_), "fail" if open_ else "pass", message)
        if not open_ and not _was_sought(code, checks, changes):
            status: Outcome = "fail" if code in OWN_CODES and not _is_excused(changes, study) else "not assessed"
            if code == "stale_model" and changes and changes.frozen:
                status = "not assessed"
            gate = Gate("fail_on", code, np.nan, status, f"the finding '{code}' could not be looked for")
        gates.append(gate)
    return gates


def _was_sought(code: str, checks: Mapping[str, Check], changes: Changes | None) -> bool:
    if code in _CHECK_OF:
        return checks[_CHECK_OF[code]].status != "not assessed"
    if code not in OWN_CODES:
        return True
    if changes is None:
        return False
    if code == "stale_model":
        return bool(changes.frozen and changes.frozen.rows and changes.frozen_unseen)
    return changes.same_model or code != "coefficient_shift"


def _is_excused(changes: Changes | None, study: Study) -> bool:
    """Only a first run, or an edit of the model, excuses a comparison; and no edit does against a pinned baseline."""
    return changes is None or (changes.model_edited and study.config.baseline is None)


def _on_evidence(gate: Gate, changes: Changes | None) -> Gate:
    if changes is None or (score := changes.frozen) is None:
        return gate
    if not score.rows:
        return replace(gate, status="not assessed", message="there is no row that the last run's fit never saw")
    if gate.status == "pass" and not changes.frozen_unseen:
        return replace(gate, status="not assessed", message="the last run did not record which rows it saw")
    if gate.status == "pass" or score.rows >= FEW_ROWS or np.isnan(score.coverage):
        return gate
    covered = round(score.coverage * score.rows)
    if binomial_at_most(covered, score.rows, float(gate.limit)) >= EVIDENCE_P:
        message = f"{covered} of {count(score.rows, 'new row')} covered is too little evidence"
        return replace(gate, status="not assessed", message=message)
    return gate


def _measured(
    study: Study, collinearity: Collinearity, changes: Changes | None, as_of: datetime.date
) -> Iterator[tuple[str, str, float | None]]:
    """None means that there is no earlier run to measure against. NaN breaks a gate."""
    fit, survey, worst = study.fit, study.survey, collinearity.worst
    is_redundant = not all(map(fit.kept_of, fit.design.terms))
    yield "max_vif", "the highest VIF", worst.per_df if worst and not is_redundant else np.nan
    yield "min_r_squared", "R²", fit.r_squared if fit.df else np.nan
    yield "min_rows", "the number of rows used", fit.n
    yield "max_dropped", "the share of rows dropped", 1 - fit.n / (survey.rows_read - survey.dropped.get("where", 0))
    yield from _against_baseline(changes, _is_excused(changes, study))
    if study.plan.time:
        age = number_or_day(as_of.isoformat(), "") - np.floor(study.spread(study.plan.time).high)
        # One mistyped year would otherwise make stale data look new.
        what = "the newest row's age in days" if age >= 0 else "the number of days by which a row lies in the future"
        yield "max_age_days", what, abs(age)


def _against_baseline(changes: Changes | None, is_excused: bool) -> Iterator[tuple[str, str, float | None]]:
    drift = shift = coverage = None
    if changes:
        absent = None if is_excused else np.nan
        drift = np.nan if changes.retyped else max((each.beyond_chance for each in changes.drift), default=absent)
        shift = max((abs(each.z) for each in changes.coefficients if changes.same_model), default=absent)
        coverage = changes.frozen.coverage if changes.frozen else absent
    yield "max_drift", "the largest drift beyond chance", drift
    yield "max_coefficient_shift", "the largest move of a coefficient", shift
    yield "min_coverage", "the coverage of the last run's intervals", coverage


def is_within(value: float, limit: float, is_ceiling: bool) -> bool:
    """The limit itself is allowed, also after rounding."""
    return bool(np.isclose(value, limit, rtol=1e-12, atol=0)) or (value < limit) == is_ceiling


def _limit_gate(name: str, what: str, value: float | None, limit: float) -> Gate:
    if value is None:
        return Gate(name, limit, np.nan, "not assessed", "there is no comparable earlier run")
    if np.isnan(value):
        return Gate(name, limit, value, "fail", f"{what} is undefined")
    is_ceiling = name.startswith("max")
    holds = is_within(value, limit, is_ceiling)
    shown = next(
        (text for digits in range(3, 12) if (text := short(value, digits)) != short(limit, digits)), short(value, 12)
    )
    side = "" if holds else f", {'above' if is_ceiling else 'below'} the limit of {short(limit, 12)}"
    return Gate(name, limit, value, "pass" if holds else "fail", f"{what} is {shown}{side}")


def verdict_of(gates: Sequence[Gate], findings: Sequence[Finding]) -> Verdict:
    if any(gate.status == "fail" for gate in gates):
        return "failed"
    return "review" if any(finding.severity == "serious" and not finding.accepted for finding in findings) else "sound"


def unassessed(gates: Sequence[Gate]) -> str | None:
    skipped = sum(gate.status == "not assessed" for gate in gates)
    return f"{count(skipped, 'gate')} could not be assessed." if skipped else None


def describe(gates: Sequence[Gate], findings: Sequence[Finding], study: Study, as_of: datetime.date) -> Section:
    config, document = study.config, study.config.document
    broken = sum(gate.status == "fail" for gate in gates)
    declared = [
        count(len(items), noun)
        for items, noun in ((gates, "gate"), (config.exclude, "exclusion"), (config.accept, "waiver"))
        if items
    ]
    lead = sentences(
        f"The config declares {listing(declared) or 'no gate, exclusion or waiver'}.",
        f"{count(broken, 'gate is', 'gates are')} broken." if broken else "No gate is broken." if gates else None,
        unassessed(gates),
    )
    tables = [_gates(gates), _exclusions(study), _waivers(findings, study, as_of)]
    facts = [
        (title, text) for title, text in (("Owner", document.owner), ("Limitations", document.limitations)) if text
    ]
    blocks: list[Block] = [table for table in tables if table.rows]
    blocks += [Facts(facts)] if facts else []
    blocks += [Heading("Sign-off"), SignOff(document.signoff)] if document.signoff else []
    return Section("decisions", "Gates and decisions", lead, blocks)


def _gates(gates: Sequence[Gate]) -> Table:
    rows: list[list[Cell]] = [
        [
            gate.name,
            gate.limit if isinstance(gate.limit, str) else short(gate.limit, 12),
            Status(gate.status),
            gate.message,
        ]
        for gate in gates
    ]
    return Table("gates", "Gates. A broken one fails the run.", ["Gate", "Limit", "Status", "Found"], rows)


def _exclusions(study: Study) -> Table:
    found = study.survey.excluded
    rows: list[list[Cell]] = [
        [row.id, count(found.get(row.id.strip(), 0), "row"), row.reason] for row in study.config.exclude
    ]
    return Table("exclusions", "Rows left out on purpose.", ["Id", "Matches", "Reason"], rows)


def _waivers(findings: Sequence[Finding], study: Study, as_of: datetime.date) -> Table:
    rows: list[list[Cell]] = [
        [
            waiver.finding + (f": {waiver.subject}" if waiver.subject else ""),
            waiver.reason,
            waiver.until.isoformat(),
            "expired"
            if as_of > waiver.until
            else "in force"
            if any(waives(waiver, finding) for finding in findings)
            else "not needed",
        ]
        for waiver in study.config.accept
    ]
    return Table(
        "accepted", f"Accepted findings, as of {as_of.isoformat()}.", ["Finding", "Reason", "Until", "State"], rows
    )
