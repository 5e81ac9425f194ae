"""The predictions: a table, and a chart of those that continue the series."""

from collections.abc import Sequence

import numpy as np

from regreport import cells
from regreport.describe import phrases, time_axis
from regreport.design.evaluate import numbers
from regreport.document import (
    Axis,
    Band,
    Block,
    Cell,
    Figure,
    Heading,
    Layer,
    Line,
    Number,
    Panel,
    Points,
    Section,
    Table,
)
from regreport.model.predictions import Prediction
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.wording import level, sentences, short

SHOWN_ROWS = 40
MOST_INPUTS = 4  # as columns of their own
MOST_PATHS = 8
EARLIER_PERIODS = 24


def describe(predictions: Sequence[Prediction], study: Study) -> Section:
    if not predictions or study.fit.overfull:
        return Section("model", "", "")
    blocks: list[Block] = [
        Heading("Predictions"),
        *filter(None, [paths(predictions, study)]),
        table(predictions, study),
    ]
    return Section("model", "", "", blocks)


def _times(study: Study) -> Floats | None:
    time, new = study.plan.time, study.new_rows
    if time is None or new is None or not set(time.columns()) <= set(new.frame.columns):
        return None
    times = numbers(time, new.frame)
    return times if np.isfinite(times).all() else None


def table(predictions: Sequence[Prediction], study: Study) -> Table:
    first, times, time = predictions[0], _times(study), study.plan.time

    def given(place: int, each: Prediction) -> dict[str, Cell]:
        named: dict[str, Cell] = {"Row": each.id} if each.id is not None else {}
        named |= {name: text or "" for name, text in each.labels.items()}
        inputs: dict[str, Cell] = {
            name: Number(value, short(value, 8)) if isinstance(value, float) else value or ""
            for name, value in each.inputs.items()
        }
        if times is not None and time is not None:
            named[time.name] = time_axis.period(study, times[place])
            inputs.pop(time.name, None)
        if len(inputs) <= MOST_INPUTS:
            return named | inputs or {"Row": str(place + 1)}
        joined = ", ".join(
            f"{name} {own if isinstance(own, str) else getattr(own, 'text', '')}" for name, own in inputs.items()
        )
        return named or {"Row": joined}

    def row(place: int, each: Prediction) -> list[Cell]:
        error = (each.mean_upper - each.mean_lower) / 4
        ends = (each.fit, each.lower, each.upper, each.mean_lower, each.mean_upper)
        own = given(place, each)
        return [
            *(own.get(name, "") for name in heads),
            *(cells.supported(end, error) for end in ends),
            each.extrapolation or "no",
        ]

    heads = list(given(0, first))
    centre = "median" if study.scale.steps else "mean"
    caption = sentences(
        f"Predicted {phrases.titled(study, study.scale.base, phrases.own_response(study))}, "
        f"with {level(study.config.confidence)} intervals for one new row and for the {centre} of such rows.",
        "Turned back from the modelled scale, each prediction is a median, not a mean." if study.scale.steps else None,
        "Each new row has weight 1." if study.plan.weights and not first.has_weight else None,
    )
    ends = ["Prediction", "One row: from", "to", f"{centre.title()}: from", "to", "Extrapolates"]
    return Table("predictions", caption, [*heads, *ends], [row(*own) for own in enumerate(predictions)], SHOWN_ROWS)


def paths(predictions: Sequence[Prediction], study: Study) -> Figure | None:
    """One line for each scenario, after the last periods of the data."""
    times, time, new = _times(study), study.plan.time, study.new_rows
    if times is None or time is None or new is None or len(np.unique(times)) < 2 or study.plan.panel:
        return None
    names = np.array([own or "" for own in new.labels[new.scenario]] if new.scenario else ["predicted"] * len(times))
    ends = np.array([(own.fit, own.lower, own.upper) for own in predictions])
    every = list(dict.fromkeys(names.tolist()))
    chosen = [np.flatnonzero(names == name)[np.argsort(times[names == name])] for name in every[:MOST_PATHS]]
    if any(len(np.unique(times[rows])) < len(rows) for rows in chosen):
        return None
    layers: list[Layer] = [Band(times[rows], ends[rows, 1], ends[rows, 2]) for rows in chosen]
    layers += [Line(times[rows], ends[rows, 0], "series", str(names[rows[0]])) for rows in chosen]
    earlier = numbers(time, study.sample)[-EARLIER_PERIODS:]
    if not study.is_sampled and len(np.unique(earlier)) == len(earlier):
        actual = numbers(study.scale.base, study.sample)[-EARLIER_PERIODS:]
        layers += [Line(earlier, actual, "guide"), Points(earlier, actual)]
    caption = sentences(
        f"The predicted path{' in each scenario' if new.scenario else ''}, with {level(study.config.confidence)} "
        "intervals for one row. Any points are the last fitted rows.",
        f"The first {MOST_PATHS} of {len(every)} are drawn." if len(every) > MOST_PATHS else None,
    )
    y = Axis(phrases.titled(study, study.scale.base, phrases.own_response(study)))
    return Figure(caption, [Panel("", time_axis.axis(study, time), y, layers)], columns=1)
