"""Predictions for new rows, with both kinds of interval, and a note on each that is doubtful or has none."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Labels, Values
from regreport.data.scan import Reducer
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import day_text, numbers
from regreport.design.syntax import Node
from regreport.model.scenarios import roll_forward
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.least_squares import row_squares


@dataclass(frozen=True)
class Prediction:
    inputs: dict[str, float | str | None]
    fit: float
    lower: float
    upper: float
    mean_lower: float
    mean_upper: float
    extrapolation: str | None  # why it is one, or has no prediction
    id: str | None
    labels: dict[str, str | None]
    has_weight: bool = field(metadata=INTERNAL)  # of its own, and not 1 by default


async def measure(study: Study) -> list[Prediction]:
    new, fit = study.new_rows, study.fit
    if new is None:
        return []
    forecaster, frame = study.forecaster(fit), new.frame
    farthest = await Reducer(lambda rows: np.max(fit.on(rows).leverage / fit.design.weights_of(rows)), max)
    if new.history is None:
        forecast = forecaster.predict(frame)
    else:
        paths = roll_forward(study.plan, forecaster, new)
        frame, variances = paths.frame, (paths.mean_variance + paths.error_variance, paths.mean_variance)
        forecast = forecaster.forecast(paths.centre, *(forecaster.critical * np.sqrt(own) for own in variances))
    is_remote = row_squares(forecaster.rows(frame) @ fit.inverse) > farthest * (1 + 1e-9)
    notes = forecaster.notes(frame).texts()
    ends = np.transpose(
        [forecast.fit, forecast.lower, forecast.upper, forecast.mean_lower, forecast.mean_upper]
    ).tolist()
    shown = {name: _shown(study, name, column) for name, column in new.frame.columns.items()}
    return [
        Prediction(
            {name: column[row] for name, column in shown.items()},
            ends[row][0],
            ends[row][1],
            ends[row][2],
            ends[row][3],
            ends[row][4],
            notes[row] or ("unusual combination" if is_remote[row] else None),
            new.ids[row],
            {name: texts[row] for name, texts in new.labels.items()},
            forecaster.has_weights(new.frame),
        )
        for row in range(len(frame))
    ]


def _shown(study: Study, name: str, column: Values) -> Sequence[float | str | None]:
    if isinstance(column, Labels):
        return column.texts()
    node = Node("column", value=name)
    if name not in study.plan.columns or study.plan.kind(node) != "date" or study.new_rows is None:
        return list(column.tolist())
    local = numbers(on_own_clock(node, study.plan.columns), study.new_rows.frame)
    return [day_text(value) if np.isfinite(value) else None for value in local.tolist()]
