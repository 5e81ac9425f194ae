"""What a rule is, and how its findings are raised, waived and folded into their causes."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from regreport.config.schema import Acceptance
from regreport.document import Severity
from regreport.model.conclusions import Change
from regreport.model.offers import Offer

Source = TypeVar("Source")
Evidence = TypeVar("Evidence")
Symptom = tuple[str, str | None]  # a finding's code and subject
SEVERITIES: tuple[Severity, ...] = ("serious", "caution", "note")
LEADING_RANK = 8.5  # below the faults in the data, and above the symptoms
MODEL_KEYS = {"response", "predictors", "weights", "absorb"}
# Two offers conflict if each sets a key of the same group.
_CONFLICTING = (MODEL_KEYS, {"errors", "weights"}, {"columns"})


def always(_: object) -> bool:
    return True


def never(_: object) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class Rule(Generic[Source, Evidence]):
    """A finding is raised for each piece of evidence that meets `when`. Unless `serious` or `note`, it is a caution."""

    code: str
    rank: int  # orders the findings of one severity, the highest first
    section: str  # of the report, where the evidence is shown
    evidence: Callable[[Source], Iterable[Evidence | None]]
    when: Callable[[Evidence], object] = always
    serious: Callable[[Evidence], object] = never
    note: Callable[[Evidence], object] = never
    subject: Callable[[Evidence], str | None] = lambda _: None
    offers: Callable[[Evidence], Offer | None] = lambda _: None
    changes: Callable[[Evidence], Sequence[Change]] = lambda _: ()  # the conclusions that its refit changes
    rows: Callable[[Evidence], Sequence[str]] = lambda _: ()
    leads: Callable[[Evidence], object] = never  # as the best of the explanations
    is_explanation: bool = False
    explains: Callable[[Evidence], Iterable[Symptom]] = lambda _: ()  # as a refit or the rows themselves show
    may_explain: tuple[str, ...] = ()  # the codes that it likely explains, with nothing to show it

    def severity(self, evidence: Evidence) -> Severity | None:
        """None if nothing is raised."""
        if not self.when(evidence):
            return None
        return "serious" if self.serious(evidence) else "note" if self.note(evidence) else "caution"


@dataclass(frozen=True)
class Raised:
    """A finding, before it is worded."""

    rule: Rule[Any, Any]
    source: Any
    evidence: Any
    severity: Severity
    subject: str | None
    offer: Offer | None
    explains: frozenset[Symptom]
    accepted: str | None = None  # the reason, while a waiver holds
    cause: str | None = None  # the code of the finding that this one is a symptom of
    yields_to: str | None = None  # the code of the finding whose advice conflicts with its own, and comes first

    @property
    def code(self) -> str:
        return self.rule.code

    @property
    def rank(self) -> float:
        return LEADING_RANK if self.rule.leads(self.evidence) else self.rule.rank

    @property
    def changes(self) -> Sequence[Change]:
        return self.rule.changes(self.evidence)

    @property
    def rows(self) -> Sequence[str]:
        return self.rule.rows(self.evidence)

    @property
    def is_open_and_serious(self) -> bool:
        return self.severity == "serious" and not self.accepted


def apply(rules: Iterable[Rule[Source, Any]], source: Source) -> list[Raised]:
    return [
        Raised(
            rule,
            source,
            evidence,
            severity,
            rule.subject(evidence),
            rule.offers(evidence),
            frozenset(rule.explains(evidence)),
        )
        for rule in rules
        for evidence in rule.evidence(source)
        if evidence is not None and (severity := rule.severity(evidence))
    ]


def waives(waiver: Acceptance, code: str, subject: str | None) -> bool:
    return waiver.finding == code and waiver.subject in (None, subject)


def settle(findings: Iterable[Raised], waivers: Sequence[Acceptance], as_of: datetime.date) -> list[Raised]:
    """With the waivers applied and each symptom folded into its cause; the gravest first."""

    def waived(finding: Raised) -> Raised:
        in_force = (own for own in waivers if waives(own, finding.code, finding.subject) and as_of <= own.until)
        return replace(finding, accepted=next((waiver.reason for waiver in in_force), None))

    result = sorted(map(waived, findings), key=lambda finding: -finding.rank)
    for place in range(len(result)):
        while (other := _next_symptom(result[place], result)) is not None:
            result[place], result[other] = _folded(result[place], result[other])
    return _without_conflicts(sorted(result, key=lambda finding: (SEVERITIES.index(finding.severity), -finding.rank)))


def _without_conflicts(findings: list[Raised]) -> list[Raised]:
    """The leading explanation keeps its offer. After it, so does the first that changes the model or its errors."""
    leader = next((own for own in findings if own.rank == LEADING_RANK and not (own.cause or own.accepted)), None)
    for at, own in enumerate(findings):
        if (
            leader
            and own is not leader
            and own.offer
            and (own.rule.is_explanation or MODEL_KEYS & own.offer.settings.keys())
        ):
            findings[at] = replace(own, offer=None, yields_to=leader.code)
    for keys in _CONFLICTING:
        offering = [
            at for at, own in enumerate(findings) if own.offer and keys & own.offer.settings.keys() and not own.accepted
        ]
        for at in offering[1:]:
            findings[at] = replace(findings[at], offer=None, yields_to=findings[offering[0]].code)
    return findings


def _next_symptom(cause: Raised, findings: Sequence[Raised]) -> int | None:
    """A waived finding keeps only the symptoms that it is shown to cause."""
    for place, other in enumerate(findings if cause.cause is None else ()):
        is_shown = (other.code, other.subject) in cause.explains
        is_presumed = other.code in cause.rule.may_explain and not cause.accepted
        if other is not cause and other.cause is None and (is_shown or is_presumed):
            return place
    return None


def _folded(cause: Raised, symptom: Raised) -> tuple[Raised, Raised]:
    """The cause takes on the gravity of its symptom, which becomes a note with no advice of its own."""
    severity = cause.severity if symptom.accepted else min(cause.severity, symptom.severity, key=SEVERITIES.index)
    explains = cause.explains | symptom.explains if cause.accepted else cause.explains
    return replace(cause, severity=severity, explains=explains), replace(
        symptom, severity="note", cause=cause.code, offer=None
    )
