"""Time as it is printed: in words, and along an axis."""

import numpy as np

from regreport.describe import phrases
from regreport.design.evaluate import day_text
from regreport.design.syntax import Node
from regreport.document import Axis
from regreport.model.study import Study
from regreport.wording import short

_STEPS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}
_HOURS = {1.0: "hour", 24.0: "day", 168.0: "week"}


def axis(study: Study, node: Node, spelling: str | None = None) -> Axis:
    """For any column or term, which may be a date."""
    title, step = phrases.titled(study, node, spelling), study.plan.step if node == study.plan.time else None
    if study.plan.kind(node) == "date":
        return Axis(title, time="quarters" if step and step.months == 3 else "days")
    return Axis(title, time="years" if step and step.unit == "years" else None)


def period(study: Study, time: float) -> str:
    """One value of `time`: 2024 Q3, 2024-07, or a day."""
    node, step = study.plan.time, study.plan.step
    assert node is not None and step is not None
    if study.plan.kind(node) == "date":
        # A month's first midnight in any zone lies within half a day of that in UTC.
        month = day_text(np.floor(time + 0.6 * (time % 1 > 0.4)))[:7]
        year, number = month[:4], int(month[5:])
        return {1: month, 3: f"{year} Q{(number + 2) // 3}", 12: year}.get(step.months or 0) or day_text(time)
    if step.unit == "years" and step.months in (1, 3) and abs(time * 12 - round(time * 12)) < 0.1:
        whole, months = divmod(round(time * 12), 12)
        return f"{whole} Q{months // 3 + 1}" if step.months == 3 else f"{whole}-{months + 1:02}"
    return f"{time:.10g}"


def span(study: Study, first: float, last: float) -> str:
    return period(study, first) if first == last else f"{period(study, first)} to {period(study, last)}"


def step_name(study: Study) -> str:
    """What one period is."""
    step = study.plan.step
    assert step is not None
    if step.unit == "irregular":
        return "period"
    if step.unit == "working days":
        return "working day"
    if step.months:
        return _STEPS.get(step.months, f"{step.months} months")
    if step.unit == "days":
        return _HOURS.get(round(step.size * 24, 1), "period")
    return "period" if step.size == 1 else f"step of {short(step.size)}"
