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
from regreport.model.scenarios import EARLIER_PERIODS, feeds_back
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints
from regreport.wording import count, level, sentences, short, supported

SHOWN_ROWS = 40
MOST_INPUTS = 4  # as columns of their own
MOST_PATHS = 8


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


def _precision(predictions: Sequence[Prediction]) -> float:
    """One for a whole path, so that its figures line up."""
    return min((own.upper - own.lower for own in predictions if own.upper > own.lower), default=np.nan) / 4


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

    along_paths = _precision(predictions)

    def row(place: int, each: Prediction) -> list[Cell]:
        error = (each.mean_upper - each.mean_lower) / 4 if times is None else along_paths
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
        "Each prediction is carried into the lags of the next, and the intervals allow for that."
        if study.new_rows and study.new_rows.history and feeds_back(study.plan)
        else None,
        "Each new row has weight 1." if study.plan.weights and not first.has_weight else None,
    )
    ends = ["Prediction", "One row: from", "to", f"{centre.title()}: from", "to", "Extrapolates"]
    return Table("predictions", caption, [*heads, *ends], [row(*own) for own in enumerate(predictions)], SHOWN_ROWS)


def _scenarios(study: Study) -> dict[str, Ints]:
    """The places of each scenario's rows, in time order. Empty unless each is one series."""
    times, new = _times(study), study.new_rows
    if times is None or new is None or len(np.unique(times)) < 2 or study.plan.panel:
        return {}
    names = np.array([own or "" for own in new.labels[new.scenario]] if new.scenario else ["predicted"] * len(times))
    every = {name: np.flatnonzero(names == name) for name in dict.fromkeys(names.tolist())}
    if any(len(np.unique(times[rows])) < len(rows) for rows in every.values()):
        return {}
    return {name: rows[np.argsort(times[rows])] for name, rows in every.items()}


def called(predictions: Sequence[Prediction], place: int, study: Study) -> str:
    """By its id, or else by its scenario and period, or else by its number."""
    own, times, new = predictions[place], _times(study), study.new_rows
    if own.id is not None:
        return phrases.called(study, own.id)
    if times is None or new is None or not _scenarios(study):
        return f"row {place + 1}"
    return sentences(own.labels.get(new.scenario or ""), time_axis.period(study, times[place]))


def _known_scenarios(predictions: Sequence[Prediction], study: Study) -> dict[str, Ints]:
    """The places of each named scenario's rows that have a prediction."""
    if study.new_rows is None or not study.new_rows.scenario or study.fit.overfull:
        return {}
    is_known = np.isfinite([own.fit for own in predictions])
    return {name: own[is_known[own]] for name, own in _scenarios(study).items() if is_known[own].any()}


def farthest(predictions: Sequence[Prediction], study: Study) -> str | None:
    """For page one: the prediction that lies farthest from where the scenarios start."""
    every, times = _known_scenarios(predictions, study), _times(study)
    if not every or times is None:
        return None
    start = np.median([predictions[own[0]].fit for own in every.values()])
    name, place = max(
        ((name, int(place)) for name, own in every.items() for place in own),
        key=lambda own: abs(predictions[own[1]].fit - start),
    )
    own = predictions[place]
    size, low, high = (supported(end, _precision(predictions)) for end in (own.fit, own.lower, own.upper))
    return sentences(
        f"Of {count(len(every), 'scenario')}, {name} takes {phrases.own_response(study)} "
        f"{'highest' if own.fit >= start else 'lowest'}: to {phrases.amount(study, size, study.scale.base)} in "
        f"{time_axis.period(study, times[place])} ({level(study.config.confidence)} interval {low} to {high}).",
        "That lies beyond the data, so it may be further off than its interval says." if own.extrapolation else None,
    )


def in_short(predictions: Sequence[Prediction], study: Study) -> Table | None:
    """For page one: each scenario's extremes, and where it extrapolates."""
    every, times = _known_scenarios(predictions, study), _times(study)
    if not every or times is None:
        return None
    fits, precision = np.array([own.fit for own in predictions]), _precision(predictions)

    def at(place: int) -> list[Cell]:
        own = predictions[place]
        size, low, high = (supported(end, precision) for end in (own.fit, own.lower, own.upper))
        return [Number(own.fit, f"{size} ({low} to {high})"), time_axis.period(study, times[place])]

    def beyond(places: Ints) -> str:
        flagged = sum(bool(predictions[place].extrapolation) for place in places)
        return f"{flagged} of {count(len(places), 'period')}" if flagged else "no"

    rows: list[list[Cell]] = [
        [name, *at(own[fits[own].argmin()]), *at(own[fits[own].argmax()]), beyond(own)] for name, own in every.items()
    ]
    caption = (
        f"Predicted {phrases.titled(study, study.scale.base, phrases.own_response(study))} in each scenario, "
        f"with {level(study.config.confidence)} intervals."
    )
    return Table("scenarios", caption, ["Scenario", "Lowest", "in", "Highest", "in", "Beyond the data"], rows)


def _earlier(study: Study, before: float) -> list[Layer]:
    """The last actual values. Rows that a lag may reach include those that are held out."""
    time, history = study.plan.time, study.new_rows and study.new_rows.history
    if time is None or (history is None and study.is_sampled):
        return []
    frame = history or study.sample
    table = np.array([numbers(time, frame), numbers(study.scale.base, frame)])
    times, actual = table[:, np.isfinite(table).all(axis=0) & (table[0] < before)][:, -EARLIER_PERIODS:]
    if not len(times) or len(np.unique(times)) < len(times):
        return []
    times = time_axis.drawn(study, times)
    return [Line(times, actual, "guide"), Points(times, actual)]


def paths(predictions: Sequence[Prediction], study: Study) -> Figure | None:
    """One line for each scenario, after the last periods of the data."""
    times, time, every = _times(study), study.plan.time, _scenarios(study)
    ends = np.array([(own.fit, own.lower, own.upper) for own in predictions])
    if times is None or time is None or not every or np.isnan(ends).all():
        return None
    x, chosen = time_axis.drawn(study, times), list(every.items())[:MOST_PATHS]
    layers: list[Layer] = [Band(x[rows], ends[rows, 1], ends[rows, 2]) for _, rows in chosen]
    layers += [Line(x[rows], ends[rows, 0], "series", name) for name, rows in chosen]
    earlier = _earlier(study, times.min())
    caption = sentences(
        f"The predicted path{' in each scenario' if len(every) > 1 else ''}, with {level(study.config.confidence)} "
        "intervals for one row.",
        "The points are the last actual values." if earlier else None,
        f"The first {MOST_PATHS} of {len(every)} are drawn." if len(every) > MOST_PATHS else None,
    )
    y = Axis(phrases.titled(study, study.scale.base, phrases.own_response(study)))
    return Figure(caption, [Panel("", time_axis.axis(study, time), y, [*layers, *earlier])], columns=1)
