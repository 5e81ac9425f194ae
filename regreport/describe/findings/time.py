"""Findings about time, and about held-out rows."""

from regreport.challenges.calendar import Added
from regreport.describe import phrases, series
from regreport.describe.findings.challenges import outcome
from regreport.describe.findings.table import Said, words_for
from regreport.diagnostics.check import Check
from regreport.diagnostics.series import Series
from regreport.judge import rules
from regreport.judge.challenge_evidence import Explanation
from regreport.judge.time_evidence import HeldOut, Wandering
from regreport.measures import Measures
from regreport.wording import count, fixed, level, listing, p_clause, percent, sentences, supported


@words_for(rules.TREND, "challenges")
def _trend(e: Explanation[Added], found: Measures) -> Said:
    action = "Add the trend, so that the other terms do not stand in for it:"
    return outcome(e, found, "The model leaves a trend over time.", f"{e.detail.term} added", action)


@words_for(rules.SEASON, "challenges")
def _season(e: Explanation[Added], found: Measures) -> Said:
    return outcome(e, found, "The errors follow the season.", f"{e.detail.term} added", "Add the season:")


@words_for(rules.WANDERING, "challenges")
def _wandering(e: Wandering, found: Measures) -> Said:
    message = sentences(
        f"{listing(e.terms, 4)} may wander over time, and successive errors are "
        f"correlated (r = {fixed(e.correlation, 2)}).",
        "Such series often seem related by chance, whatever the standard errors.",
        f"In changes from one period to the next, {phrases.change(e.lost[0])}." if e.lost else None,
    )
    return message, "Do not rely on these tests. Model the changes:"


@words_for(rules.SEASONAL_ERRORS, "checks")
def _seasonal_errors(e: Check, _: Measures) -> Said:
    message = f"Errors {e.lag} periods apart are correlated (r = {fixed(e.size, 2)}, {p_clause(e.p)})."
    return message, f"Add what varies with the season, or the response's own lag {e.lag}."


@words_for(rules.GAPS, "over-time")
def _gaps(e: Series, found: Measures) -> Said:
    named = f": {series.gaps(e, found.study)}" if len(e.gaps) else ""
    message = f"{count(e.absent, 'period has', 'periods have')} no fitted row{named}."
    return message, "Check that no row is missing by mistake. A lag never reaches across a gap to another period."


@words_for(rules.HELD_OUT_SHIFT, "holdout")
def _held_out_shift(e: HeldOut, found: Measures) -> Said:
    own, study = e.scores, found.study
    size = phrases.amount(study, supported(abs(own.bias), own.rmse / 10))
    message = sentences(
        f"On the held-out rows, the predictions are too {'low' if own.bias > 0 else 'high'} by {size} on average "
        f"({p_clause(own.shift_p)})."
        if own.shift_p < 0.01
        else None,
        f"The {level(study.config.confidence)} intervals cover {percent(own.coverage)} "
        f"of {count(own.rows, 'held-out row')}.",
    )
    return message, "Find out what changed in those rows before you predict with this model."


@words_for(rules.HELD_OUT_BEYOND, "holdout")
def _held_out_beyond(e: HeldOut, _: Measures) -> Said:
    own = e.scores
    message = sentences(
        f"Of the held-out rows, {percent(own.extrapolated)} lie outside the range of the fitted ones."
        if own.extrapolated > 0
        else None,
        f"{count(own.unscored, 'held-out row has', 'held-out rows have')} no prediction, as for a level that the fit "
        "never saw. Scores and totals leave those out."
        if own.unscored
        else None,
    )
    return message, "Check that the model still applies to them."
