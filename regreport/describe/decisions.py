"""The gates, exclusions and waivers, and the lines for signing."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.describe import criteria
from regreport.document import Block, Cell, Facts, Finding, Heading, Outcome, Section, SignOff, Status, Table
from regreport.judge.criteria import CriterionGate
from regreport.judge.gates import AnyGate, LimitGate
from regreport.judge.rule import waives
from regreport.model.study import Study
from regreport.wording import count, listing, sentences, short

_EXCUSES = {
    "no baseline": "there is no comparable earlier run",
    "no new rows": "there is no row that the last run's fit never saw",
    "rows unknown": "the last run did not record which rows it saw",
    "few rows": "the new rows are too few to show that the coverage is below the limit",
}


@dataclass(frozen=True)
class Gate:
    name: str
    limit: float | str
    value: float
    status: Outcome
    message: str
    bounds: dict[str, list[float]] = field(default_factory=dict)  # that it sets on a coefficient, by its name
    is_close: bool = False  # that coefficient's interval spans a limit


def _worded(gate: AnyGate, confidence: float) -> Gate:
    if isinstance(gate, CriterionGate):
        (subject, value), limits = next(iter(gate.values.items())), gate.criterion.limits
        bounds = {subject.of: [own.at for own in limits]} if limits and subject.statistic == "coef" else {}
        message = criteria.message(gate, confidence)
        return Gate("require", gate.criterion.text, value, gate.status, message, bounds, gate.is_close)
    if isinstance(gate, LimitGate):
        return Gate(gate.statistic.key, gate.limit, gate.value, gate.status, _against_limit(gate))
    subjects = listing((finding.subject for finding in gate.open_findings if finding.subject), 3)
    state = "is absent or accepted" if gate.was_sought else "could not be looked for"
    if gate.open_findings:
        state = f"is raised ({subjects})" if subjects else "is raised"
    value = len(gate.open_findings) if gate.was_sought else np.nan
    return Gate("fail_on", gate.code, value, gate.status, f"the finding '{gate.code}' {state}")


def _against_limit(gate: LimitGate) -> str:
    if gate.excuse:
        return _EXCUSES[gate.excuse]
    if np.isnan(gate.value):
        return f"{gate.statistic.name} is undefined"
    distinct = (digits for digits in range(3, 12) if short(gate.value, digits) != short(gate.limit, digits))
    found = f"{gate.statistic.name} is {short(gate.value, next(distinct, 12))}"
    side = "above" if gate.statistic.is_ceiling else "below"
    return found if gate.status == "pass" else f"{found}, {side} the limit of {short(gate.limit, 12)}"


def worded_gates(gates: Sequence[AnyGate], study: Study) -> list[Gate]:
    return [_worded(gate, study.config.confidence) for gate in gates]


def with_limit(name: str, limit: float | str) -> str:
    text = limit if isinstance(limit, str) else short(limit, 12)
    return text if name == "require" else f"{name}: {text}"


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
        [row.id, count(found.get(row.id.strip(), 0), "row"), row.reason]
        for row in study.config.exclude
        if row.group in (None, study.group)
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
            if any(waives(waiver, finding.code, finding.subject) for finding in findings)
            else "not needed",
        ]
        for waiver in study.waivers
    ]
    return Table(
        "accepted", f"Accepted findings, as of {as_of.isoformat()}.", ["Finding", "Reason", "Until", "State"], rows
    )
