"""Which function words each rule's findings."""

from collections.abc import Callable
from typing import Any, TypeVar

from regreport.config.write import to_yaml
from regreport.document import Finding
from regreport.judge.rule import Raised, Rule

Source = TypeVar("Source")
Evidence = TypeVar("Evidence")
Said = tuple[str, str]  # what was found, and what to do
Wording = Callable[[Evidence, Source], Said]
WORDINGS: dict[Rule[Any, Any], Wording[Any, Any]] = {}


def words_for(rule: Rule[Source, Evidence]) -> Callable[[Wording[Evidence, Source]], Wording[Evidence, Source]]:
    def enter(wording: Wording[Evidence, Source]) -> Wording[Evidence, Source]:
        WORDINGS[rule] = wording
        return wording

    return enter


def worded(finding: Raised) -> Finding:
    message, action = WORDINGS[finding.rule](finding.evidence, finding.source)
    if finding.cause:
        action = f"This is likely a symptom: deal with the {finding.cause.replace('_', ' ')} finding first."
    return Finding(
        code=finding.code,
        severity=finding.severity,
        subject=finding.subject,
        message=message,
        action=action,
        yaml=to_yaml(finding.offer) if finding.offer else None,
        section=finding.rule.section,
        cause=finding.cause,
        accepted=finding.accepted,
    )
