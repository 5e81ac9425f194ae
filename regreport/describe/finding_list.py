"""Every finding in one table."""

from collections.abc import Sequence

from regreport.document import Cell, Finding, Section, Status, Table
from regreport.wording import count, listing


def describe(findings: Sequence[Finding]) -> Section:
    severities = [finding.severity for finding in findings]
    counts = [
        count(severities.count(severity), noun)
        for severity, noun in (("serious", "serious finding"), ("caution", "caution"), ("note", "note"))
        if severity in severities
    ]
    rows: list[list[Cell]] = [
        [
            own.code + (f": {own.subject}" if own.subject else ""),
            Status(own.severity),
            own.message + (f" Accepted: {own.accepted}" if own.accepted else ""),
        ]
        for own in findings
    ]
    table = Table(
        "findings",
        "Every finding. Its section has the evidence and what to do.",
        ["Finding", "Severity", "Found"],
        rows,
    )
    return Section("findings", "Findings", f"This run has {listing(counts) or 'no finding'}.", [table] if rows else [])
