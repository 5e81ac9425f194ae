"""Time as it is printed: in words, and along an axis."""

import numpy as np

from regreport.data.frame import Frame
from regreport.describe import phrases
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import day_text, numbers
from regreport.design.functions import months_since_1970
from regreport.design.syntax import Node
from regreport.document import Axis
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.wording import short


def axis(study: Study, node: Node, spelling: str | None = None) -> Axis:
    """For any column or term, which may be a date."""
    title, step = phrases.titled(study, node, spelling), study.plan.step if node == study.plan.time else None
    if study.plan.kind(node) == "date":
        return Axis(title, time="quarters" if step and step.months == 3 else "days")
    return Axis(title, time="years" if step and step.unit == "years" else None)


def _local(study: Study, times: Floats) -> Floats:
    """Values of `time` as the clocks of its own zone showed them."""
    node = study.plan.time
    assert node is not None
    return numbers(on_own_clock(node, study.plan.columns), Frame(np.arange(len(times)), {node.name: times}))


def drawn(study: Study, times: Floats) -> Floats:
    """Places on an axis. A month or a quarter stands at its start, by its name, even if it is dated at its end."""
    step, local = study.plan.step, _local(study, times)
    if step is None or step.unit != "months" or step.months not in (1, 3, 12):
        return local
    starts = months_since_1970(local) // step.months * step.months
    return starts.astype("datetime64[M]").astype("datetime64[D]").astype(float)


def period(study: Study, time: float) -> str:
    """One value of `time`: 2024 Q3, 2024-07, a day, or a time of day."""
    return _spelt(study, float(_local(study, np.array([time]))[0]))


def gap(study: Study, time: float) -> str:
    """A time that the step gave, which counts whole days on the zone's own clocks already."""
    return period(study, time) if study.plan.clock == study.plan.time else _spelt(study, time)


def _spelt(study: Study, time: float) -> str:
    node, step = study.plan.time, study.plan.step
    assert node is not None and step is not None
    if node.op == "derived" and node.args[0].op == "rank":  # an ordered category
        return node.args[0].args[1 + round(time)].name
    if study.plan.kind(node) == "date":
        day, _, clock = day_text(time).partition("T")
        if step.months in (1, 3, 12):
            return {1: day[:7], 3: f"{day[:4]} Q{(int(day[5:7]) + 2) // 3}", 12: day[:4]}[step.months]
        is_within_days = step.size < 0.9 if step.unit == "days" else step.unit == "irregular" and bool(clock)
        return f"{day} {(clock or '00:00:00').removesuffix(':00')}" if is_within_days else day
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
    if step.unit in ("number", "years") and not step.months and step.size != 1:
        return f"step of {short(step.size)}"
    return phrases.periods(study, 1).removeprefix("1 ")
