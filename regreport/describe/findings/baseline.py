"""Findings about what changed since the baseline."""

from regreport.describe.findings.table import Said, words_for
from regreport.judge import baseline_rules as rules
from regreport.judge.baseline_rules import Coverage, Since
from regreport.monitor.changes import Changes, Shift
from regreport.monitor.drift import Drift
from regreport.wording import fixed, level, listing, percent, sentences, short, supported

_CHECK_EXPORT = "Check how the column was exported."


def _failing(since: Since) -> str | None:
    score = since.changes.frozen
    return (
        f"The last run's model is {percent(score.relative_error)} off on the new rows."
        if score and since.is_stale
        else None
    )


@words_for(rules.RETYPED)
def _retyped(name: str, since: Since) -> Said:
    was, now = ("text", "numbers") if since.earlier.state.respelt([name]).profile[name].levels else ("numbers", "text")
    return f"{name} held {was} in the last run, and now holds {now}.", _CHECK_EXPORT


@words_for(rules.UNIT_CHANGE, "drift")
def _unit_change(e: Drift, since: Since) -> Said:
    message = f"{e.column} is about {short(e.factor or 1, 2)} times what it was, as if its unit had changed."
    return sentences(message, _failing(since)), _CHECK_EXPORT


@words_for(rules.DRIFT, "drift")
def _drift(e: Drift, _: Since) -> Said:
    message = f"The values of {e.column} have drifted (PSI {fixed(e.psi, 2)})."
    return message, "Check that these rows come from the same population."


@words_for(rules.COEFFICIENT_SHIFT, "coefficient-shifts")
def _coefficient_shift(e: Shift, since: Since) -> Said:
    ends = f"from {supported(e.before, e.std_error)} to {supported(e.after, e.std_error)}"
    message = f"The {e.name} coefficient moved {ends}, by {fixed(abs(e.z), 1)} standard errors."
    return sentences(
        message, _failing(since)
    ), "Find what changed in the process or the data before you use either model."


@words_for(rules.FEWER_ROWS)
def _fewer_rows(e: Changes, _: Since) -> Said:
    return (
        f"There are {e.rows_after:,} rows, where the last run had {e.rows_before:,}.",
        "Check that the export is complete.",
    )


@words_for(rules.STALE_MODEL)
def _stale_model(e: Coverage, _: Since) -> Said:
    message = f"The last run's {level(e.promised)} intervals cover only {percent(e.share)} of the new rows."
    return message, "Stop using that model's predictions until the cause is known."


@words_for(rules.NEW_LEVEL, "drift")
def _new_level(e: Drift, _: Since) -> Said:
    message = f"{e.column} has levels that the last run had not seen: {listing(e.new_levels)}."
    return message, "Check that they are new, and not new spellings."
