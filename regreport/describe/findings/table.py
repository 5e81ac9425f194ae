"""Which function words each rule's findings."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from regreport.config.write import to_yaml
from regreport.document import Finding
from regreport.judge.rule import Raised, Rule
from regreport.model.offers import Offer
from regreport.wording import listing, sentences

Source = TypeVar("Source")
Evidence = TypeVar("Evidence")
Said = tuple[str, str] | tuple[str, str, str]  # what was found, what to do, and any detail that page one can spare
Wording = Callable[[Evidence, Source], Said]
WORDINGS: dict[Rule[Any, Any], Wording[Any, Any]] = {}
_EXHIBITS: dict[Rule[Any, Any], str] = {}


def words_for(
    rule: Rule[Source, Evidence], exhibit: str = ""
) -> Callable[[Wording[Evidence, Source]], Wording[Evidence, Source]]:
    """`exhibit` is the key of the table or figure that bears the finding out. With none, its section's text does."""

    def enter(wording: Wording[Evidence, Source]) -> Wording[Evidence, Source]:
        WORDINGS[rule], _EXHIBITS[rule] = wording, exhibit
        return wording

    return enter


def worded(finding: Raised) -> Finding:
    gist, action, *details = WORDINGS[finding.rule](finding.evidence, finding.source)
    if finding.cause:
        cause = "other " * (finding.cause == finding.code) + finding.cause.replace("_", " ")
        action = f"This is likely a symptom: deal with the {cause} finding first."
    elif finding.yields_to == "recommendation":
        action = "Another model predicts better than this would: see the comparison of models."
    elif finding.yields_to:
        action = f"Deal with the {finding.yields_to.replace('_', ' ')} finding first, and see whether this remains."
    elif finding.offer:
        details += _side_effects(finding.offer)
    return Finding(
        code=finding.code,
        severity=finding.severity,
        subject=finding.subject,
        message=sentences(gist, *details),
        action=action,
        yaml=to_yaml(finding.offer.settings) if finding.offer else None,
        section=finding.rule.section,
        cause=finding.cause,
        accepted=finding.accepted,
        rows=list(finding.rows),
        changes=[change.name for change in finding.changes],
        evidence=_EXHIBITS[finding.rule],
        gist=gist,
    )


def _side_effects(offer: Offer) -> Iterator[str]:
    def named(hypotheses: Sequence[str]) -> str:
        return (
            f"{'hypothesis' if len(hypotheses) == 1 else 'hypotheses'} {listing((f'“{own}”' for own in hypotheses), 3)}"
        )

    if offer.lost_hypotheses:
        yield f"The new model cannot test the {named(offer.lost_hypotheses)}, so the change takes that out."
    if offer.changed_hypotheses:
        held = "on the new scale" if "response" in offer.settings else "with the new terms held fixed"
        yield f"The {named(offer.changed_hypotheses)} would then be about the effect {held}."
    if offer.lost_criteria:
        criteria = listing((f"“{own}”" for own in offer.lost_criteria), 3)
        yield f"The change takes out {criteria}: set that anew for the new terms."
    if "solve" in offer.settings:
        yield "It has other inputs than the readings under “solve”, so the change takes those out."
    if offer.loses_predictions:
        yield "It cannot predict the rows under “predict” as they stand, so the change takes them out."
