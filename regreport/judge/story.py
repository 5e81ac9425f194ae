"""One story: which explanation leads, and which others it makes needless."""

from collections.abc import Mapping
from dataclasses import dataclass

from regreport.challenges.columns import reversals
from regreport.challenges.rivals import Kind, Rival
from regreport.challenges.run import Challenges

# Leaving rows out is the last remedy, and a wrong scale makes false interactions.
HANDICAP: dict[Kind, float] = {"rows": 10, "slopes": 10}
TAILS_MARGIN = 4  # by which a list of bad rows must beat heavy tails
GROSS_NARROWING = 0.5


@dataclass(frozen=True)
class Story:
    leader: Kind | None
    standing: frozenset[Kind]  # the leader, and those that still gain beside it
    symptoms: frozenset[Kind]


def story_of(challenges: Challenges) -> Story:
    rivals = {kind: rival for kind, rival in challenges.rivals.items() if _is_contender(kind, rival, challenges)}
    return ranked(rivals)


def _is_contender(kind: Kind, rival: Rival, challenges: Challenges) -> bool:
    trial = challenges.trials[kind]
    if kind == "rows":
        return not tails_explain_rows(challenges) and bool(trial.changes or trial.narrowing >= GROSS_NARROWING)
    if kind == "column":
        omitted = challenges.omitted
        return bool(omitted and (reversals(omitted) or challenges.conclusions.study.plan.focus))
    return rival.own_gain > 0


def tails_explain_rows(challenges: Challenges) -> bool:
    rows, tails = challenges.rivals.get("rows"), challenges.tails
    return rows is not None and tails is not None and rows.gain < tails.gain + TAILS_MARGIN


def ranked(rivals: Mapping[Kind, Rival]) -> Story:
    def bends_to_the_rows(rival: Rival) -> bool:
        """Its extra terms have no support once the rows are gone."""
        return "rows" in rivals and rival.adds_terms and rival.beside["rows"] <= 0

    eligible = [kind for kind, rival in rivals.items() if not bends_to_the_rows(rival)]
    if not eligible:
        return Story(None, frozenset(), frozenset())
    leader = max(eligible, key=lambda kind: rivals[kind].gain - HANDICAP.get(kind, 0))
    # Three rows or fewer gain exactly nothing beside a leader that sets the same rows aside, and so are still outliers.
    standing = {kind for kind in eligible if kind == leader or rivals[kind].beside[leader] > -1e-6}
    return Story(leader, frozenset(standing), frozenset(rivals.keys() - standing))
