"""Findings about a calibration."""

import math

from regreport.describe import calibration, phrases
from regreport.describe.findings.table import Said, words_for
from regreport.judge import rules
from regreport.judge.calibration_evidence import Recovery, Unknowns
from regreport.measures import Measures
from regreport.model.calibration import Calibration
from regreport.wording import count, listing, number, short


@words_for(rules.CURVE_TURNS, "calibration-curve")
def _turns(e: Calibration, found: Measures) -> Said:
    message = (
        f"The curve does not only rise or only fall across the standards, so one response can stand for several "
        f"values of {phrases.label(found.study, e.unknown)}. Nothing is read from such a curve."
    )
    return message, "Keep the standards on one side of the turn with “where”, or choose terms that do not turn."


@words_for(rules.STANDARDS_OFF, "standards")
def _standards_off(e: Recovery, found: Measures) -> Said:
    assert found.calibration is not None
    study, worst = found.study, e.off[0]
    nominal = phrases.amount(study, short(worst.nominal), found.calibration.unknown)
    outcome = (
        "has a response that the curve never reaches"
        if math.isnan(worst.calculated)
        else f"comes back as {number(worst.calculated)} ({calibration.signed_percent(worst.error)})"
    )
    message = (
        f"{len(e.off):,} of the {e.judged:,} standards {'comes' if len(e.off) == 1 else 'come'} back more than "
        f"{calibration.TOLERANCES} off. The {'one' if len(e.off) == 1 else 'farthest'}, "
        f"{phrases.called(study, worst.id)} at {nominal}, {outcome}."
    )
    remedy = "another curve" if study.plan.weights or study.scale.steps else "weights or another curve"
    return message, f"Check how they were made up and measured. If they are right, try {remedy}, or a narrower range."


@words_for(rules.OUTSIDE_STANDARDS, "solved")
def _outside(e: Unknowns, found: Measures) -> Said:
    assert found.calibration is not None
    message = (
        f"{count(len(e.outside), 'unknown')} ({listing(own.id for own in e.outside)}) "
        f"{'lies' if len(e.outside) == 1 else 'lie'} outside the standards, which run from "
        f"{calibration.span(found.calibration, found.study)}."
    )
    return (
        message,
        "Do not report an extrapolated value. Measure again within the range, or add standards that cover them.",
    )


@words_for(rules.UNSOLVED, "solved")
def _unsolved(e: Unknowns, _: Measures) -> Said:
    named = listing(f"{own.id} ({own.flags[0]})" for own in e.unsolved)
    message = f"{count(len(e.unsolved), 'unknown has', 'unknowns have')} no value, or no interval: {named}."
    return message, "Check that each has its response, other inputs and weight, and that the curve has a clear slope."


@words_for(rules.SCATTERED_READINGS, "solved")
def _scattered_readings(ids: list[str], _: Measures) -> Said:
    message = f"The readings of {listing(ids)} differ from each other far more than the standards' scatter allows."
    return message, "Do not report the result or its interval. Measure again."
