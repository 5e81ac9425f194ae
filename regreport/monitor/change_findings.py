"""The findings that the changes since an earlier run raise."""

from collections.abc import Iterator, Sequence

from regreport.config.schema import Acceptance
from regreport.document import Finding
from regreport.model.accuracy import Score
from regreport.monitor.changes import Changes, Shift
from regreport.monitor.drift import BEYOND_CHANCE, LARGE, Drift
from regreport.monitor.snapshot import Snapshot
from regreport.stats.distributions import binomial_at_most
from regreport.wording import fixed, level, listing, percent, sentences, short, supported

COVERAGE_SHORTFALL = 0.15
MOST_FINDINGS = 3
SHRUNKEN = 0.5


def findings(changes: Changes, earlier: Snapshot, waivers: Sequence[Acceptance] = ()) -> Iterator[Finding]:
    stale = _stale(changes.frozen, earlier)
    failing = (
        f"The last run's model is {percent(changes.frozen.relative_error)} off on the new rows."
        if stale and changes.frozen
        else None
    )
    moved = [shift for shift in changes.coefficients if shift.moved]
    drifted = [drift for drift in changes.drift if drift.beyond_chance > LARGE]
    rescaled = [_unit_change(drift, drift.factor, failing) for drift in drifted if drift.factor and (stale or moved)]
    named = {finding.subject for finding in rescaled}
    for name in changes.retyped:
        was, now = ("text", "numbers") if earlier.state.respelt([name]).profile[name].levels else ("numbers", "text")
        message = f"{name} held {was} in the last run, and now holds {now}."
        yield Finding("drift", "serious", name, message, "Check how the column was exported.", weight=12)
    most = MOST_FINDINGS + len(waivers)  # so that waiving those named cannot hide the next
    yield from rescaled[:most]
    yield from [_drift(drift) for drift in drifted if drift.column not in named][:most]
    yield from (_shift(shift, failing) for shift in moved[:most])
    if changes.rows_before and changes.rows_after < SHRUNKEN * changes.rows_before:
        message = f"There are {changes.rows_after:,} rows, where the last run had {changes.rows_before:,}."
        yield Finding("fewer_rows", "serious", None, message, "Check that the export is complete.", weight=13)
    yield from [stale] if stale else []
    yield from (_new_level(drift) for drift in changes.drift if drift.new_levels)


def _unit_change(drift: Drift, factor: float, failing: str | None) -> Finding:
    message = f"{drift.column} is about {short(factor, 2)} times what it was, as if its unit had changed."
    action = "Check how the column was exported."
    explains = (("coefficient_shift", drift.column), ("stale_model", None))
    return Finding(
        "unit_change",
        "serious",
        drift.column,
        sentences(message, failing),
        action,
        weight=12,
        explains=explains,
        may_explain=("coefficient_shift",),
    )


def _drift(drift: Drift) -> Finding:
    message = f"The values of {drift.column} have drifted (PSI {fixed(drift.psi, 2)})."
    action = "Check that these rows come from the same population."
    return Finding("drift", "caution", drift.column, message, action, weight=5)


def _shift(shift: Shift, failing: str | None) -> Finding:
    ends = f"from {supported(shift.before, shift.std_error)} to {supported(shift.after, shift.std_error)}"
    message = sentences(
        f"The {shift.name} coefficient moved {ends}, by {fixed(abs(shift.z), 1)} standard errors.", failing
    )
    action = "Find what changed in the process or the data before you use either model."
    return Finding("coefficient_shift", "serious", shift.name, message, action, weight=11, may_explain=("stale_model",))


def _new_level(drift: Drift) -> Finding:
    message = f"{drift.column} has levels that the last run had not seen: {listing(drift.new_levels)}."
    action = "Check that they are new, and not new spellings."
    return Finding("new_level", "caution", drift.column, message, action, weight=4)


def _stale(score: Score | None, earlier: Snapshot) -> Finding | None:
    promised = earlier.state.model.confidence
    if score is None or not score.coverage < promised - COVERAGE_SHORTFALL:
        return None
    if binomial_at_most(round(score.coverage * score.rows), score.rows, promised) >= BEYOND_CHANCE / 10:
        return None
    message = f"The last run's {level(promised)} intervals cover only {percent(score.coverage)} of the new rows."
    action = "Stop using that model's predictions until the cause is known."
    return Finding("stale_model", "serious", None, message, action, weight=10)
