"""One story: which explanation leads, and which others it makes needless."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from regreport.challenges.columns import reversals
from regreport.challenges.likelihood import LAST_REMEDY, MOST_SET_ASIDE
from regreport.challenges.rivals import Kind, Rival
from regreport.challenges.run import Challenges
from regreport.measures import Measures

HANDICAP: dict[Kind, float] = {"rows": 6, "curve": 6, "slopes": 10}  # a power is plainer, and a wrong scale makes each
UNSEARCHED = ("column", "trend", "season")  # their shape is given, so they cannot bend to some rows
TAILS_MARGIN = 4  # by which a list of bad rows must beat heavy tails
REMAINING = 0.2  # of an explanation's gain: with less beside another, that other explains it
LEAST_NARROWING = 0.05  # for a power that predicts no better
LEAST_FALL = 0.01  # in the error, to count as predicting better
LEAST_RATIO = 3  # of the errors' spread across the data, for weights
GROSS_NARROWING = 0.5
MOST_WORSENING = 0.1  # of the error, for a power or weights in a model that is to predict
DECISIVE = 25  # a lead in gain
MANY_ROWS = 10


@dataclass(frozen=True)
class Story:
    leader: Kind | None
    standing: frozenset[Kind]  # the leader, and those that still gain beside it
    symptoms: frozenset[Kind]


def story_of(found: Measures) -> Story:
    challenges, error = found.challenges, found.declared.error.rmse
    rivals = {kind: rival for kind, rival in challenges.rivals.items() if _is_contender(kind, rival, challenges, error)}
    if "rows" not in rivals or len(rivals) == 1:
        return ranked(rivals)
    # Rows that decide nothing, or that an uneven spread accounts for, are the symptom of a poor model.
    is_spread = "spread" in rivals and rivals["spread"].gain > rivals["rows"].gain / 2
    group = challenges.group
    assert group is not None
    # Terms cannot be said to bend to rows that are many, and that the terms describe far better.
    is_beaten = group.count > MANY_ROWS and any(own.gain > rivals["rows"].gain + DECISIVE for own in rivals.values())
    is_barred = (is_spread and not group.is_one_sided) or not group.trial.changes or is_beaten
    story = ranked(rivals, barred={"rows"} if is_barred else set())
    if story.leader == "rows" or group.count <= MOST_SET_ASIDE:
        return story
    # Many rows that stand apart from a model of the wrong form say nothing of the right one.
    return Story(story.leader, story.standing - {"rows"}, story.symptoms | {"rows"})


def _is_contender(kind: Kind, rival: Rival, challenges: Challenges, declared_error: float) -> bool:
    trial = challenges.trials[kind]
    if kind == "rows":
        return not tails_explain_rows(challenges) and bool(trial.changes or trial.narrowing >= GROSS_NARROWING)
    if kind == "column":
        omitted = challenges.omitted
        return bool(omitted and (reversals(omitted) or challenges.conclusions.study.plan.focus))
    if kind == "trend" and not (trial.changes or trial.narrowing >= LEAST_NARROWING):
        return False
    if kind == "spread" and not (challenges.spread and challenges.spread.ratio >= LEAST_RATIO):
        return False
    predicts_better = trial.model is not None and trial.model.error.rmse < (1 - LEAST_FALL) * declared_error
    if (
        kind in ("scale", "spread")
        and challenges.conclusions.study.config.goal == "predict"
        and trial.model is not None
    ):
        return rival.own_gain > 0 and trial.model.error.rmse < (1 + MOST_WORSENING) * declared_error
    # A log or a root can be read. A response's square has to earn its place by predicting better.
    is_plain = kind != "scale" or not (challenges.candidate and challenges.candidate.raises_response)
    return rival.own_gain > 0 and (
        kind != "scale" or predicts_better or (is_plain and trial.narrowing >= LEAST_NARROWING)
    )


def tails_explain_rows(challenges: Challenges) -> bool:
    rows, tails = challenges.rivals.get("rows"), challenges.tails
    return rows is not None and tails is not None and rows.gain + LAST_REMEDY < tails.gain + TAILS_MARGIN


def ranked(rivals: Mapping[Kind, Rival], barred: Collection[str] = ()) -> Story:
    def remains(kind: Kind, other: Kind) -> bool:
        # Rows gain exactly nothing beside a model that sets the same rows aside, and are then still outliers.
        least = -1e-6 if kind == "rows" else REMAINING * max(rivals[kind].own_gain, 0)
        return kind == other or rivals[kind].beside[other] > least

    def bends_to_the_rows(kind: Kind) -> bool:
        """Its extra terms have no support once the rows are gone."""
        return "rows" in rivals and "rows" not in barred and rivals[kind].adds_terms and not remains(kind, "rows")

    eligible = [kind for kind in rivals if kind not in barred and (kind in UNSEARCHED or not bends_to_the_rows(kind))]
    if not eligible:
        return Story(None, frozenset(), frozenset())
    leader = max(eligible, key=lambda kind: rivals[kind].gain - HANDICAP.get(kind, 0))
    standing = frozenset(kind for kind in eligible if remains(kind, leader))
    return Story(leader, standing, frozenset(rivals.keys() - standing))
