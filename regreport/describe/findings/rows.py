"""Findings about unusual rows."""

import numpy as np

from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.diagnostics.influence import Deletion, Row
from regreport.judge import rules
from regreport.judge.row_evidence import Exact, Outliers, Pull
from regreport.measures import Measures
from regreport.model.study import Study
from regreport.wording import listing, p_clause, percent, sentences, supported

MENTIONED_SHIFT = 0.1
_SAME = "the conclusions stay the same"


@words_for(rules.OUTLIER, "unusual-rows")
def _outlier(e: Outliers, found: Measures) -> Said:
    study = found.study
    if e.id is None:
        named = phrases.rows(study, (row.id for row in e.rows))
        return (
            f"{e.count:,} rows lie far from the model, most of all {named}. {_without(e, found)}",
            "Check those records. If they are right, the errors have heavy tails or a predictor is missing.",
            _detail(e, found),
        )
    message = f"Check {phrases.called(study, e.id)}: {_gap(e.rows[0], study)}."
    action = f"If the record is wrong, correct it{', or exclude it with the reason' if e.exclusion else ''}."
    return sentences(message, _without(e, found)), action, _detail(e, found)


def _gap(row: Row, study: Study) -> str:
    gap = row.actual - row.fitted
    if np.isnan(gap):
        return "it lies far from what the model predicts"
    subject = f"its {phrases.own_response(study)} is" if study.scale.steps else "it lies"
    return f"{subject} {phrases.amount(study, abs(gap))} {'above' if gap > 0 else 'below'} what the model predicts"


def _without(e: Outliers, found: Measures) -> str:
    if e.deletion is None:
        return "Among so many rows, the fit hardly notices."
    them = "it" if e.total == 1 else f"the {e.total:,} outliers"
    fall = f"the residual standard error falls by {percent(e.sigma_fall)}"
    if not found.challenges.declared:
        return f"Without {them}, {fall}."
    moved = e.deletion.changes or e.deletion.marginal_changes
    effect = phrases.change(moved[0]) if moved else _shift(e.deletion, found)
    if e.sigma_fall >= rules.SERIOUS_FALL:
        effect += f", {'but' if effect == _SAME else 'and'} {fall}"
    return f"Without {them}, {effect}."


def _detail(e: Outliers, found: Measures) -> str:
    return sentences(
        f"The other rows then show an uneven spread ({p_clause(e.hidden_spread.p)})." if e.hidden_spread else None,
        (f"The criteria are judged with {'it' if e.total == 1 else 'them'} in.")
        if found.study.config.gates.require and e.deletion
        else None,
    )


def _shift(deletion: Deletion, found: Measures) -> str:
    """Where no sign or test changes, the clear estimate that moves most, if by enough to mention."""
    pairs = zip(found.challenges.declared, deletion.estimates, strict=True)
    clear = [(abs(new.estimate / old.estimate - 1), old, new) for old, new in pairs if old.p < found.study.alpha]
    share, old, new = max(clear, key=lambda own: own[0], default=(0, None, None))
    if old is None or new is None or not share > MENTIONED_SHIFT:
        return _SAME
    return f"{old.name} goes from {supported(old.estimate, old.std_error)} to {supported(new.estimate, old.std_error)}"


@words_for(rules.INFLUENTIAL_PAIR, "unusual-rows")
def _influential_pair(e: Deletion, found: Measures) -> Said:
    message = f"Without both {phrases.rows(found.study, e.ids)}, {phrases.change(e.changes[0])}."
    return message, "Check those records. If they are right, state the result both ways."


@words_for(rules.INFLUENTIAL_ROW, "unusual-rows")
def _influential_row(e: Pull, found: Measures) -> Said:
    message = f"Without {phrases.called(found.study, e.row.id)}, {phrases.change(e.deletion.changes[0])}."
    return message, "Check the record. If it is right, collect more rows like it, or state the result both ways."


@words_for(rules.SLOPE_ON_ONE_ROW, "unusual-rows")
def _slope_on_one_row(row: Row, found: Measures) -> Said:
    message = (
        f"The slope of {listing(row.carries, 3)} rests on {phrases.called(found.study, row.id)} alone (leverage 1)."
    )
    return message, "Check the record, and collect more rows like it. Without it there is no estimate."


@words_for(rules.FITTED_EXACTLY, "unusual-rows")
def _fitted_exactly(e: Exact, found: Measures) -> Said:
    ids = e.ids
    each, it = ("", "it") if len(ids) == 1 else ("each of ", "them")
    message = (
        f"The model passes exactly through {each}{phrases.rows(found.study, ids, 4)} (leverage 1): "
        f"a coefficient rests on that row alone, and nothing can check {it}."
    )
    message += f" A level of {listing(e.lone_levels)} has just one row." if e.lone_levels else ""
    return message, "Pool the rare levels:" if e.offer else (
        "Collect more such rows, or merge a rare level with another."
    )
